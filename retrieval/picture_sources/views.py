from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from enrich_site.access import user_of
from enrich_site.errors import InputError
from enrich_site.jobs.queue import jobs_of
from retrieval.books.queries import book_or_404, current_books
from retrieval.models.books import Book
from retrieval.picture_sources.plan import GATHER_JOB, Plan, chapters_of, queue_gathering
from retrieval.picture_sources.policy import MAX_ARTICLES


class GatherForm(forms.Form):
    articles = forms.IntegerField(
        label="Articles for each concept",
        min_value=1,
        max_value=MAX_ARTICLES,
        help_text=f"The paper took {MAX_ARTICLES}. The first few are the most relevant, and much quicker.",
    )
    language = forms.CharField(label="Wikipedia's language", help_text="Its code, such as en or de.")
    chapters = forms.MultipleChoiceField(
        required=False, widget=forms.CheckboxSelectMultiple, help_text="With none ticked, the whole book."
    )
    wit = forms.FileField(
        label="WIT file (optional)",
        required=False,
        help_text="A .tsv or .tsv.gz of the WIT data set. Its rows then stand in for searching Wikipedia.",
    )

    def __init__(self, book: Book, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if chapters := chapters_of(book):
            self.fields["chapters"].choices = [(chapter, chapter) for chapter in chapters]  # type: ignore[attr-defined]
        else:
            del self.fields["chapters"]


def gather(request: HttpRequest) -> HttpResponse:
    books = current_books()
    book = book_or_404(request.GET["book"]) if "book" in request.GET else books.first()
    context: dict[str, Any] = {"books": books, "book": book, "has_contact": bool(settings.WIKIMEDIA_CONTACT)}
    if book:
        plan = Plan(book)
        initial = {"articles": plan.articles, "language": plan.language}
        form = GatherForm(book, request.POST or None, request.FILES or None, initial=initial)
        if form.is_valid():
            wit = form.cleaned_data.pop("wit")
            plan = Plan(book, **form.cleaned_data)
            try:
                if "start" in request.POST:
                    return redirect(queue_gathering(user_of(request), plan, wit))
            except InputError as error:
                form.add_error(None, str(error))
        job = jobs_of(user_of(request)).filter(function=GATHER_JOB).first()
        context |= {"form": form, "estimate": None if form.errors else plan.estimate, "job": job}
    return render(request, "retrieval/picture_sources/gather.html", context)
