"""The curation page of one section, and the htmx requests that its keys send."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect
from rest_framework.exceptions import ValidationError

from assignment.curation import log
from assignment.curation.board import Board, Card, shown_entries
from assignment.curation.decide import (
    Action,
    Change,
    Conflict,
    decide,
    find_subsection,
    last_step,
    undo,
    upload_picture,
)
from assignment.curation.overview import board_or_404, section_progress
from assignment.curation.serializers import ChangeSerializer, OwnPictureSerializer, VersionSerializer
from enrich_site.access import user_of
from enrich_site.api import validated
from enrich_site.errors import InputError
from retrieval.bank.search import Query, find_pictures
from retrieval.books.queries import book_or_404
from retrieval.captions.jobs import draft_alt
from retrieval.models.books import Section, Subsection
from retrieval.models.images import Entry

CHOICES = 8  # one for each of the keys 1 to 8


def on_board(view: Callable[[HttpRequest, Board], HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def with_board(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
        book = book_or_404(slug)
        if Section.objects.filter(pk=pk, book__slug=slug).exclude(book=book).exists():
            messages.warning(request, "The manuscript has been revised. Earlier decisions have moved to the new text.")
            overview = reverse("curation:book", args=[slug])
            return HttpResponseClientRedirect(overview) if "HX-Request" in request.headers else redirect(overview)
        try:
            return view(request, board_or_404(book, pk))
        except ValidationError as error:
            problems: Any = error.detail
            raise InputError(" ".join(f"{name}: {texts[0]}" for name, texts in problems.items())) from error

    return with_board


def _desk(request: HttpRequest, board: Board, template: str = "_desk.html", /, **context: Any) -> HttpResponse:
    cards, rows = board.cards, section_progress(board.curation)
    at = next(at for at, row in enumerate(rows) if row.section == board.section)
    waiting = [card for card in cards if card.is_open]
    context = (
        {
            "book": board.curation.book,
            "board": board,
            "parts": [(one, _places(one, cards)) for one in board.subsections],
            "concepts": list(board.concept_states().items()),  # A template would look up a concept called "items".
            "waiting": len(waiting),
            "accepted": len(cards) - len(waiting),
            "can_undo": bool(last_step(board, user_of(request))),
            "previous": rows[at - 1].section if at else None,
            "next": next((row.section for row in rows[at + 1 :]), None),
            "next_waiting": next((row.section for row in rows[at + 1 :] + rows[:at] if row.waiting), None),
            "focus": _card_id(waiting[0]) if waiting else "",
        }
        | context
    )
    status = 409 if context.get("problem") else 200
    return render(request, f"assignment/curation/{template}", context, status=status)


def _places(subsection: Subsection, cards: list[Card]) -> list[dict[str, Any]]:
    """Each gap between paragraphs with its pictures, and the paragraph after it."""
    return [
        {
            "figures": [figure for figure in subsection.figures.all() if figure.place == place],
            "cards": [card for card in cards if card.subsection == subsection and card.place == place],
            "paragraph": paragraph,
        }
        for place, paragraph in enumerate([*subsection.paragraphs.all(), None])
    ]


def _card_id(card: Card) -> str:
    return f"picture-{card.entry.image_id}"


def _slot_id(subsection: Subsection) -> str:
    return f"slot-{subsection.pk}"


def _focus_after(board: Board, changed: Card, action: str) -> str:
    """Where the editor's next key belongs."""
    if action in (Action.PLACE, Action.DESCRIBE):
        return _card_id(changed)
    waiting = [card for card in board.cards if card.is_open]
    if action == Action.REJECT:
        here = [card for card in waiting if card.subsection == changed.subsection]
        return _card_id(here[0]) if here else _slot_id(changed.subsection)
    later = [card for card in waiting if card.subsection.position >= changed.subsection.position]
    if waiting:
        return _card_id((later or waiting)[0])
    return _card_id(changed) if action == Action.ACCEPT else _slot_id(changed.subsection)


def _afresh(board: Board) -> Board:
    return board_or_404(board.curation.book, board.section.pk)


@on_board
def section(request: HttpRequest, board: Board) -> HttpResponse:
    return _desk(request, board, "section.html")


