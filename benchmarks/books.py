"""What importing and exporting books costs, and how well key phrases find the terms that authors marked.

python -m benchmarks.books
"""

from benchmarks.scratch import SCRATCH
from benchmarks.tools import OPENSTAX, cpu_seconds

# isort: split
from assignment.book_export.exporting import export_book
from enrich_site.upgrade import upgrade_database
from retrieval.books.concepts import distinct
from retrieval.books.importing import import_books
from retrieval.books.keyphrases import key_phrases
from retrieval.books.outline import cut
from retrieval.books.queries import get_book
from retrieval.books.terms import marked_terms
from retrieval.readers.formats import open_books

# Physics and psychology were used to choose the key-phrase weights.
HELD_OUT = ("business-ethics", "entrepreneurship", "us-history")
SUFFIXES = (".epub", ".docx", ".html", ".md")


def real_books() -> None:
    for repository in sorted(OPENSTAX.iterdir()):
        if repository.is_dir():
            print(f"import {repository.name}: {cpu_seconds(import_books, repository):.1f} s")
    book = get_book("us-history")
    for suffix in SUFFIXES:
        path = SCRATCH / "out" / f"history{suffix}"
        written = cpu_seconds(export_book, book, path)
        read = cpu_seconds(import_books, path, suffix.removeprefix("."))
        print(f"us-history as {suffix}: export {written:.1f} s, import of that file {read:.1f} s")


def subsections_in(folder: str) -> list:
    subsections = []
    with open_books(OPENSTAX / folder) as [book]:
        for section in cut(book, book.levels):
            subsections += section.subsections
    return subsections


def key_phrase_quality() -> None:
    hits = 0
    found = 0
    marked = 0
    for folder in HELD_OUT:
        subsections = subsections_in(folder)
        texts = [subsection.text for subsection in subsections]
        terms = [distinct(marked_terms(subsection)) for subsection in subsections]
        with_terms = {index for index, own in enumerate(terms) if own}
        for index, phrases in key_phrases(texts, with_terms).items():
            # A phrase that is a term too counts once in the joined list.
            hits += len(terms[index]) + len(distinct(phrases)) - len(distinct(terms[index] + phrases))
            found += len(phrases)
            marked += len(terms[index])
    print(f"key phrases: {hits / found:.0%} of {found} are marked terms, and find {hits / marked:.0%} of {marked}")


if __name__ == "__main__":
    upgrade_database()
    real_books()
    key_phrase_quality()
