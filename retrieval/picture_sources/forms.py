from typing import Any

from django import forms

from retrieval.models.books import Book
from retrieval.picture_sources.plan import SOURCE_CHOICES, chapters_of
from retrieval.wikimedia.policy import MAX_ARTICLES, PICTURES_PER_ARTICLE


class GatherForm(forms.Form):
    source = forms.ChoiceField(label="Where to search", choices=SOURCE_CHOICES)
    articles = forms.IntegerField(
        label="Articles for each concept",
        min_value=1,
        max_value=MAX_ARTICLES,
        help_text=(
            f"The paper took {MAX_ARTICLES}. The first few are the most relevant, and much quicker. "
            f"On Commons, {PICTURES_PER_ARTICLE} pictures count as one article."
        ),
    )
    language = forms.CharField(label="Language", help_text="Its code, such as en or de.")
    chapters = forms.MultipleChoiceField(
        required=False, widget=forms.CheckboxSelectMultiple, help_text="With none ticked, the whole book."
    )
    wit = forms.FileField(
        label="WIT file (optional)",
        required=False,
        help_text="A .tsv or .tsv.gz of the WIT data set. Its rows then stand in for the search.",
    )

    def __init__(self, book: Book, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if chapters := chapters_of(book):
            self.fields["chapters"].choices = [(chapter, chapter) for chapter in chapters]  # type: ignore[attr-defined]
        else:
            del self.fields["chapters"]
