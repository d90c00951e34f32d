"""Which way an exported book runs, and each of its parts."""

from assignment.book_export.edition import Edition
from retrieval.text.plain import one_line
from retrieval.text.words import direction

SAMPLED_BLOCKS = 50


def book_direction(edition: Edition) -> str:
    """Either "rtl" or "ltr", by most of a sample of the book's paragraphs."""
    paragraphs = [block for block in edition.blocks if block.kind == "text"] or edition.blocks
    step = max(1, len(paragraphs) // SAMPLED_BLOCKS)
    sample = [direction(one_line(block.html), edition.book.language) for block in paragraphs[::step]]
    return "rtl" if sample.count("rtl") * 2 > len(sample) else "ltr"


def part_direction(text: str, in_book: str) -> str:
    """The direction of plain text in a book that runs as `in_book` says. Text without letters follows the book."""
    return direction(text, "ar" if in_book == "rtl" else "")
