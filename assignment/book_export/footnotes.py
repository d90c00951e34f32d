"""Which of a book's notes are footnotes: those that its text has a mark for."""

import re
from collections.abc import Iterable
from html import escape

from assignment.book_export.edition import Illustration
from retrieval.readers.structure import Block

MARK = re.compile(r'<sup><a role="doc-noteref" href="#(?P<key>[^"]*)">(?P<number>.*?)</a></sup>')


def marks_in(part: Block | Illustration) -> list[str]:
    """The keys of the notes that a part points to, in order."""
    html = part.caption_html if isinstance(part, Illustration) else part.html
    return [mark["key"] for mark in MARK.finditer(html)]


def is_note(part: Block | Illustration) -> bool:
    return isinstance(part, Block) and part.kind == "note"


def footnotes_of(parts: Iterable[Block | Illustration]) -> dict[str, Block]:
    """By key, the notes that are marked outside other notes. The rest are printed where they stand."""
    notes = {}
    marked = set()
    for part in parts:
        if isinstance(part, Block) and is_note(part):
            notes[part.key] = part
        else:
            marked.update(marks_in(part))
    return {key: note for key, note in notes.items() if key in marked}


def opened_with(html: str, opening: str) -> str:
    """A note's HTML with `opening` at the start of its first paragraph."""
    first_tag = re.match(r"<p\b[^>]*>", html)
    if not first_tag:
        return f"<p>{opening}</p>{html}"
    return f"{first_tag[0]}{opening} {html[first_tag.end() :]}"


def as_text(note: Block) -> Block:
    """A note that has no mark, as a paragraph with its number."""
    return Block("text", opened_with(note.html, f"<sup>{escape(note.number)}</sup>"))
