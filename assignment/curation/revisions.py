"""Keeping a book's curation on its newest revision."""

from collections import defaultdict

from django.db import transaction

from assignment.curation import log
from assignment.curation.revision_map import RevisionMap
from assignment.curation.revision_notes import new_note, note_on_move
from assignment.models.curation import CuratedSection, Curation, Decision, RevisionNote
from retrieval.models.books import Book

ROWS_PER_WRITE = 500


def curation_of(book: Book) -> Curation:
    """The book's curation. Importing a book brings it up to date, so as a rule this only reads.

    It catches up if that was missed: after an import that was cut short, or one by version 0.1.
    """
    curation = Curation.objects.select_related("book").filter(slug=book.slug).first()
    if curation is None:
        _begin(book)
    elif (curation.book.revision or 0) < (book.revision or 0):
        _carry_over(curation, book)
    else:
        return curation
    return Curation.objects.select_related("book").get(slug=book.slug)


@transaction.atomic
def _begin(book: Book) -> None:
    curation, created = Curation.objects.get_or_create(slug=book.slug, defaults={"book": book})
    if created:
        _add_sections(curation, book)


def _carry_over(curation: Curation, book: Book) -> None:
    moved, notes = _moved_decisions(curation, book)
    with transaction.atomic():
        updated = Curation.objects.filter(pk=curation.pk, book=curation.book).update(book=book, learned_from=0)
        if not updated:
            return  # Another process has just done all this.
        curation.sections.all().delete()
        _add_sections(curation, book)
        # An upsert, since `bulk_update` would hold the write lock for much longer.
        Decision.objects.bulk_create(
            moved,
            batch_size=ROWS_PER_WRITE,
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=["subsection", "paragraph", "undone"],
        )
        RevisionNote.objects.bulk_create(notes)


def _add_sections(curation: Curation, book: Book) -> None:
    sections = [CuratedSection(curation=curation, section=section) for section in book.sections.all()]
    CuratedSection.objects.bulk_create(sections)


def _moved_decisions(curation: Curation, book: Book) -> tuple[list[Decision], list[RevisionNote]]:
    """The decisions that have a place in the new text, moved there, and notes for the editor. Nothing is saved.

    Where two histories of one picture meet in a section, as when sections are merged, the weaker is undone.
    """
    histories = _histories(curation)
    histories.sort(key=lambda history: _weight(outcome_of(history)), reverse=True)
    old_books = {history[0].subsection.section.book for history in histories}
    maps = {old: RevisionMap(old, book) for old in old_books}
    moved = []
    notes = []
    settled = set()
    for history in histories:
        outcome = outcome_of(history)
        revision_map = maps[outcome.subsection.section.book]
        final = revision_map.place(outcome.subsection_id, outcome.place)
        was_in_book = outcome.state in log.IN_THE_BOOK and outcome.subsection.section.book == curation.book
        text = note_on_move(outcome, final, revision_map) if was_in_book else ""
        if text:
            notes.append(new_note(book, outcome.entry, final, text))
        if final is None:
            continue
        section_id = final.subsection.section_id
        arrival = (section_id, outcome.entry.image.group)
        for decision in history:
            place = final if decision is outcome else revision_map.place(decision.subsection_id, decision.place)
            # A picture's history stays in one section, or an overruled decision would hold again.
            if place is None or place.subsection.section_id != section_id:
                place = final
            decision.subsection = place.subsection
            decision.paragraph = place.paragraph
            decision.undone = arrival in settled
        settled.add(arrival)
        moved += history
    notes.reverse()  # into the order of the decisions
    return moved, notes


def _histories(curation: Curation) -> list[list[Decision]]:
    """The decisions on each picture, at any size, in each section; oldest first."""
    histories: dict[tuple[int, str], list[Decision]] = defaultdict(list)
    for decision in log.live(curation).select_related("subsection__section__book", "paragraph", "entry__image"):
        histories[decision.subsection.section_id, decision.entry.image.group].append(decision)
    return list(histories.values())


def outcome_of(history: list[Decision]) -> Decision:
    """Of the last decisions on each size of a picture, the one that counts."""
    last_by_size = {decision.entry.image_id: decision for decision in history}
    return max(last_by_size.values(), key=_weight)


def _weight(decision: Decision) -> tuple[int, bool, bool, int]:
    """The newer text wins. Within one, a rejection in one section says nothing against a use in another."""
    return (
        decision.subsection.section.book_id,
        decision.state == Decision.State.ACCEPTED,
        decision.state in log.IN_THE_BOOK,
        decision.pk,
    )