def _apply(request: HttpRequest, board: Board, data: Mapping[str, Any]) -> HttpResponse:
    if (pk := str(data.get("entry"))).isdecimal() and not Entry.objects.filter(pk=pk).exists():
        return _desk(request, board, problem="That picture is no longer in the bank.")
    given = validated(ChangeSerializer, data)
    version, change = given.pop("version"), Change(**given)
    try:
        card = decide(board, version, change, user_of(request))
    except InputError as error:
        board = _afresh(board)
        # What the editor typed comes back in its dialog.
        typed = _editing(board, data) | {"typed": change} if change.caption is not None else {}
        return _desk(request, board, problem=str(error), **typed)
    board = _afresh(board)
    return _desk(request, board, said=f"{Action(change.action).label}.", focus=_focus_after(board, card, change.action))


@require_POST
@on_board
def change(request: HttpRequest, board: Board) -> HttpResponse:
    return _apply(request, board, request.POST)


@require_POST
@on_board
def undo_step(request: HttpRequest, board: Board) -> HttpResponse:
    try:
        step = undo(board, validated(VersionSerializer, request.POST)["version"], user_of(request))
    except Conflict as error:
        return _desk(request, _afresh(board), problem=str(error))
    board = _afresh(board)
    back = [card for card in board.cards if card.entry.image_id == step[0].entry.image_id]
    return _desk(request, board, said="Undone.", focus=_card_id(back[0]) if back else _slot_id(step[0].subsection))


def _target(board: Board, data: Mapping[str, Any]) -> dict[str, Any]:
    """The place that a dialog was opened for: a subsection, and the picture there that a choice replaces."""
    return {
        "book": board.curation.book,
        "board": board,
        "subsection": find_subsection(board, data.get("subsection", "")),
        "replaces": _entry(data) if data.get("entry") else None,
    }


def _entry(data: Mapping[str, Any]) -> Entry:
    if not (pk := str(data.get("entry"))).isdecimal():
        raise Http404
    return get_object_or_404(shown_entries(), pk=pk)


def _editing(board: Board, data: Mapping[str, Any]) -> dict[str, Any]:
    target = _target(board, data)
    notes = log.live(board.curation).exclude(licence_note="").order_by("-pk").values_list("licence_note", flat=True)
    card = board.card(_entry(data), target["subsection"])
    place = data.get("place", card.place)
    return target | {"editing": card, "place": place, "notes": list(dict.fromkeys(notes[:50]))}


@on_board
def edit(request: HttpRequest, board: Board) -> HttpResponse:
    context = _editing(board, request.GET) | {"accepting": "accepting" in request.GET}
    return render(request, "assignment/curation/_edit.html", context)


@require_POST
def draft(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    context = {"text": draft_alt(_entry(request.POST).image), "generated": True}
    return render(request, "assignment/curation/_alt.html", context)


def _choices(request: HttpRequest, template: str, cards: list[Card], **context: Any) -> HttpResponse:
    page = Paginator(cards, CHOICES).get_page(request.GET.get("page"))
    return render(request, f"assignment/curation/{template}", {"page": page, **context})


@on_board
def candidates(request: HttpRequest, board: Board) -> HttpResponse:
    target = _target(board, request.GET)
    template = "_choices.html" if "page" in request.GET else "_candidates.html"
    return _choices(request, template, board.candidates(target["subsection"]), **target)


@on_board
def search(request: HttpRequest, board: Board) -> HttpResponse:
    target = _target(board, request.GET)
    if "q" not in request.GET:
        return render(request, "assignment/curation/_search.html", target)
    found = find_pictures(Query(text=request.GET["q"].strip()[:500]))
    here = {entry.image.group for entry in [target["replaces"], *(one.entry for one in board.pictures)] if entry}
    entries = [hit.entry for hit in found.hits if hit.entry.image.group not in here]
    cards = board.offers(entries, target["subsection"])
    return _choices(request, "_choices.html", cards, pending=found.pending, **target)


@on_board
def upload(request: HttpRequest, board: Board) -> HttpResponse:
    if request.method != "POST":
        return render(request, "assignment/curation/_upload.html", _target(board, request.GET))
    data = request.POST.dict()
    picture = validated(OwnPictureSerializer, data | request.FILES.dict())
    entry = upload_picture(board.curation.book, user_of(request), **picture)
    return _apply(request, board, data | {"action": Action.PLACE, "entry": entry.pk})
