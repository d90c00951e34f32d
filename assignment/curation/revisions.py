"""Keeping a book's curation on its newest revision."""

import re
from collections import Counter, defaultdict

from django.db import transaction

from assignment.curation.log import IN_THE_BOOK, live
from assignment.models.curation import Curation, Decision, Worksheet
from assignment.runs.store import paragraph_before
from retrieval.books.queries import sections_with_text
from retrieval.models.books import Book, Paragraph, Subsection

SAME_PARAGRAPH = 0.5  # the share of their words that two versions of a paragraph have in common

Place = tuple[Subsection, Paragraph | None]


def curation_of(book: Book) -> Curation:
    """The book's curation, begun or carried over from an earlier revision if need be."""
    curation = Curation.objects.select_related("book").filter(slug=book.slug).first()
    if curation and (curation.book.revision or 0) >= (book.revision or 0):
        return curation
    moved = _carry_over(curation, book) if curation else []
    with transaction.atomic():
        if curation is None:
            curation, ours = Curation.objects.get_or_create(slug=book.slug, defaults={"book": book})
        else:
            ours = bool(Curation.objects.filter(pk=curation.pk, book=curation.book).update(book=book))
        if ours:  # else another request has just done all this
            curation.worksheets.all().delete()
            Worksheet.objects.bulk_create(Worksheet(curation=curation, section=one) for one in book.sections.all())
            changed = ["subsection", "paragraph", "undone"]
            Decision.objects.bulk_create(moved, 500, update_conflicts=True, unique_fields=["id"], update_fields=changed)
    return Curation.objects.select_related("book").get(pk=curation.pk)


def _carry_over(curation: Curation, book: Book) -> list[Decision]:
    """The decisions that have a place in the new text, moved there.

    Where two histories of one picture meet in a section, as when sections are merged, the weaker is undone.
    """
    histories: dict[tuple[int, str], list[Decision]] = defaultdict(list)
    for decision in live(curation).select_related("subsection__section__book", "paragraph", "entry__image"):
        histories[decision.subsection.section_id, decision.entry.image.group].append(decision)
    revisions = {history[0].subsection.section.book for history in histories.values()}
    maps = {old: RevisionMap(old, book) for old in revisions}
    moved, settled = [], set()
    for history in sorted(histories.values(), key=lambda history: _weight(_outcome(history)), reverse=True):
        outcome = _outcome(history)
        revision = maps[outcome.subsection.section.book]
        if (last := revision.place(outcome.subsection_id, outcome.place)) is None:
            continue
        arrival = (last[0].section_id, outcome.entry.image.group)
        for decision in history:
            place = last if decision is outcome else revision.place(decision.subsection_id, decision.place)
            # A picture's history stays in one section, or an overruled decision would hold again.
            together = place is not None and place[0].section_id == last[0].section_id
            decision.subsection, decision.paragraph = place if place and together else last
            decision.undone = arrival in settled
        settled.add(arrival)
        moved += history
    return moved


def _outcome(history: list[Decision]) -> Decision:
    """Of the last decisions on each size of a picture, the one that counts."""
    return max({one.entry.image_id: one for one in history}.values(), key=_weight)


def _weight(decision: Decision) -> tuple[int, bool, bool, int]:
    """The newer text wins. Within one, a rejection in one section says nothing against a use in another."""
    revision, state = decision.subsection.section.book_id, decision.state
    return revision, state == Decision.State.ACCEPTED, state in IN_THE_BOOK, decision.pk


class RevisionMap:
    """Finds an old place in a new text by the words around it, since ids and positions shift."""

    def __init__(self, old: Book, new: Book) -> None:
        self.old = {one.pk: one for one in _subsections(old)}
        self.new = _subsections(new)
        self.old_texts = Counter(paragraph.text for one in self.old.values() for paragraph in one.paragraphs.all())
        self.by_text: dict[str, list[Paragraph]] = defaultdict(list)
        for one in self.new:
            for paragraph in one.paragraphs.all():
                self.by_text[paragraph.text].append(paragraph)
        self.rewritten = [
            (_words(text), found[0]) for text, found in self.by_text.items() if text not in self.old_texts
        ]

    def place(self, subsection_id: int, place: int) -> Place | None:
        """After the nearest earlier paragraph that survives, else before the nearest later one."""
        subsection = self.old[subsection_id]
        paragraphs = list(subsection.paragraphs.all())
        for found in filter(None, map(self.paragraph, reversed(paragraphs[:place]))):
            return found.subsection, found
        for found in filter(None, map(self.paragraph, paragraphs[place:])):
            return found.subsection, paragraph_before(found.subsection, found.position)
        namesakes = [one for one in self.new if _headings(one) == _headings(subsection)]
        return (namesakes[0], paragraph_before(namesakes[0], place)) if len(namesakes) == 1 else None

    def paragraph(self, old: Paragraph) -> Paragraph | None:
        same = self.by_text.get(old.text, [])
        if under_same_headings := [new for new in same if _headings(new.subsection) == _headings(old.subsection)]:
            return min(under_same_headings, key=lambda new: abs(new.position - old.position))
        if self.old_texts[old.text] > 1:
            return None  # a stock phrase says nothing about where it is
        if same:
            return same[0]
        words = _words(old.text)
        overlaps = [(len(words & other) / (len(words | other) or 1), new) for other, new in self.rewritten]
        overlap, closest = max(overlaps, key=lambda pair: pair[0], default=(0, None))
        return closest if overlap >= SAME_PARAGRAPH else None


def _subsections(book: Book) -> list[Subsection]:
    return [one for section in sections_with_text(book) for one in section.subsections.all()]


def _headings(subsection: Subsection) -> tuple[str, str]:
    return subsection.section.title, subsection.title


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
