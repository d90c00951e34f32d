"""Footnotes and endnotes: their marks, numbered as Word numbers them."""

from collections import Counter
from dataclasses import dataclass

from retrieval.readers.markup import Element, note_mark
from retrieval.readers.wordml.names import W, value, whole_number
from retrieval.readers.wordml.numerals import numeral

USUAL_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}


@dataclass(frozen=True)
class WordNote:
    kind: str  # "footnote" or "endnote"
    content: Element
    key: str
    mark: str


class Notes:
    """`parts` holds the root of each kind's part. `file_key` keeps the keys apart from those of other chapter files."""

    def __init__(self, parts: dict[str, Element], document: Element, file_key: str) -> None:
        self.cited: list[WordNote] = []
        self.uncited: dict[tuple[str, str], Element] = {}
        for kind, root in parts.items():
            for note in root.iterchildren(W + kind):
                if note.get(f"{W}type", "normal") == "normal":  # The others are the lines above the notes.
                    self.uncited[kind, note.get(f"{W}id", "")] = note
        self._by_id: dict[tuple[str, str], WordNote] = {}
        self._file_key = file_key
        self._counts: Counter[str] = Counter()
        self._sections = list(document.iter(f"{W}sectPr"))
        self._section_index = 0

    def end_section(self) -> None:
        self._section_index += 1
        for kind in USUAL_FORMATS:
            if self._setting(kind, "numRestart") == "eachSect":
                self._counts[kind] = 0

    def cite(self, kind: str, note_id: str, own_mark: str) -> Element | None:
        """The HTML of a note's mark, or None if there is no such note. `own_mark` is one that the author typed."""
        if (kind, note_id) in self.uncited:
            key = f"note-{self._file_key}-{len(self.cited) + 1}"
            note = WordNote(kind, self.uncited.pop((kind, note_id)), key, own_mark or self._next_mark(kind))
            self._by_id[kind, note_id] = note
            self.cited.append(note)
        if (kind, note_id) not in self._by_id:
            return None
        note = self._by_id[kind, note_id]
        return note_mark(note.key, note.mark)

    def _next_mark(self, kind: str) -> str:
        number = whole_number(self._setting(kind, "numStart"), 1) + self._counts[kind]
        self._counts[kind] += 1
        return numeral(number, self._setting(kind, "numFmt") or USUAL_FORMATS[kind]) or str(number)

    def _setting(self, kind: str, name: str) -> str:
        if self._section_index >= len(self._sections):
            return ""
        return value(self._sections[self._section_index], f"w:{kind}Pr/w:{name}")
