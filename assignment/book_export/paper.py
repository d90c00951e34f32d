"""The paper of a PDF, or of a new Word file."""

import re
from typing import NamedTuple

from retrieval.models.books import Book
from retrieval.pixels.files import read_file
from retrieval.readers.structure import IN_FILE


class Paper(NamedTuple):
    label: str
    typst_name: str
    width_mm: float
    height_mm: float


PAPERS = {
    "a4": Paper("A4", "a4", 210, 297),
    "letter": Paper("Letter", "us-letter", 215.9, 279.4),
}
_LETTER_COUNTRY = re.compile(r"(?i)[a-z]{2,3}[-_](?:US|CA|MX|PH|CL|CO|CR|GT|PA|PR|SV|VE)\b")
_LETTER_TWIPS = {"12240", "15840"}
_A4_TWIPS = range(11890, 11920)  # Programs round its width differently.


def usual_paper(book: Book) -> str:
    """A key of `PAPERS`: that of the author's Word file, or else of the country in the book's language, or else A4."""
    if book.format == "word" and book.original:
        sides = _page_sides(book)
        if sides == _LETTER_TWIPS:
            return "letter"
        if any(side.isdecimal() and int(side) in _A4_TWIPS for side in sides):
            return "a4"
    return "letter" if _LETTER_COUNTRY.match(book.language) else "a4"


def _page_sides(book: Book) -> set[str]:
    """Of the last page, as the file states them. Empty for a book of several files."""
    from retrieval.readers.wordml.package import WordPackage  # imports lxml

    if any(IN_FILE in block.get("origin", "") for block in book.full_text.blocks):
        return set()
    package = WordPackage(read_file(book.original), book.slug)
    return set(package.root.xpath("(//*[local-name()='pgSz'])[last()]/@*[local-name()='w' or local-name()='h']"))
