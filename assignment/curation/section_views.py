"""The page on which one section is reviewed, and the htmx requests that its keys send."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect
from rest_framework.exceptions import ValidationError

from assignment.curation import log
from assignment.curation.cards import card_for, cards_for, next_candidates, shown_entries, solve_cards
from assignment.curation.decide import Action, Change, Conflict, decide, undo
from assignment.curation.review import SectionReview, review_or_404
from assignment.curation.section_page import focus_after_decision, focus_after_undo, page_context
from assignment.curation.serializers import ChangeSerializer, OwnPictureSerializer, VersionSerializer
from assignment.curation.uploads import upload_picture
from enrich_site.access import user_of
from enrich_site.api import validated
from enrich_site.errors import InputError
from retrieval.bank.search import PictureQuery, SearchResults, find_pictures
from retrieval.books.queries import book_or_404
from retrieval.captions.jobs import draft_alt
from retrieval.models.books import Section
from retrieval.models.images import Entry
from retrieval.wikimedia.addresses import file_at

CHOICES_PER_PAGE = 8  # one for each of the keys 1 to 8
WEAK_HITS_BEFORE_THE_WEB = 4
RECENT_LICENCE_NOTES = 50
LONGEST_QUERY = 500
REVIEW_TEMPLATE = "assignment/curation/_review.html"


def with_review(view: Callable[[HttpRequest, SectionReview], HttpResponse]) -> Callable[..., HttpResponse]:
    """Give the view the section that the address names. An address from an earlier revision leads to the overview."""

    @wraps(view)
    def wrapper(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
        book = book_or_404(slug)
        if Section.objects.filter(pk=pk, book__slug=slug).exclude(book=book).exists():
            messages.warning(request, "The manuscript has been revised. Earlier decisions have moved to the new text.")
            overview = reverse("curation:book", args=[slug])
            return HttpResponseClientRedirect(overview) if "HX-Request" in request.headers else redirect(overview)
        try:
            return view(request, review_or_404(book, pk))
        except ValidationError as error:
            problems: Any = error.detail
            raise InputError(" ".join(f"{name}: {texts[0]}" for name, texts in problems.items())) from error

    return wrapper


@never_cache  # Or Back would show the section as it was before a decision, or before a credit was corrected.
@with_review
def section(request: HttpRequest, review: SectionReview) -> HttpResponse:
    context = page_context(review, solve_cards(review), user_of(request))
    return render(request, "assignment/curation/section.html", context)


@require_POST
@with_review
def change(request: HttpRequest, review: SectionReview) -> HttpResponse:
    return apply_change(request, review, request.POST)


@require_POST
@with_review
def undo_step(request: HttpRequest, review: SectionReview) -> HttpResponse:
    user = user_of(request)
    version = validated(VersionSerializer, request.POST)["version"]
    try:
        step = undo(review, version, user)
    except Conflict as conflict:
        return _refusal(request, _read_again(review), str(conflict))
    review = _read_again(review)
    cards = solve_cards(review)
    context = page_context(review, cards, user)
    context["said"] = "Undone."
    context["focus"] = focus_after_undo(cards, step[0])
    return render(request, REVIEW_TEMPLATE, context)


@with_review
def edit(request: HttpRequest, review: SectionReview) -> HttpResponse:
    context = _edit_dialog_context(review, request.GET)
    context["accepting"] = "accepting" in request.GET
    return render(request, "assignment/curation/_edit.html", context)


@require_POST
def draft(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    entry = _entry_or_404(request.POST)
    context = {"text": draft_alt(entry.image), "generated": True}
    return render(request, "assignment/curation/_alt.html", context)


@with_review
def candidates(request: HttpRequest, review: SectionReview) -> HttpResponse:
    context = _dialog_context(review, request.GET)
    cards = next_candidates(review, context["subsection"])
    context["page"] = Paginator(cards, CHOICES_PER_PAGE).get_page(request.GET.get("page"))
    if "page" in request.GET:
        return render(request, "assignment/curation/_choices.html", context)
    return render(request, "assignment/curation/_candidates.html", context)


@with_review
def search(request: HttpRequest, review: SectionReview) -> HttpResponse:
    context = _dialog_context(review, request.GET)
    if "q" not in request.GET:
        return render(request, "assignment/curation/_search.html", context)
    words = request.GET["q"].strip()[:LONGEST_QUERY]
    is_address = "://" in words or file_at(words) is not None
    found = SearchResults() if is_address else find_pictures(PictureQuery(text=words))
    shown_groups = {figure.entry.image.group for figure in review.figures}
    shown_groups |= {decision.entry.image.group for decision in review.kept}
    if context["replaces"]:
        shown_groups.add(context["replaces"].image.group)
    entries = [hit.entry for hit in found.hits if hit.entry.image.group not in shown_groups]
    if "web" in request.GET:
        context["web_words"] = words
        if found.weak:
            entries = entries[:WEAK_HITS_BEFORE_THE_WEB]
    cards = cards_for(review, entries, context["subsection"])
    context["page"] = Paginator(cards, CHOICES_PER_PAGE).get_page(request.GET.get("page"))
    context["pending"] = found.pending
    context["only_nearest"] = found.weak
    return render(request, "assignment/curation/_choices.html", context)


@with_review
def upload(request: HttpRequest, review: SectionReview) -> HttpResponse:
    if request.method != "POST":
        return render(request, "assignment/curation/_upload.html", _dialog_context(review, request.GET))
    data: dict[str, Any] = request.POST.dict()
    data.update(request.FILES.dict())
    picture = validated(OwnPictureSerializer, data)
    entry = upload_picture(review.curation.book, user_of(request), **picture)
    for name in ("caption", "alt"):  # What was typed is printed as it is. For what was not, the card has its draft.
        if not picture.get(name):
            data.pop(name, None)
    data["action"] = Action.PLACE
    data["entry"] = entry.pk
    return apply_change(request, review, data)


def apply_change(request: HttpRequest, review: SectionReview, data: Mapping[str, Any]) -> HttpResponse:
    """Make the change that `data` describes, and answer with the section as it then stands."""
    entry_id = str(data.get("entry"))
    if entry_id.isdecimal() and not Entry.objects.filter(pk=entry_id).exists():
        return _refusal(request, review, "That picture is no longer in the bank.")
    user = user_of(request)
    given = validated(ChangeSerializer, data)
    version = given.pop("version")
    change = Change(**given)
    try:
        changed = decide(review, version, change, user)
    except InputError as error:
        review = _read_again(review)
        dialog = {}
        if change.caption is not None:  # What the editor typed comes back in its dialog.
            dialog = _edit_dialog_context(review, data)
            dialog["typed"] = change
        return _refusal(request, review, str(error), **dialog)
    review = _read_again(review)
    cards = solve_cards(review)
    context = page_context(review, cards, user)
    if "onward" in data and not context["waiting"]:
        return HttpResponseClientRedirect(_onward_address(review, context["next_waiting"]))
    context["said"] = f"{Action(change.action).label}."
    context["focus"] = focus_after_decision(cards, changed, change.action)
    return render(request, REVIEW_TEMPLATE, context)


def _onward_address(review: SectionReview, next_waiting: Section | None) -> str:
    """With no section to review, the overview. That opens the next one as soon as it has been found."""
    slug = review.curation.slug
    if next_waiting:
        return reverse("curation:section", args=[slug, next_waiting.pk])
    return reverse("curation:book", args=[slug])


def _refusal(request: HttpRequest, review: SectionReview, problem: str, /, **dialog: Any) -> HttpResponse:
    """The section as it stands, with the reason why nothing was saved."""
    context = page_context(review, solve_cards(review), user_of(request))
    context.update(dialog)
    context["problem"] = problem
    return render(request, REVIEW_TEMPLATE, context, status=409)


def _read_again(review: SectionReview) -> SectionReview:
    return review_or_404(review.curation.book, review.section.pk)


def _dialog_context(review: SectionReview, data: Mapping[str, Any]) -> dict[str, Any]:
    """The place that a dialog was opened for: a subsection, and the picture there that a choice replaces."""
    return {
        "book": review.curation.book,
        "review": review,
        "subsection": review.find_subsection(data.get("subsection", "")),
        "replaces": _entry_or_404(data) if data.get("entry") else None,
    }


def _edit_dialog_context(review: SectionReview, data: Mapping[str, Any]) -> dict[str, Any]:
    context = _dialog_context(review, data)
    card = card_for(review, _entry_or_404(data), context["subsection"])
    with_note = log.live(review.curation).exclude(licence_note="").order_by("-pk")
    notes = with_note.values_list("licence_note", flat=True)[:RECENT_LICENCE_NOTES]
    context["editing"] = card
    context["place"] = data.get("place", card.place)
    context["notes"] = list(dict.fromkeys(notes))
    return context


def _entry_or_404(data: Mapping[str, Any]) -> Entry:
    entry_id = str(data.get("entry"))
    if not entry_id.isdecimal():
        raise Http404
    return get_object_or_404(shown_entries(), pk=entry_id)
