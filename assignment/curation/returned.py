"""Pictures that come back in an imported export become decisions again."""

import uuid
from collections.abc import Sequence

from django.db import transaction
from django.db.models import F

from assignment.curation import log, order
from assignment.curation.revision_map import NewPlace
from assignment.curation.revision_notes import LOST_PARAGRAPH, new_note, whereabouts
from assignment.curation.revisions import outcome_of
from assignment.models.curation import Curation, Decision
from assignment.models.runs import Placement
from assignment.models.systems import Method
from assignment.runs.store import paragraph_before
from retrieval.books.own_export.pictures import ReturnedPicture
from retrieval.models.books import Book, Paragraph, Subsection
from retrieval.text.plain import usable

PRINTED_BEFORE = "It was printed in the exported book that was imported."


@transaction.atomic
def adopt(curation: Curation, pictures: Sequence[ReturnedPicture], user_id: int | None) -> None:
    """Record what the author changed about each picture. What an editor has decided since the export holds.

    Safe to repeat: a caption or place that the log has seen before is not the author's change.
    """
    book = curation.book
    blocks = book.full_text.blocks
    paragraphs = list(Paragraph.objects.filter(subsection__section__book=book).select_related("subsection__section"))
    paragraphs.sort(key=lambda paragraph: paragraph.block)
    arrivals = []
    for picture in pictures:
        if picture.entry is None:
            _report(book, f"Not kept: {picture.label} of an earlier export, whose file could not be read.")
        else:
            arrivals.append((picture, picture.entry, _place_in(blocks, paragraphs, picture.blocks_before)))
    # A picture may be in several sections, and each has a history of its own.
    occupied = {(place.subsection.section_id, entry.image.group) for _, entry, place in arrivals}
    for rank, (picture, entry, place) in enumerate(arrivals):
        arrived = Decision(
            curation=curation,
            step=uuid.uuid4(),
            editor_id=user_id,
            state=Decision.State.ACCEPTED,
            subsection=place.subsection,
            paragraph=place.paragraph,
            rank=rank,
            entry=entry,
            caption=picture.caption,
            alt=picture.alt,
            crop=picture.crop,
        )
        history = _history(curation, arrived, occupied)
        if picture.is_beside:
            _keep_editors_side(arrived, history, _place_in(blocks, paragraphs, picture.blocks_before - 1))
        if picture.stays_in_text:
            _withdraw(curation, arrived, history)
        elif history:
            _adopt_changes(curation, arrived, history)
        else:
            _adopt_new(curation, arrived)
    _note_missing(curation, {group for _, group in occupied})
    curation.sections.update(version=F("version") + 1)


def _place_in(blocks: list[dict[str, object]], paragraphs: list[Paragraph], blocks_before: int) -> NewPlace:
    """After the last paragraph before it, or if a heading has come since, before the next."""
    earlier = [paragraph for paragraph in paragraphs if paragraph.block < blocks_before]
    if not earlier:
        return NewPlace(paragraphs[0].subsection, None)
    last = earlier[-1]
    between = blocks[last.block : blocks_before]
    is_under_new_heading = any(block["kind"] == "heading" and block.get("teaching", True) for block in between)
    if is_under_new_heading and len(earlier) < len(paragraphs):
        following = paragraphs[len(earlier)]
        return NewPlace(following.subsection, paragraph_before(following.subsection, following.position))
    return NewPlace(last.subsection, last)


def _keep_editors_side(arrived: Decision, history: list[Decision], before: NewPlace) -> None:
    """A picture beside a paragraph arrives after it. If an editor had put it `before` that, it has not moved."""
    known_places = {_shown_at(decision) for decision in history}
    if _shown_at(arrived) in known_places:
        return
    if _shown_at(Decision(subsection=before.subsection, paragraph=before.paragraph)) in known_places:
        arrived.subsection = before.subsection
        arrived.paragraph = before.paragraph


def _withdraw(curation: Curation, arrived: Decision, history: list[Decision]) -> None:
    """Keep the next export from adding a picture that is part of the author's text."""
    if not history or history[-1].state not in log.IN_THE_BOOK:
        return
    closed = _next_decision(history[-1], arrived)
    closed.state = Decision.State.CLOSED
    closed.save()
    _note(curation, arrived, "The revised file has it inside the text. It stays there, and is not added again.")


