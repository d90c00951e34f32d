"""An editor's decisions, and taking them back."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.db.models import TextChoices

from assignment.curation import log, order
from assignment.curation.cards import SUGGESTED, Card, card_for, restored_card, solve_cards
from assignment.curation.reservations import store_suggestions
from assignment.curation.review import SectionReview
from assignment.curation.signals import curation_changed
from assignment.layout.crops import check_may_crop
from assignment.layout.layouts import layouts_of
from assignment.models.curation import CuratedSection, Decision
from assignment.runs.store import paragraph_before
from enrich_site.errors import InputError
from enrich_site.models import User
from retrieval.models.books import Subsection
from retrieval.models.images import Entry


class Conflict(InputError):
    """The section is no longer as the editor saw it."""


class Action(TextChoices):
    ACCEPT = "accept", "Accepted"
    REJECT = "reject", "Rejected"
    CLOSE = "close", "Rejected, and nothing more will be suggested here"
    PLACE = "place", "Placed"
    DESCRIBE = "describe", "Saved"
    RESTORE = "restore", "Restored"


STATE_AFTER: dict[str, str] = {
    Action.ACCEPT: Decision.State.ACCEPTED,
    Action.REJECT: Decision.State.REJECTED,
    Action.CLOSE: Decision.State.CLOSED,
}


@dataclass(frozen=True)
class Change:
    """What is not given stays as the picture's card shows it."""

    action: str
    entry: Entry
    subsection: str = ""
    place: int | None = None
    position: int | None = None  # how many of the editor's other pictures at that place stand before it
    replaces: Entry | None = None
    caption: str | None = None
    alt: str | None = None
    licence_note: str | None = None
    size: str | None = None
    crop: list[float] | None = None


def decide(review: SectionReview, version: int, change: Change, user: User) -> Card:
    """Record one undoable step on the section, which must still be at `version`. Returns the picture's new card."""
    if review.version != version:
        raise _conflict(review, user)
    card = _changed_card(review, change)
    cards = [card]
    if change.replaces and change.replaces.image_id != card.entry.image_id:
        replaced = card_for(review, change.replaces, card.subsection)
        replaced.state = Decision.State.REJECTED
        cards.insert(0, replaced)
    if card.state in log.IN_THE_BOOK:
        _check_may_enter_book(review, card, change)
    step = uuid.uuid4()
    with _next_version(review, version, user):
        for decided in cards:
            _record(review, decided, step, user)
    store_suggestions(review.curation, review.section.pk)
    curation_changed.send(Decision, curation=review.curation)
    return card


def last_step(review: SectionReview, user: User) -> list[Decision]:
    """What `undo` would take back: the editor's own last step, unless someone has built on it."""
    decisions = log.live(review.curation).filter(subsection__section=review.section).select_related("entry__image")
    last = decisions.filter(editor=user).last()
    if last is None:
        return []
    step = list(decisions.filter(step=last.step))
    groups = [decision.entry.image.group for decision in step]
    if decisions.filter(pk__gt=last.pk, entry__image__group__in=groups).exists():
        return []
    return step


def undo(review: SectionReview, version: int, user: User) -> list[Decision]:
    """Take back the editor's last step on the section, which must still be at `version`. Returns its decisions."""
    with _next_version(review, version, user):
        step = last_step(review, user)
        if not step:
            raise InputError("You have nothing to undo in this section.")
        Decision.objects.filter(pk__in=[decision.pk for decision in step]).update(undone=True)
    # A rejected picture may be another section's suggestion by now.
    store_suggestions(review.curation, review.section.pk, reclaimed=[decision.entry.image_id for decision in step])
    curation_changed.send(Decision, curation=review.curation)
    return step


def _changed_card(review: SectionReview, change: Change) -> Card:
    subsection = _target_subsection(review, change)
    if change.action == Action.RESTORE:
        card = restored_card(review, _rejection(review, change.entry))
    else:
        card = card_for(review, change.entry, subsection)
    if card.state == SUGGESTED:
        card.beside = all(suggestion.image != change.entry.image_id for suggestion in review.solve())
        if card.chance is None and change.place is None and not change.replaces:
            _place_by_words(card, review.curation.book.language)
    if change.replaces:
        _take_over(card, card_for(review, change.replaces, subsection))
    if card.entry != change.entry:  # the same picture under another credit, which nobody has approved
        card.entry = change.entry
        card.state = SUGGESTED
        card.licence_note = ""
        card.objection = log.objection(change.entry, review.curation.policy)
    _move(card, subsection, change.place)
    _rank(review, card, change)
    if change.caption is not None:
        card.caption = " ".join(change.caption.split())
    if change.alt is not None:
        card.alt = " ".join(change.alt.split())
        card.alt_generated = card.entry.image.captions.filter(generated=True, text=card.alt).exists()
        card.alt_read = True  # It was in front of whoever sent it.
    if change.licence_note is not None:
        card.licence_note = change.licence_note.strip()
    if change.size is not None:
        card.size = change.size
    if change.crop is not None:
        check_may_crop(card.entry, change.crop)
        card.crop = change.crop
    [card.layout] = layouts_of([card])
    if change.action in STATE_AFTER:
        card.state = STATE_AFTER[change.action]
    elif card.state == SUGGESTED:
        card.state = Decision.State.PINNED
    return card


