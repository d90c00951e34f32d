"""What importing and exporting books costs.

python -m benchmarks.books
"""

from benchmarks.scratch import SCRATCH
from benchmarks.tools import OPENSTAX, cpu_seconds

# isort: split
from assignment.book_export.exporting import export_book
from enrich_site.upgrade import upgrade_database
from retrieval.books.importing import import_books
from retrieval.books.queries import get_book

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


if __name__ == "__main__":
    upgrade_database()
    real_books()
