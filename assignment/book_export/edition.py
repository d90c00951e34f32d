"""A book with its approved pictures, ready for any format's writer."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from itertools import chain

from django.utils.text import Truncator

from assignment.book_export.location import without_location
from assignment.curation.approved import Approved, approved_pictures, held_back
from retrieval.bank.files import best_copies, export_copy
from retrieval.bank.licences import parse_licence
from retrieval.books.references import LABEL
from retrieval.books.structure import IN_FILE, Block
from retrieval.books.text import one_line, usable
from retrieval.models.books import Book
from retrieval.models.images import Image

PRINTED_CM = 12  # a picture's longer side
LOWEST_DPI = 200
CREDITS_TITLE = "Picture credits"
PLACEMENT_COLUMNS = (
    *("label", "section", "subsection", "subsection_title", "after_paragraph", "image", "file", "width", "height"),
    *("dpi", "caption", "alt", "alt_generated", "author", "licence", "source", "licence_decision", "approved_by"),
)


@dataclass
class Illustration:
    """A picture as it is printed: an approved one, or one of the book's own."""

    image: Image
    label: str
    caption: str
    alt: str
    credit: str
    licence_url: str = ""

    @property
    def file(self) -> str:
        return f"enrich-{self.image.sha256[:16]}.{self.image.extension}"

    @property
    def name(self) -> str:
        return self.label or Truncator(self.caption or self.alt).words(8).rstrip(".") or "Untitled picture"

    @property
    def full_credit(self) -> str:
        return self.credit + f" (licence: {self.licence_url})" * bool(self.licence_url)

    @property
    def dpi(self) -> int:
        return round(max(self.image.width, self.image.height) / PRINTED_CM * 2.54)

    def read(self) -> bytes:
        return export_copy(self.image)[0]


@dataclass
class Insertion(Illustration):
    after: int = 0  # index of the block that it follows
    approved: Approved = field(kw_only=True)


