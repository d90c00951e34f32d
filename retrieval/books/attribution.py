"""Whose a stored book is, and which language its credits are in."""

from urllib.parse import quote

from retrieval.books.credit_lines import Attribution
from retrieval.licences import parse_licence
from retrieval.models.books import Book
from retrieval.readers.structure import Block
from retrieval.text.plain import one_line
from retrieval.text.words import BookWords, words_for

WIKIPEDIA_LICENCE = "CC BY-SA 4.0"
SAMPLED_BLOCKS = 40


def attribution_of(book: Book, blocks: list[Block]) -> Attribution:
    """What the book states, completed by what its format implies."""
    author = book.authors
    licence = book.licence
    source = book.source_url
    if book.format == "wikipedia":
        article = one_line(blocks[0].html).replace(" ", "_")  # The book's own title may have been changed.
        source = source or f"https://{book.language}.wikipedia.org/wiki/{quote(article, safe='():,/')}"
        if parse_licence(licence).label == "CC BY-SA":
            licence = WIKIPEDIA_LICENCE
    elif book.format == "cnxml":
        author = author or "OpenStax"
        source = source or "https://openstax.org"
    return Attribution(author, licence, source, book.title)


def words_of(book: Book, blocks: list[Block]) -> BookWords:
    """The words for labels and credits. The text has a say, since many files state no language or a wrong one."""
    paragraphs = [block for block in blocks if block.kind == "text" and block.teaching]
    sample = " ".join(one_line(block.html) for block in paragraphs[:SAMPLED_BLOCKS])
    return words_for(book.language, sample)
