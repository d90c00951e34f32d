"""One HTML file, with its pictures in a folder beside it."""

from pathlib import Path

from django.template.loader import render_to_string
from django.utils.text import slugify

from assignment.book_export.edition import Edition, Illustration
from assignment.book_export.xhtml import credits_html, part_html
from enrich_site.progress import Progress


def write_html(edition: Edition, path: Path, progress: Progress) -> None:
    parts = list(edition.parts())
    folder = write_pictures([part for part in parts if isinstance(part, Illustration)], path, progress)
    body = [part_html(part, folder, f"part-{at}") for at, part in enumerate(parts)]
    if credited := edition.credited():
        body.append(credits_html(credited))
    context = {"book": edition.book, "body": "\n".join(body)}
    path.write_bytes(render_to_string("assignment/book_export/book.html", context).encode())


def write_pictures(pictures: list[Illustration], book: Path, progress: Progress) -> str:
    """Returns the folder's name, which needs no escaping in a link."""
    folder = book.with_name(f"{slugify(book.stem) or 'book'}-pictures")
    for picture in progress.track(pictures, "Writing pictures"):
        folder.mkdir(exist_ok=True)
        (folder / picture.file).write_bytes(picture.read())
    return folder.name
