"""Finding a place of a book's old text in its new text."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from assignment.runs.store import paragraph_before
from retrieval.books.queries import sections_with_text
from retrieval.models.books import Book, Paragraph, Subsection

SAME_PARAGRAPH = 0.5  # the share of their words that two versions of a paragraph have in common


class NewPlace(NamedTuple):
    subsection: Subsection
    paragraph: Paragraph | None  # the one that a picture follows; none if it opens the subsection


class RevisionMap:
    """Finds an old place in a new text by the words around it, since ids and positions shift."""

    def __init__(self, old: Book, new: Book) -> None:
        self._old_subsections = {subsection.pk: subsection for subsection in _subsections(old)}
        self._old_text_counts: Counter[str] = Counter()
        for subsection in self._old_subsections.values():
            self._old_text_counts.update(paragraph.text for paragraph in subsection.paragraphs.all())

        self._new_subsections = _subsections(new)
        self._new_by_text: dict[str, list[Paragraph]] = defaultdict(list)
        for subsection in self._new_subsections:
            for paragraph in subsection.paragraphs.all():
                self._new_by_text[paragraph.text].append(paragraph)

        self._found: dict[int, Paragraph | None] = {}
        self._rewritten = []
        for text, paragraphs in self._new_by_text.items():
            if text not in self._old_text_counts:
                self._rewritten.append((_words(text), paragraphs[0]))

    def place(self, subsection_id: int, place: int) -> NewPlace | None:
        """After the nearest earlier paragraph that survives, else before the nearest later one, else by headings."""
        subsection = self._old_subsections[subsection_id]
        paragraphs = list(subsection.paragraphs.all())
        for earlier in reversed(paragraphs[:place]):
            found = self._new_paragraph(earlier)
            if found:
                return NewPlace(found.subsection, found)
        for later in paragraphs[place:]:
            found = self._new_paragraph(later)
            if found:
                return NewPlace(found.subsection, paragraph_before(found.subsection, found.position))
        namesakes = [new for new in self._new_subsections if _headings(new) == _headings(subsection)]
        if len(namesakes) != 1:
            return None
        return NewPlace(namesakes[0], paragraph_before(namesakes[0], place))

    def survives(self, old: Paragraph) -> bool:
        """Whether the new text has this paragraph, perhaps reworded."""
        return self._new_paragraph(old) is not None

    def is_another(self, old: Subsection, new: Subsection) -> bool:
        """False for the same subsection, also where it or its section was renamed."""
        if _headings(old) == _headings(new):
            return False
        old_remains = any(_headings(other) == _headings(old) for other in self._new_subsections)
        new_was_there = any(_headings(other) == _headings(new) for other in self._old_subsections.values())
        if old_remains or new_was_there:
            return True
        followers = [self._new_paragraph(paragraph) for paragraph in old.paragraphs.all()]
        return any(follower and follower.subsection != new for follower in followers)

    def changed_order(self, old: Paragraph) -> bool:
        """Whether it has changed sides with another paragraph of its subsection."""
        new = self._new_paragraph(old)
        if new is None:
            return False
        for sibling in self._old_subsections[old.subsection_id].paragraphs.all():
            moved = self._new_paragraph(sibling)
            if moved is None or moved.subsection != new.subsection or moved == new:
                continue
            if (sibling.position < old.position) != (moved.position < new.position):
                return True
        return False

    def _new_paragraph(self, old: Paragraph) -> Paragraph | None:
        if old.pk not in self._found:
            self._found[old.pk] = self._find_paragraph(old)
        return self._found[old.pk]

    def _find_paragraph(self, old: Paragraph) -> Paragraph | None:
        same = self._new_by_text.get(old.text, [])
        under_same_headings = [new for new in same if _headings(new.subsection) == _headings(old.subsection)]
        if under_same_headings:
            return min(under_same_headings, key=lambda new: abs(new.position - old.position))
        if self._old_text_counts[old.text] > 1:
            return None  # a stock phrase says nothing about where it is
        if same:
            return same[0]
        return self._rewording_of(old)

    def _rewording_of(self, old: Paragraph) -> Paragraph | None:
        old_words = _words(old.text)
        closest = None
        best_overlap = 0.0
        for new_words, new in self._rewritten:
            overlap = len(old_words & new_words) / max(1, len(old_words | new_words))
            if overlap > best_overlap:
                closest = new
                best_overlap = overlap
        return closest if best_overlap >= SAME_PARAGRAPH else None


def _subsections(book: Book) -> list[Subsection]:
    subsections: list[Subsection] = []
    for section in sections_with_text(book):
        subsections += section.subsections.all()
    return subsections


def _headings(subsection: Subsection) -> tuple[str, str]:
    return subsection.section.title, subsection.title


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
