"""Choosing the sections that a campaign's items come from: all, a sample, or those picked by hand."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django import forms

from annotation.campaigns.forms import DraftForm, UncheckedChoicesField
from annotation.models.campaigns import Campaign
from annotation.tasks.design import Design, Stratum
from annotation.tasks.sampling import stratified_sample
from enrich_site.errors import InputError
from enrich_site.models import User
from retrieval.models.books import Section

FEW_SECTIONS = 60  # The items of this many are prepared in under a second.
SECTION_MODES = {"all": "All of them", "sample": "A random sample", "hand": "Picked by hand"}


def section_reference(section: Section) -> str:
    """How `Design.sections` names it."""
    return f"{section.book.slug}:{section.key}"


def choose_sections(usable: list[Section], design: Design, seed: int) -> list[Section]:
    """Those picked by hand, or else all; then the sample, if one is asked for."""
    chosen = _picked_by_hand(usable, design.sections) if design.sections else usable
    if not design.section_sample:
        return chosen
    if design.section_sample > len(chosen):
        raise InputError(f"A sample of {design.section_sample} is too large: {len(chosen)} sections can be used.")
    if design.stratify_by == Stratum.SUBJECT:
        _check_subjects(chosen)
        return stratified_sample(chosen, design.section_sample, seed, lambda section: section.book.subject.casefold())
    return stratified_sample(chosen, design.section_sample, seed, lambda section: section.book.slug)


def _picked_by_hand(usable: list[Section], references: list[str]) -> list[Section]:
    known = {section_reference(section): section for section in usable}
    is_one_book = len({section.book_id for section in usable}) == 1
    if is_one_book:
        known |= {section.key: section for section in usable}
    picked = set()
    for reference in references:
        if reference not in known:
            raise InputError(f"“{reference}” is not among the usable sections, such as “{next(iter(known))}”.")
        picked.add(known[reference])
    return [section for section in usable if section in picked]


def _check_subjects(sections: list[Section]) -> None:
    subjects = {section.book.title: section.book.subject for section in sections}
    for title, subject in subjects.items():
        if not subject and len(subjects) > 1:
            raise InputError(f"“{title}” has no subject to sample by. Set one on its page.")


@dataclass(frozen=True)
class SectionChoice:
    section: Section
    value: str
    ticked: bool


@dataclass(frozen=True)
class UsableSections:
    choices: list[SectionChoice]
    problem: str = ""  # why there are none


class SectionsForm(DraftForm):
    """The form of a kind whose items come from sections. A subclass says which are usable."""

    panels = {
        "sections": "annotation/kinds/_section_list.html",
        "size": "annotation/kinds/_section_count.html",
    }

    section_mode = forms.ChoiceField(label="Sections", choices=SECTION_MODES, widget=forms.RadioSelect)
    section_sample = forms.IntegerField(label="Sections in the sample", min_value=1, required=False)
    stratify_by = forms.ChoiceField(label="Spread", choices=Stratum.choices)
    sections = UncheckedChoicesField(required=False)

    def __init__(self, data: Any, files: Any, campaign: Campaign, user: User) -> None:
        super().__init__(data, files, campaign, user)
        self.initial["section_sample"] = self.design.section_sample or None
        if self.design.sections:
            self.initial["section_mode"] = "hand"
        elif self.design.section_sample:
            self.initial["section_mode"] = "sample"
        else:
            self.initial["section_mode"] = "all"

    def usable_sections(self) -> list[Section]:
        """Those that the form's other fields allow. Raises `InputError` to say why there are none."""
        raise NotImplementedError

    def values(self) -> dict[str, Any]:
        return super().values() | self.section_values()

    def section_values(self) -> dict[str, Any]:
        given = self.cleaned_data
        mode = given["section_mode"]
        if mode == "hand" and not given["sections"]:
            raise InputError("Tick the sections to use.")
        if mode == "sample" and not given["section_sample"]:
            raise InputError("Say how many sections to sample.")
        return {
            "sections": given["sections"] if mode == "hand" else [],
            "section_sample": given["section_sample"] if mode == "sample" else 0,
            "stratify_by": given["stratify_by"],
        }

    @cached_property
    def usable(self) -> UsableSections:
        try:
            sections = self.usable_sections()
        except InputError as error:
            return UsableSections([], problem=str(error))
        ticked = set(self["sections"].value() or ())
        choices = []
        for section in sections:
            reference = section_reference(section)
            choices.append(SectionChoice(section, reference, reference in ticked))
        return UsableSections(choices)

    @property
    def section_count(self) -> int:
        """How many sections the form gives as it is filled in."""
        mode = self["section_mode"].value()
        sample = str(self["section_sample"].value())
        if mode == "hand":
            return sum(choice.ticked for choice in self.usable.choices)
        if mode == "sample" and sample.isdecimal():
            return min(int(sample), len(self.usable.choices))
        return len(self.usable.choices)
