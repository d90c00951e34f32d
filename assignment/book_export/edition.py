"""A book with its approved pictures, ready for any format's writer."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from assignment.book_export.credits import Credit, book_credits, printable
from assignment.book_export.location import without_location
from assignment.curation.approved import ApprovedPicture, approved_pictures
from retrieval.attribution import picture_title
from retrieval.bank.files import best_copies, export_copy
from retrieval.books.attribution import attribution_of, words_of
from retrieval.books.credit_lines import listed_name, picture_line
from retrieval.licences import parse_licence
from retrieval.models.books import Book
from retrieval.models.images import Entry, Image
from retrieval.readers.structure import IN_FILE, Block
from retrieval.text.plain import one_line
from retrieval.text.references import LABEL

PRINTED_CM = 12  # a picture's longer side
CM_IN_INCH = 2.54


@dataclass
class Illustration:
    """A picture as it is printed: an approved one, or one of the book's own."""

    image: Image
    label: str
    caption: str
    alt: str
    credit: str
    licence_url: str = ""
    title: str = ""
    caption_html: str = ""  # of one of the book's own, with its formulas and emphasis

    @property
    def file(self) -> str:
        return f"enrich-{self.image.sha256[:16]}.{self.image.extension}"

    @property
    def dpi(self) -> int:
        return round(max(self.image.width, self.image.height) / PRINTED_CM * CM_IN_INCH)

    def read(self) -> bytes:
        return export_copy(self.image)[0]


@dataclass
class Insertion(Illustration):
    """An approved picture, which the export adds to the book."""

    approved: ApprovedPicture = field(kw_only=True)
    credit_line: str = field(kw_only=True)  # as it stands under the caption


class Edition:
    """A book's `blocks`, its `own` pictures, and the `insertions` that an editor has approved."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self.blocks = [Block(**block) for block in book.full_text.blocks]
        self.removed_location = False
        self.attribution = attribution_of(book, self.blocks)
        self.words = words_of(book, self.blocks)
        self.credits_title = self.words.picture_credits
        approved = approved_pictures(book)
        best = best_copies([picture.entry for picture in approved])
        word, first_number = self._numbering()
        self.insertions = [
            self._insertion(picture, best[picture.entry.pk], f"{word} {number}")
            for number, picture in enumerate(approved, first_number)
        ]

    @cached_property
    def own(self) -> dict[int, Illustration]:
        """The book's own pictures that we hold, by the index of their block."""
        images = Image.objects.in_bulk({block.sha256 for block in self.blocks if block.sha256})
        edited_entries = self.book.collection.entries.filter(edited=True)
        edited = {(entry.image_id, entry.name): entry for entry in edited_entries}
        own = {}
        for at, block in enumerate(self.blocks):
            if block.sha256 not in images:
                continue
            stated = Entry(author=block.author, licence=block.licence, source=block.source)
            entry = edited.get((block.sha256, block.picture), stated)
            own[at] = Illustration(
                image=images[block.sha256],
                label=block.number,
                caption=one_line(block.html),
                caption_html=block.html,
                alt=block.alt,
                credit=printable(entry.credit) if entry.licence or entry.edited else "",
                licence_url=entry.terms.url,
                title=printable(picture_title("", entry.source)),
            )
        return own

    def credited(self) -> list[Credit]:
        """The list of credits for a book that is written from scratch."""
        return self._credits(list(self.own.values()))

    @cached_property
    def chapter_files(self) -> list[str]:
        """The author's files in order, if the book came as several."""
        names = [block.origin.rpartition(IN_FILE)[0] for block in self.blocks]
        return [name for name in dict.fromkeys(names) if name]

    def closing_credits(self, chapter: str) -> list[Credit]:
        """The list of credits at the end of one of the author's files: all of it in the last.

        Of the book's own pictures it has those that an earlier list of ours had. The author credits the others.
        """
        if chapter and [chapter] != self.chapter_files[-1:]:
            return []
        return self._credits([picture for at, picture in self.own.items() if self.blocks[at].licence])

    def cleaned(self, data: bytes) -> bytes:
        """One of the author's own files, without the places where its photos were taken."""
        cleaned = without_location(data)
        if cleaned != data:
            self.removed_location = True
        return cleaned

    def _credits(self, own: list[Illustration]) -> list[Credit]:
        """An own picture with no label or caption is listed only if it says more than the book's licence."""
        implied = parse_licence(self.book.licence).label
        pictures: list[Illustration] = list(self.insertions)
        for picture in own:
            if picture.credit and (picture.label or picture.caption or picture.credit != implied):
                pictures.append(picture)
        credits = book_credits(self.attribution, bool(self.insertions), self.words)
        for picture in pictures:
            name = listed_name(picture.label, picture.caption or picture.alt, self.words)
            credits.append(Credit(name, picture_line(picture.credit, picture.title, picture.licence_url, self.words)))
        return credits

    def _numbering(self) -> tuple[str, int]:
        """The word and first number of our labels. The author's stay, so ours may need a series of their own."""
        labels = [block.number for block in self.blocks if block.kind == "figure" and block.number]
        if not labels and not any(LABEL.search(block.html) for block in self.blocks):
            return self.words.figure, 1
        highest = 0
        for label in labels:
            in_our_series = re.fullmatch(rf"{re.escape(self.words.illustration)} (\d{{1,6}})", label)
            if in_our_series:
                highest = max(highest, int(in_our_series[1]))
        return self.words.illustration, highest + 1

    def _insertion(self, approved: ApprovedPicture, image: Image, label: str) -> Insertion:
        entry = approved.entry
        credit = printable(entry.credit) or self.words.unknown_credit
        return Insertion(
            image=image,
            label=label,
            caption=printable(approved.caption),
            alt=printable(approved.alt),
            credit=credit,
            credit_line=f"{self.words.credit}: {credit}",
            licence_url=entry.terms.url,
            title=printable(picture_title(entry.name, entry.source)),
            approved=approved,
        )