class Edition:
    def __init__(self, book: Book) -> None:
        self.book = book
        self.blocks = [Block(**block) for block in book.flow.blocks]
        self.removed_location = False
        self.chapter = ""  # The file that is being written, of a book that came as several.
        approved = approved_pictures(book)
        self._best = best_copies([each.entry.image for each in approved])
        word, first = self._series()
        self.insertions = [self._insertion(each, f"{word} {number}") for number, each in enumerate(approved, first)]

    def _series(self) -> tuple[str, int]:
        """The author's figure numbers stay as they are, so ours may need a series of their own."""
        labels = [block.number for block in self.blocks if block.kind == "figure" and block.number]
        if not labels and not any(LABEL.search(block.html) for block in self.blocks):
            return "Figure", 1
        taken = (re.fullmatch(r"Illustration (\d{1,6})", label) for label in labels)
        return "Illustration", max((int(found[1]) for found in taken if found), default=0) + 1

    def _insertion(self, approved: Approved, label: str) -> Insertion:
        entry = approved.entry
        caption, alt, credit = (" ".join(usable(t).split()) for t in (approved.caption, approved.alt, entry.credit))
        credit = credit or "Author and licence unknown"
        after = approved.paragraph.block if approved.paragraph else self._opening(approved)
        return Insertion(
            self._best[entry.image_id], label, caption, alt, credit, entry.terms.url, after, approved=approved
        )

    def _opening(self, approved: Approved) -> int:
        """The subsection's heading, or where it has none, its first paragraph."""
        if not (first := approved.subsection.paragraphs.first()):
            return max(at for at, block in enumerate(self.blocks) if block.key == approved.subsection.key)
        at = first.block - 1
        while at >= 0 and (self.blocks[at].kind == "figure" or not self.blocks[at].teaching):
            at -= 1
        return at if at >= 0 and self.blocks[at].kind == "heading" else first.block

    @cached_property
    def chapter_files(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (block.origin.rpartition(IN_FILE)[0] for block in self.blocks))))

    def by_origin(self) -> dict[str, list[Insertion]]:
        """Insertions under the place in the author's file that they follow."""
        grouped: dict[str, list[Insertion]] = {}
        for each in self.insertions:
            nearest = chain(range(each.after, len(self.blocks)), range(each.after, -1, -1))
            file, _, origin = next(filter(None, (self.blocks[at].origin for at in nearest))).rpartition(IN_FILE)
            if file == self.chapter:
                grouped.setdefault(origin, []).append(each)
        return grouped

    def closing_credits(self) -> list[Illustration]:
        """The pictures to credit at the end of the author's file."""
        return [*self.insertions] if self.chapter in ("", *self.chapter_files[-1:]) else []

    def cleaned(self, data: bytes) -> bytes:
        """One of the author's own files, as it may leave."""
        cleaned = without_location(data)
        self.removed_location |= cleaned != data
        return cleaned

    @cached_property
    def own(self) -> dict[int, Illustration]:
        """The book's own pictures that we hold, by block."""
        images = Image.objects.in_bulk({block.sha256 for block in self.blocks} - {""})
        edited = {(e.image_id, e.name): e.credit for e in self.book.collection.entries.filter(edited=True)}
        own = {}
        for at, block in enumerate(self.blocks):
            if block.sha256 in images:
                licence = parse_licence(block.licence)
                stated = ", ".join(filter(None, [block.author, licence.label, block.source])) * bool(block.licence)
                credit = usable(edited.get((block.sha256, block.picture), stated))
                caption = one_line(block.html)
                own[at] = Illustration(images[block.sha256], block.number, caption, block.alt, credit, licence.url)
        return own

    def parts(self) -> Iterator[Block | Illustration]:
        """Everything in reading order, for a format that is written from scratch."""
        following: dict[int, list[Insertion]] = {}
        for each in self.insertions:
            following.setdefault(each.after, []).append(each)
        opening = next((block for block in self.blocks if block.kind == "heading"), None)
        if not opening or one_line(opening.html) != self.book.title:
            yield Block("heading", escape(self.book.title, False), level=1)
        for at, block in enumerate(self.blocks):
            if at in self.own:
                yield self.own[at]
            elif block.kind == "figure" and block.html:
                yield Block("text", f"<p>{escape(block.number)} {block.html}</p>")
            elif block.kind == "heading" and block.html:
                yield replace(block, html=f"{escape(block.number)} {block.html}".strip())
            elif block.html:
                yield block
            yield from following.get(at, ())

    def credited(self) -> list[Illustration]:
        """An own picture with no label or caption is listed only if it says more than the book's licence."""
        implied = parse_licence(self.book.licence).label
        own = [each for each in self.own.values() if each.label or each.caption or each.credit != implied]
        return [*self.insertions, *(each for each in own if each.credit)]

    def placements(self) -> Iterator[list[object]]:
        for each in self.insertions:
            approved, entry, subsection = each.approved, each.approved.entry, each.approved.subsection
            yield [
                *(each.label, subsection.section.key, subsection.key, subsection.title, approved.place, entry.name),
                *(each.file, each.image.width, each.image.height, each.dpi, each.caption, each.alt),
                *("yes" if approved.alt_generated else "no", entry.author, entry.terms.label, entry.source),
                *(approved.licence_note, approved.approved_by),
            ]

    @property
    def digest(self) -> str:
        """Changes with any approved picture, or its place, words or credit."""
        return hashlib.sha256(repr(list(self.placements())).encode()).hexdigest()

    def warnings(self) -> list[str]:
        small = [
            f"{each.label} ({each.approved.entry.name}) is too small for print: {each.image.width} × "
            f"{each.image.height} pixels are {each.dpi} dpi at {PRINTED_CM} cm."
            for each in self.insertions
            if each.dpi < LOWEST_DPI
        ]
        return [*held_back(self.book), *self._repeats(), *small]

    def _repeats(self) -> Iterator[str]:
        seen = {each.image.group: each.label or "one of the book's own" for each in self.own.values()}
        for each in self.insertions:
            if first := seen.get(each.image.group):
                yield f"{each.label} ({each.approved.entry.name}) is the same picture as {first}."
            seen.setdefault(each.image.group, each.label)

    def losses(self) -> list[str]:
        """What a change of format leaves behind."""
        missing = [b for at, b in enumerate(self.blocks) if b.kind == "figure" and at not in self.own]
        notes = [f"Not kept: the picture {block.picture[:200]}, which could not be imported." for block in missing]
        notes += [note for note in self.book.report if note.startswith("Not kept")]
        if any("<sup data-note" in block.html for block in self.blocks):
            notes.append("Footnotes have become numbered notes after the text.")
        if self.book.format not in ("json", "text"):
            notes.append("Not kept: the original's styles, page layout and links within the book.")
        return notes