def _rejection(review: SectionReview, entry: Entry) -> Decision:
    decision = review.decisions.get(entry.image_id)
    if decision is None or decision.state in log.IN_THE_BOOK:
        raise InputError("This picture is not among the section's rejected ones.")
    return decision


def _place_by_words(card: Card, language: str) -> None:
    """A picture that is not on the shortlist follows the paragraph that shares its words, if one does."""
    from retrieval.alignment.paragraph_by_words import paragraph_by_words  # It imports NumPy.

    paragraph = paragraph_by_words(card.subsection, card.entry, language)
    if paragraph is not None:
        card.place = order.open_place(list(card.subsection.paragraphs.all()), paragraph + 1)


def _take_over(card: Card, replaced: Card) -> None:
    """A picture stands where the one that it replaces stood."""
    card.subsection = replaced.subsection
    card.place = replaced.place
    card.beside = replaced.beside


def _target_subsection(review: SectionReview, change: Change) -> Subsection:
    """The one that the change names, or else the one where the picture, or the one that it replaces, stands."""
    if change.subsection:
        return review.find_subsection(change.subsection)
    if change.action == Action.RESTORE:
        return review.subsections[_rejection(review, change.entry).subsection.position]
    shown = {card.entry.image_id: card for card in solve_cards(review)}
    for entry in (change.replaces, change.entry):
        if entry and entry.image_id in shown:
            return shown[entry.image_id].subsection
    # A program may have read it as a suggestion just before learning chose another.
    likeliest = _likeliest_subsection(review, change.entry) if review.curated.learned else None
    if likeliest is None:
        raise InputError("This picture is not in the section yet, so name a subsection for it.")
    return likeliest


def _likeliest_subsection(review: SectionReview, entry: Entry) -> Subsection | None:
    likeliest = None
    best_chance = 0.0
    for subsection in review.subsections:
        for candidate in review.shortlist(subsection):
            if candidate.image == entry.image_id and candidate.chance > best_chance:
                likeliest = subsection
                best_chance = candidate.chance
    return likeliest


def _move(card: Card, subsection: Subsection, place: int | None) -> None:
    """With no `place`, a card stays where it is, or goes to the end of another subsection."""
    paragraphs = list(subsection.paragraphs.all())
    paragraph_count = len(paragraphs)
    if place is not None:
        if place > paragraph_count:
            raise InputError(f"“{subsection}” has only {paragraph_count} paragraphs.")
        card.place = order.open_place(paragraphs, place)
    elif card.subsection != subsection:
        card.place = paragraph_count
    card.subsection = subsection


def _rank(review: SectionReview, card: Card, change: Change) -> None:
    """With no `position`, a card keeps its turn at its place, takes that of the one it replaces, or comes last."""
    here = [kept for kept in review.kept if kept.subsection == card.subsection and kept.place == card.place]
    ranks = {decision.entry.image_id: decision.rank for decision in here}
    own_rank = ranks.pop(card.entry.image_id, None)
    if change.replaces:
        own_rank = ranks.pop(change.replaces.image_id, own_rank)
    if change.position is not None:
        card.rank = order.rank_among(list(ranks.values()), change.position)
    elif own_rank is not None:
        card.rank = own_rank
    else:
        card.rank = order.rank_among(list(ranks.values()), len(ranks))


def _check_may_enter_book(review: SectionReview, card: Card, change: Change) -> None:
    image = card.entry.image
    if image.blocked:
        raise InputError("This picture is blocked in the picture bank.")
    leaving = {image.pk}
    if change.replaces:
        leaving.add(change.replaces.image_id)
    staying = [figure.entry.image for figure in review.figures]
    staying += [decision.entry.image for decision in review.kept if decision.entry.image_id not in leaving]
    if any(other.group == image.group for other in staying):
        raise InputError("This section has that picture already, perhaps at another size.")
    if change.action == Action.ACCEPT and card.objection and not card.licence_note:
        raise InputError(f"{card.objection} To accept it, record why it may be used.")


def _record(review: SectionReview, card: Card, step: uuid.UUID, user: User) -> None:
    Decision.objects.create(
        curation=review.curation,
        step=step,
        editor=user,
        state=card.state,
        subsection=card.subsection,
        paragraph=paragraph_before(card.subsection, card.place),
        rank=card.rank,
        beside=card.beside,
        size=card.size,
        crop=card.crop,
        entry=card.entry,
        caption=card.caption,
        alt=card.alt,
        alt_generated=card.alt_generated,
        alt_read=card.alt_read,
        licence_note=card.licence_note,
        licence_seen=card.entry.licence,
    )


@contextmanager
def _next_version(review: SectionReview, version: int, user: User) -> Iterator[None]:
    """A transaction. Of two changes made to one version, the conditional update lets exactly one through."""
    with transaction.atomic():
        as_seen = CuratedSection.objects.filter(pk=review.curated.pk, version=version)
        updated = as_seen.update(version=version + 1, changed_by=user)
        if not updated:
            raise _conflict(review, user)
        yield


def _conflict(review: SectionReview, user: User) -> Conflict:
    stored = CuratedSection.objects.filter(pk=review.curated.pk)
    who = stored.values_list("changed_by__username", flat=True).first() or "Someone"
    if who == user.username:
        who = "You, in another window,"
    return Conflict(f"{who} changed this section meanwhile, so that was not saved. Look at it again, then repeat it.")
