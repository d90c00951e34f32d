from pathlib import PurePosixPath
from typing import Any

from django import forms

from annotation.kinds.pairs import items
from annotation.kinds.sections import SectionsForm
from annotation.models.campaigns import Campaign
from annotation.tasks.design import Pairing, PairSelection, no_pair_sources
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.tables.fields import encoding_field, table_input
from retrieval.books.queries import current_books
from retrieval.models.books import Section

SOURCES = {
    "books": "Books, with their own pictures",
    "screening": "Pairs that passed a screening",
    "pairs_file": "A CSV or Excel file",
}


class PairsForm(SectionsForm):
    items_template = "annotation/kinds/pairs/items_fields.html"
    offers_screenings = True

    source = forms.ChoiceField(label="Pairs come from", choices=SOURCES, widget=forms.RadioSelect)
    books = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    screening = forms.ChoiceField(help_text="A pair passes if any screener said yes.", required=False)
    pairs_file = forms.FileField(
        label="File",
        help_text="Columns: text and image (a picture’s name as imported). Optional: id, title, book and subject.",
        required=False,
        widget=table_input(),
    )
    encoding = encoding_field()
    pairing = forms.ChoiceField(label="Pair each picture with", choices=Pairing.choices)
    pair_selection = forms.ChoiceField(
        label="Of those pairs, use", choices=PairSelection.choices, widget=forms.RadioSelect
    )
    pair_limit = forms.IntegerField(label="How many pairs", min_value=1, required=False)

    def __init__(self, data: Any, files: Any, campaign: Campaign, user: User) -> None:
        super().__init__(data, files, campaign, user)
        design = self.design
        self.set_choices("books", current_books().values_list("slug", "title"))

        launched = items.screenings_of(user).exclude(state=Campaign.State.DRAFT)
        screenings = dict(launched.values_list("slug", "name"))
        if design.screening:  # Perhaps a colleague's.
            screenings.setdefault(design.screening, design.screening)
        self.set_choices("screening", screenings.items())

        sources = dict(SOURCES)
        if not (self.offers_screenings and screenings):
            del sources["screening"]
        self.set_choices("source", sources.items())

        self.initial["source"] = design.pair_sources[0] if design.pair_sources else "books"
        self.initial["pair_limit"] = design.pair_limit or None
        if design.pairs_file:
            self.fields["pairs_file"].label = f"File, to replace {PurePosixPath(design.pairs_file).name}"

    def usable_sections(self) -> list[Section]:
        books = self["books"].value()
        if not books:
            raise InputError("Choose a book.")
        return items.usable_sections(books)

    def section_values(self) -> dict[str, Any]:
        if self.cleaned_data["source"] == "books":
            return super().section_values()
        return {"sections": [], "section_sample": 0}

    def values(self) -> dict[str, Any]:
        given = self.cleaned_data
        values = super().values() | no_pair_sources()
        source = given["source"]
        if given[source]:
            values[source] = given[source]
        values["encoding"] = given["encoding"]
        values["pairing"] = given["pairing"]
        values["pair_selection"] = given["pair_selection"]
        values["pair_limit"] = 0
        if given["pair_selection"] != PairSelection.ALL:
            values["pair_limit"] = given["pair_limit"] or 0
        return values