def _adopt_changes(curation: Curation, arrived: Decision, history: list[Decision]) -> None:
    holding = history[-1]
    if holding.state not in log.IN_THE_BOOK:
        _note(curation, arrived, "It is in the revised file, but has been rejected since, so it is left out.")
        return

    # The file's words or place are the author's only if no editor ever chose them.
    moved = _shown_at(arrived) not in {_shown_at(decision) for decision in history}
    new_caption = _printed(arrived.caption) not in {_printed(decision.caption) for decision in history}
    known_alts = {_printed(decision.alt or decision.caption) for decision in history}
    new_alt = bool(arrived.alt) and _printed(arrived.alt) not in known_alts
    if not (moved or new_caption or new_alt):
        return
    if moved and holding.subsection.section_id != arrived.subsection.section_id:
        left = _next_decision(holding, arrived)
        left.state = Decision.State.REJECTED
        left.save()
    changed = _next_decision(holding, arrived)
    sentences = []
    if moved:
        changed.subsection = arrived.subsection
        changed.paragraph = arrived.paragraph
        changed.rank = arrived.rank
        outdated = curation.book.revision_notes.filter(entry=holding.entry, section=holding.subsection.section_id)
        if outdated.filter(text__startswith=LOST_PARAGRAPH).exists():
            sentences.append(f"{LOST_PARAGRAPH}.")
        outdated.delete()
        sentences.append(f"In the revised file it {whereabouts(NewPlace(arrived.subsection, arrived.paragraph))}.")
    if new_caption:
        changed.caption = arrived.caption
        sentences.append(f"The revised file changes its caption to “{arrived.caption}”.")
    if new_alt:
        changed.alt = arrived.alt
        changed.alt_generated = False
        sentences.append(f"The revised file changes its alt text to “{arrived.alt}”.")
    changed.save()
    _note(curation, changed, " ".join(sentences))


def _adopt_new(curation: Curation, arrived: Decision) -> None:
    """A picture with no decision in this text: the book is new here, or the text around the picture is."""
    group = arrived.entry.image.group
    earlier = curation.decisions.filter(entry__image__group=group, state=Decision.State.ACCEPTED)
    if earlier.exists() and not earlier.filter(undone=False).exists():
        _note(curation, arrived, "It is in the revised file, but its approval has been undone, so it is left out.")
        return
    if log.objection(arrived.entry, curation.policy):
        arrived.licence_note = PRINTED_BEFORE
        arrived.licence_seen = arrived.entry.licence
    arrived.save()
    lost_text, _ = curation.book.revision_notes.filter(entry__image__group=group, section=None).delete()
    if lost_text:
        place = NewPlace(arrived.subsection, arrived.paragraph)
        _note(curation, arrived, f"{LOST_PARAGRAPH}. In the revised file it {whereabouts(place)}.")


def _history(curation: Curation, arrived: Decision, occupied: set[tuple[int, str]]) -> list[Decision]:
    """The decisions on the picture in the section that the author has taken it from, or else in this one."""
    group = arrived.entry.image.group
    decisions = log.live(curation).filter(subsection__section__book=curation.book, entry__image__group=group)
    by_section: dict[int, list[Decision]] = {}
    for decision in decisions.select_related("subsection__section", "paragraph", "entry"):
        by_section.setdefault(decision.subsection.section_id, []).append(decision)
    for section_id, history in by_section.items():
        by_section[section_id] = _with_outcome_last(history)
    here = by_section.get(arrived.subsection.section_id, [])
    if any(decision.state == Decision.State.ACCEPTED for decision in here):
        return here
    for section_id, history in by_section.items():
        if history[-1].state == Decision.State.ACCEPTED and (section_id, group) not in occupied:
            return history
    return here


def _with_outcome_last(history: list[Decision]) -> list[Decision]:
    outcome = outcome_of(history)
    return [*(decision for decision in history if decision is not outcome), outcome]


def _shown_at(decision: Decision) -> tuple[Subsection, int]:
    paragraphs = list(decision.subsection.paragraphs.all())
    return decision.subsection, order.open_place(paragraphs, decision.place)


def _printed(text: str) -> str:
    return " ".join(usable(text).split())


def _next_decision(holding: Decision, arrived: Decision) -> Decision:
    """An unsaved copy of `holding`, as part of the import's step."""
    copy = Decision.objects.get(pk=holding.pk)
    copy.pk = None
    copy.step = arrived.step
    copy.editor_id = arrived.editor_id
    return copy


def _note(curation: Curation, decision: Decision, text: str) -> None:
    book = curation.book
    if not book.revision_notes.filter(entry=decision.entry, text=text).exists():
        new_note(book, decision.entry, NewPlace(decision.subsection, decision.paragraph), text).save()


def _note_missing(curation: Curation, returned_groups: set[str]) -> None:
    """On the pictures that were exported, and have not come back with the others."""
    exported = Placement.objects.filter(run__book__slug=curation.slug, run__system__method=Method.CURATED)
    accepted = log.standing(curation).filter(state=Decision.State.ACCEPTED, entry__image__in=exported.values("image"))
    for decision in accepted.select_related("subsection__section", "paragraph", "entry__image"):
        if decision.entry.image.group not in returned_groups:
            _note(curation, decision, "It is not in the revised file. Reject it, or the next export adds it again.")


def _report(book: Book, line: str) -> None:
    if line not in book.report:
        book.report.append(line)
        book.save(update_fields=["report"])
