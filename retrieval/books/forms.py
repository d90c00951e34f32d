from pathlib import PurePosixPath
from typing import Any

from django import forms

from enrich_site.errors import InputError
from enrich_site.tables.fields import encoding_field
from retrieval.books.previews import Preview
from retrieval.books.queries import current_books
from retrieval.readers.registry import FORMAT_BY_SUFFIX
from retrieval.readers.structure import Levels, check_slug
from retrieval.wikimedia.contact import ContactForm, has_contact


class SubjectForm(forms.Form):
    subject = forms.CharField(required=False, max_length=100, help_text="Optional, such as “science”.")


class UploadForm(SubjectForm):
    file = forms.FileField(
        label="Book",
        help_text="A Word, EPUB, PDF, Markdown, HTML or text file. "
        "If its chapters or pictures are separate files, upload them as one zip.",
        widget=forms.FileInput({"accept": ",".join([*FORMAT_BY_SUFFIX, ".zip"])}),
    )
    encoding = encoding_field()
    field_order = ["file"]


class WikipediaForm(forms.Form):
    article = forms.CharField(
        label="Title of the article",
        max_length=300,
        help_text="Or its address, in any language. It comes with its pictures and their credits.",
    )

    @property
    def contact_form(self) -> ContactForm | None:
        """The form that has to be sent first, if any."""
        return None if has_contact() else ContactForm()


class ConceptsForm(forms.Form):
    concepts = forms.CharField(required=False)


class PreviewForm(SubjectForm):
    chapter = forms.TypedChoiceField(label="Chapters are", coerce=int)
    section = forms.TypedChoiceField(label="Sections are", coerce=int)
    subsection = forms.TypedChoiceField(label="Subsections are", coerce=int)
    title = forms.CharField(max_length=500)
    slug = forms.CharField(label="Short name", help_text="Used in addresses and commands.")
    field_order = ["chapter", "section", "subsection", "title", "slug"]

    def __init__(self, preview: Preview, data: Any = None) -> None:
        guess = Levels(*preview.guess)
        initial = {
            "chapter": guess.chapter,
            "section": guess.section,
            "subsection": guess.subsection,
            "title": _likely_title(preview),
            "slug": preview.slug,
            "subject": preview.subject,
        }
        super().__init__(data, initial=initial)
        levels = _level_choices(preview)
        self._set_choices("chapter", [(0, "None"), *levels])
        self._set_choices("section", levels or [(1, "Cut by length")])
        self._set_choices("subsection", [(0, "None"), *levels])

    def _set_choices(self, name: str, choices: list[tuple[int, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def clean_slug(self) -> str:
        try:
            return check_slug(self.cleaned_data["slug"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def clean(self) -> None:
        """Replace the three heading levels by one `levels`."""
        values = self.cleaned_data
        if not all(name in values for name in Levels._fields):
            return
        levels = Levels(values.pop("chapter"), values.pop("section"), values.pop("subsection"))
        try:
            values["levels"] = levels.check()
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


def _likely_title(preview: Preview) -> str:
    """A revision that states no title keeps the book's, and is not called after its file, such as "final 2"."""
    revised = current_books().filter(slug=preview.slug).first()
    file_name = PurePosixPath(preview.upload).stem.replace("_", " ")
    return revised.title if revised and preview.title == file_name else preview.title


def _level_choices(preview: Preview) -> list[tuple[int, str]]:
    """Each heading level in the teaching text, described by its first heading."""
    titles_by_level: dict[int, list[str]] = {}
    for heading in preview.headings():
        if heading["teaching"]:
            titles_by_level.setdefault(heading["level"], []).append(heading["title"])
    choices = []
    for level, titles in sorted(titles_by_level.items()):
        label = f"Level {level}: “{titles[0][:24]}”"
        if len(titles) > 1:
            label += f" and {len(titles) - 1} more"
        choices.append((level, label))
    return choices
