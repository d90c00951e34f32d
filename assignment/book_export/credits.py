"""The list of credits at the end of an exported book."""

from dataclasses import dataclass

from retrieval.books.credit_lines import Attribution, book_line
from retrieval.licences import parse_licence
from retrieval.text.plain import usable
from retrieval.text.words import BookWords


@dataclass(frozen=True)
class Credit:
    """One line of the list, for the book itself or for a picture."""

    name: str
    full_credit: str


def book_credits(book: Attribution, pictures_added: bool, words: BookWords) -> list[Credit]:
    """The line for the book itself if it has an open licence, and otherwise none."""
    licence = parse_licence(book.licence)
    if not (licence.asks_for_credit or licence.code == "cc0"):
        return []
    return [Credit(printable(book.title), printable(book_line(book, pictures_added, words)))]


def licence_warnings(book: Attribution) -> list[str]:
    """On what the book's own licence asks for, and an export cannot give."""
    licence = parse_licence(book.licence)
    if not licence.asks_for_credit:
        return []
    warnings = []
    if licence.code.endswith("-nd"):
        warnings.append(f"The book's licence, {licence.label}, allows no changed copies. Ask before you share one.")
    if not book.author:
        warnings.append(f"The book's licence, {licence.label}, asks for credit, but no author is recorded.")
    return warnings


def printable(text: str) -> str:
    return " ".join(usable(text).split())
