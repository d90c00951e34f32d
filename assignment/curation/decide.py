"""An editor's decisions, and taking them back."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import TextChoices

from assignment.curation import log
from assignment.curation.board import SUGGESTED, Board, Card
from assignment.models.curation import Decision, Worksheet
from assignment.runs.store import paragraph_before
from enrich_site.errors import InputError
from enrich_site.models import User
from retrieval.bank.store import Picture, collection_named, store_pictures
from retrieval.models.books import Book, Subsection
from retrieval.models.images import Entry

State = Decision.State
FROM_CARD = ("state", "subsection", "entry", "caption", "alt", "alt_generated", "licence_note")


class Conflict(InputError):
    """The section is no longer as the editor saw it."""


class Action(TextChoices):
    ACCEPT = "accept", "Accepted"
    REJECT = "reject", "Rejected"
    CLOSE = "close", "Rejected, and nothing more will be suggested here"
    PLACE = "place", "Placed"
    DESCRIBE = "describe", "Saved"


@dataclass(frozen=True)
class Change:
    """What is not given stays as the picture's card shows it."""

    action: str
    entry: Entry
    subsection: str = ""
    place: int | None = None
    replaces: Entry | None = None
    caption: str | None = None
    alt: str | None = None
    licence_note: str | None = None


def decide(board: Board, version: int, change: Change, user: User) -> Card:
    """Record one undoable step on the section, which must still be at `version`."""
    if board.worksheet.version != version:
        raise _conflict(board.worksheet, user)
    card = _changed_card(board, change)
    steps = [card]
    if change.replaces and change.replaces.image_id != card.entry.image_id:
        replaced = board.card(change.replaces, card.subsection)
        replaced.state = State.REJECTED
        steps.insert(0, replaced)
    if card.state in log.IN_THE_BOOK:
        _check(board, card, change)
    step = uuid.uuid4()
    with _next_version(board.worksheet, version, user):
        for one in steps:
            Decision.objects.create(
                curation=board.curation,
                step=step,
                editor=user,
                paragraph=paragraph_before(one.subsection, one.place),
                licence_seen=one.entry.licence,
                **{name: getattr(one, name) for name in FROM_CARD},
            )
    return card


def _changed_card(board: Board, change: Change) -> Card:
    if change.subsection:
        subsection = find_subsection(board, change.subsection)
    elif shown := [card for card in board.cards if card.entry.image_id == change.entry.image_id]:
        subsection = shown[0].subsection
    else:
        raise InputError("This picture is not in the section yet, so name a subsection for it.")
    card = board.card(change.entry, subsection)
    if card.entry != change.entry:  # the same picture under another credit, which nobody has approved
        card.entry, card.state, card.licence_note = change.entry, SUGGESTED, ""
        card.objection = log.objection(change.entry, board.curation.policy)
    length = len(subsection.paragraphs.all())
    if change.place is not None and change.place > length:
        raise InputError(f"“{subsection}” has only {length} paragraphs.")
    if change.place is not None or card.subsection != subsection:
        card.subsection, card.place = subsection, length if change.place is None else change.place
    if change.caption is not None:
        card.caption = " ".join(change.caption.split())
    if change.alt is not None:
        card.alt = " ".join(change.alt.split())
        card.alt_generated = card.entry.image.captions.filter(generated=True, text=card.alt).exists()
    if change.licence_note is not None:
        card.licence_note = change.licence_note.strip()
    states: dict[str, str] = {Action.ACCEPT: State.ACCEPTED, Action.REJECT: State.REJECTED, Action.CLOSE: State.CLOSED}
    card.state = states.get(change.action, State.PINNED if card.state == SUGGESTED else card.state)
    return card


def _check(board: Board, card: Card, change: Change) -> None:
    image = card.entry.image
    if image.blocked:
        raise InputError("This picture is blocked in the picture bank.")
    leaving = {image.pk, change.replaces.image_id if change.replaces else None}
    present = [one.entry.image for one in board.figures]
    present += [one.entry.image for one in board.kept if one.entry.image_id not in leaving]
    if any(other.group == image.group for other in present):
        raise InputError("This section has that picture already, perhaps at another size.")
    if change.action == Action.ACCEPT and card.objection and not card.licence_note:
        raise InputError(f"{card.objection} To accept it, record why it may be used.")


def find_subsection(board: Board, key: str) -> Subsection:
    for subsection in board.subsections:
        if subsection.key == key:
            return subsection
    raise InputError(f"This section has no subsection “{key}”.")


def last_step(board: Board, user: User) -> list[Decision]:
    """What `undo` would take back: the editor's own last step, unless someone has built on it."""
    decisions = log.live(board.curation).filter(subsection__section=board.section).select_related("entry__image")
    if (last := decisions.filter(editor=user).last()) is None:
        return []
    step = list(decisions.filter(step=last.step))
    later = decisions.filter(pk__gt=last.pk, entry__image__group__in=[one.entry.image.group for one in step])
    return [] if later.exists() else step


def undo(board: Board, version: int, user: User) -> list[Decision]:
    with _next_version(board.worksheet, version, user):
        if not (step := last_step(board, user)):
            raise InputError("You have nothing to undo in this section.")
        Decision.objects.filter(pk__in=[one.pk for one in step]).update(undone=True)
    return step


@contextmanager
def _next_version(worksheet: Worksheet, version: int, user: User) -> Iterator[None]:
    """Of two changes made to one version, the conditional update lets exactly one through."""
    with transaction.atomic():
        seen = Worksheet.objects.filter(pk=worksheet.pk, version=version)
        if not seen.update(version=version + 1, changed_by=user):
            raise _conflict(worksheet, user)
        yield


def _conflict(worksheet: Worksheet, user: User) -> Conflict:
    name = Worksheet.objects.filter(pk=worksheet.pk).values_list("changed_by__username", flat=True).first()
    who = "You, in another window," if name == user.username else name or "Someone"
    return Conflict(f"{who} changed this section meanwhile, so that was not saved. Look at it again, then repeat it.")


def upload_picture(book: Book, user: User, file: "File[bytes]", **details: Any) -> Entry:
    """Add an editor's own picture to the bank, in a collection named after the book."""
    from retrieval.bank.decoding import MAX_BYTES

    picture = Picture(file.name or "upload", file.read(MAX_BYTES + 1), **details)
    collection = collection_named(f"Uploads for {book.title}", user_id=user.pk)
    report = store_pictures(collection, [picture])
    if report.skipped:
        raise InputError(": ".join(report.skipped[0]))
    return Entry.objects.get(pk=report.entry_ids[0] or 0)
