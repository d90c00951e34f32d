from collections import Counter
from typing import TYPE_CHECKING, Any

from django import forms

from enrich_site.errors import InputError
from enrich_site.tables.fields import encoding_field
from retrieval.readers.structure import Levels, check_slug
from retrieval.readers.suffixes import FORMATS

if TYPE_CHECKING:
    from retrieval.books.previews import Preview


class SubjectForm(forms.Form):
    subject = forms.CharField(
        required=False, max_length=100, help_text="Optional, such as “science”. Campaigns can sample by subject."
    )


class UploadForm(SubjectForm):
    file = forms.FileField(
        label="Book",
        help_text="Word, EPUB, Markdown, HTML, plain text, PDF or Book JSON. Send a zip if the pictures are "
        "separate files, if each chapter is a file, and for an OpenStax repository.",
        widget=forms.FileInput({"accept": ",".join([*FORMATS, ".zip"])}),
    )
    encoding = encoding_field()
    field_order = ["file"]


class WikipediaForm(forms.Form):
    article = forms.CharField(
        label="Title of the article",
        max_length=300,
        help_text="Or its address, in any language. It comes with its pictures and their credits.",
    )


class ConceptsForm(forms.Form):
    concepts = forms.CharField(required=False)


class PreviewForm(SubjectForm):
    chapter = forms.TypedChoiceField(label="Chapters are", coerce=int)
    section = forms.TypedChoiceField(label="Sections are", coerce=int)
    subsection = forms.TypedChoiceField(label="Subsections are", coerce=int)
    title = forms.CharField(max_length=500)
    slug = forms.CharField(label="Short name", help_text="Used in addresses and commands.")
    field_order = [*Levels._fields, "title", "slug"]

    def __init__(self, preview: "Preview", data: Any = None) -> None:
        initial = {"title": preview.title, "slug": preview.slug, "subject": preview.subject}
        super().__init__(data, initial=initial | dict(zip(Levels._fields, preview.guess, strict=True)))
        headings = [heading for heading in preview.headings() if heading["teaching"]]
        counts = Counter(heading["level"] for heading in headings)
        first = {heading["level"]: heading["title"] for heading in reversed(headings)}
        levels = [
            (n, f"Level {n}: “{first[n][:24]}”" + f" and {counts[n] - 1} more" * (counts[n] > 1))
            for n in sorted(counts)
        ]
        for name in Levels._fields:
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = (levels or [(1, "Cut by length")]) if name == "section" else [(0, "None"), *levels]

    def clean_slug(self) -> str:
        try:
            return check_slug(self.cleaned_data["slug"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def clean(self) -> None:
        if set(Levels._fields) <= self.cleaned_data.keys():
            try:
                self.cleaned_data["levels"] = Levels(*map(self.cleaned_data.pop, Levels._fields)).check()
            except InputError as error:
                raise forms.ValidationError(str(error)) from error
