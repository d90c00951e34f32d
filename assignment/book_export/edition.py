"""A book with its approved pictures, ready for any format's writer."""

import hashlib
import re
from dataclasses import dataclass, field
from functools import cached_property

from assignment.book_export.credits import Credit, book_credits, printable
from assignment.book_export.location import without_location
from assignment.book_export.paper import usual_paper
from assignment.book_export.picture_files import printed_file
from assignment.curation.approved import ApprovedPicture, approved_pictures
from assignment.layout.layouts import Layout, layouts_of, own_layout
from assignment.models.layout import Size
from retrieval.attribution import picture_title
from retrieval.books.attribution import attribution_of, words_of
from retrieval.books.credit_lines import listed_name, picture_line, short_credit
from retrieval.licences import parse_licence
from retrieval.models.books import Book
from retrieval.models.images import Entry, Image
from retrieval.readers.structure import IN_FILE, Block
from retrieval.text.plain import one_line
from retrieval.text.references import LABEL

LONGEST_NARROW_CAPTION = 350  # characters, with the credit. A longer one would be a tall strip beside the text.
NARROWEST_FRAME = 0.32  # of the text's width; a caption needs this much, however slim its picture is


@dataclass
class Illustration:
    """A picture as it is printed: an approved one, or one of the book's own."""

    layout: Layout
    label: str
    caption: str
    alt: str
    credit: str
    licence_url: str = ""
    title: str = ""
    caption_html: str = ""  # of one of the book's own, with its formulas and emphasis

    @property
    def image(self) -> Image:
        return self.layout.image

    @property
    def file(self) -> str:
        return f"enrich-{self.image.sha256[:16]}{self._variant()}.{self.image.extension}"

    def read(self, most_dpi: int | None = None) -> bytes:
        return printed_file(self.layout, most_dpi)

    def _variant(self) -> str:
        return ""


@dataclass
class Insertion(Illustration):
    """An approved picture, which the export adds to the book."""

    approved: ApprovedPicture = field(kw_only=True)
    credit_line: str = field(kw_only=True)  # as it stands under the caption
    is_wrapped: bool = False  # `sequence` has put it before the paragraphs that flow around it.

    @property
    def may_be_wrapped(self) -> bool:
        return self.layout.size == Size.SMALL and len(self.caption + self.credit_line) <= LONGEST_NARROW_CAPTION

    @property
    def frame_share(self) -> float:
        """How much of the text's width it takes with its caption, when it is wrapped."""
        return max(self.layout.share, NARROWEST_FRAME)

    def _variant(self) -> str:
        """An import tells by "-small" that the picture belongs to the paragraph that it stands before."""
        crop = hashlib.sha256(repr(list(self.layout.crop)).encode()).hexdigest()[:8]
        return (f"-crop-{crop}" if self.layout.is_cropped else "") + ("-small" if self.may_be_wrapped else "")


class Edition:
    """A book's `blocks`, its `own` pictures, and the `insertions` that an editor has approved."""

    def __init__(self, book: Book, paper: str = "") -> None:
        self.book = book
        self._chosen_paper = paper
        self.blocks = [Block(**block) for block in book.full_text.blocks]
        self.removed_location = False
        self.attribution = attribution_of(book, self.blocks)
        self.words = words_of(book, self.blocks)
        self.credits_title = self.words.picture_credits
        approved = approved_pictures(book)
        word, first_number = self._numbering()
        self.insertions: list[Insertion] = []
        for picture, layout in zip(approved, layouts_of(approved), strict=True):
            number = first_number + len(self.insertions)
            self.insertions.append(self._insertion(picture, layout, f"{word} {number}"))

    @cached_property
    def paper(self) -> str:
        """A key of `PAPERS`."""
        return self._chosen_paper or usual_paper(self.book)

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
                layout=own_layout(images[block.sha256]),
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
        """An own picture with no label or caption is listed only if it says more than the book's licence.

        A licence's address is given with the first picture that has it.
        """
        implied = parse_licence(self.book.licence).label
        pictures: list[Illustration] = list(self.insertions)
        for picture in own:
            if picture.credit and (picture.label or picture.caption or picture.credit != implied):
                pictures.append(picture)
        credits = book_credits(self.attribution, bool(self.insertions), self.words)
        given_addresses = set()
        for picture in pictures:
            name = listed_name(picture.label, picture.caption or picture.alt, self.words)
            address = "" if picture.licence_url in given_addresses else picture.licence_url
            given_addresses.add(address)
            credits.append(Credit(name, picture_line(picture.credit, picture.title, address, self.words)))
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

    def _insertion(self, approved: ApprovedPicture, layout: Layout, label: str) -> Insertion:
        entry = approved.entry
        credit = printable(entry.credit) or self.words.unknown_credit
        shortened = printable(short_credit(entry)) or credit
        change = f", {self.words.cropped}" if layout.is_cropped else ""
        return Insertion(
            layout=layout,
            label=label,
            caption=printable(approved.caption),
            alt=printable(approved.alt),
            credit=credit + change,
            credit_line=f"{self.words.credit}: {shortened}{change}",
            licence_url=entry.terms.url,
            title=printable(picture_title(entry.name, entry.source)),
            approved=approved,
        )
