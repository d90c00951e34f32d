"""The folder of pictures beside a book whose format cannot hold them."""

from collections.abc import Sequence
from pathlib import Path

from django.utils.text import slugify

from assignment.book_export.edition import Illustration
from enrich_site.progress import Progress


def write_pictures(pictures: Sequence[Illustration], book: Path, progress: Progress) -> str:
    """Returns the folder's name, which needs no escaping in a link."""
    folder = book.with_name(f"{slugify(book.stem) or 'book'}-pictures")
    for picture in progress.track(pictures, "Writing pictures"):
        folder.mkdir(exist_ok=True)
        (folder / picture.file).write_bytes(picture.read())
    return folder.name
