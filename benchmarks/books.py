"""What importing and exporting books costs, and how well key phrases find the terms that authors marked.

python -m benchmarks.books
"""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.bank import DATA, cpu_seconds
from benchmarks.scratch import start_django

# Physics and psychology were used to choose the key-phrase weights.
HELD_OUT = ("business-ethics", "entrepreneurship", "us-history")
SUFFIXES = (".epub", ".docx", ".html", ".md")


def real_books(folder: Path) -> None:
    from assignment.book_export.exporting import export_book
    from retrieval.books.importing import import_books
    from retrieval.books.queries import get_book

    for repository in sorted(path for path in DATA.iterdir() if path.is_dir()):
        print(f"import {repository.name}: {cpu_seconds(partial(import_books, repository)):.1f} s")
    book = get_book("us-history")
    for path in (folder / f"history{suffix}" for suffix in SUFFIXES):
        written = cpu_seconds(partial(export_book, book, path))
        read = cpu_seconds(partial(import_books, path, path.suffix[1:]))
        print(f"us-history as {path.suffix}: export {written:.1f} s, import of that file {read:.1f} s")


def key_phrase_quality() -> None:
    from retrieval.books.concepts import distinct
    from retrieval.books.keyphrases import key_phrases
    from retrieval.books.outline import cut
    from retrieval.books.terms import marked_terms
    from retrieval.readers.formats import open_books

    hits = found = marked = 0
    for name in HELD_OUT:
        with open_books(DATA / name) as [book]:
            subsections = [each for section in cut(book, book.levels) for each in section.subsections]
        terms = [distinct(marked_terms(each)) for each in subsections]
        wanted = {index for index, each in enumerate(terms) if each}
        for index, phrases in key_phrases([each.text for each in subsections], wanted).items():
            hits += len(terms[index]) + len(distinct(phrases)) - len(distinct(terms[index] + phrases))
            found, marked = found + len(phrases), marked + len(terms[index])
    print(f"key phrases: {hits / found:.0%} of {found} are marked terms, and find {hits / marked:.0%} of {marked}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        start_django(folder)
        from enrich_site.upgrade import upgrade_database

        upgrade_database()
        real_books(Path(folder, "out"))
        key_phrase_quality()
