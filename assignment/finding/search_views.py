"""The web's part of a card's *Search*. The page asks for it once the bank's hits are shown."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from assignment.curation import log
from assignment.curation.decide import Action
from assignment.curation.review import SectionReview
from assignment.curation.section_views import CHOICES_PER_PAGE, LONGEST_QUERY, apply_change, with_review
from enrich_site.access import user_of
from enrich_site.errors import InputError
from enrich_site.serving.threads import step_aside
from retrieval.models.images import Entry
from retrieval.picture_sources.plan import wiki_language


class SearchForm(forms.Form):
    q = forms.CharField(max_length=LONGEST_QUERY)
    hit = forms.ModelMultipleChoiceField(Entry.objects.all(), required=False)


@with_review
def search(request: HttpRequest, review: SectionReview) -> HttpResponse:
    """Items for the list of choices. Each `hit` is an entry that the list has from the bank."""
    asked = SearchForm(request.GET)
    context: dict[str, Any] = {"book": review.curation.book, "review": review, "last_key": CHOICES_PER_PAGE}
    if asked.is_valid():
        try:
            context.update(_web_page(review, asked.cleaned_data, request.GET.get("page")))
        except InputError as error:
            context["problems"] = [str(error)]
    return render(request, "assignment/finding/_web_choices.html", context)


@require_POST
@with_review
def take(request: HttpRequest, review: SectionReview) -> HttpResponse:
    """Put a picture from the web into the text, where it waits to be accepted."""
    # Both load httpx, which a web process starts without.
    from assignment.finding.web_search import take_picture
    from retrieval.picture_sources.web import WebPictures

    book = review.curation.book
    step_aside()
    with WebPictures(wiki_language(book)) as web:
        entry = take_picture(web, request.POST.get("picture", ""), book, user_of(request).pk)
    data: dict[str, Any] = request.POST.dict()
    data["action"] = Action.PLACE
    data["entry"] = entry.pk
    return apply_change(request, review, data)


def _web_page(review: SectionReview, asked: dict[str, Any], page_number: str | None) -> dict[str, Any]:
    from assignment.finding.web_search import search_web, with_thumbnails
    from retrieval.picture_sources.web import WebPictures

    step_aside()
    with WebPictures(wiki_language(review.curation.book)) as web:
        found = search_web(web, asked["q"])
        listed = {entry.source for entry in asked["hit"] if entry.source}
        candidates = [candidate for candidate in found.candidates if candidate.page_url not in listed]
        page = Paginator(candidates, CHOICES_PER_PAGE).get_page(page_number)
        hits, problems = with_thumbnails(web, list(page))
    return {
        "page": page,
        "keys_taken": CHOICES_PER_PAGE if page.has_previous() else len(asked["hit"]),
        "hits": [(hit, log.objection(hit.credit, review.curation.policy)) for hit in hits],
        "problems": found.problems + problems,
    }
