"""Exporting a book: the operation behind the page, the API and the command."""

import io
import shutil
import tempfile
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files import File
from django.urls import reverse
from django.utils.module_loading import import_string

from assignment.book_export.archives import write_zip
from assignment.book_export.edition import PLACEMENT_COLUMNS, Edition
from assignment.book_export.formats import FORMATS
from assignment.book_export.markdown import write_own_pictures
from assignment.curation.approved import curated_run
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from enrich_site.sources import ZipSource
from enrich_site.tables import csv_lines
from enrich_site.uploads import stash
from retrieval.bank.files import read_file
from retrieval.books.queries import get_book
from retrieval.models.books import Book
from retrieval.readers.suffixes import FORMATS as READABLE


def export_book(book: Book, path: Path, progress: Progress = SILENT) -> list[str]:
    """Write the book, and beside it its pictures and placements. Returns warnings.

    The extension picks the format. Nothing is written to the folder until all is ready.
    """
    edition, notes = _write(book, path, progress)
    _store_curated_run(edition, progress)
    return notes


def _store_curated_run(edition: Edition, progress: Progress) -> None:
    """So that a campaign can rate exactly what was exported. It comes last, so a cancelled export leaves no run."""
    progress.commit()
    if edition.insertions:
        curated_run(edition.book)


def _write(book: Book, path: Path, progress: Progress) -> tuple[Edition, list[str]]:
    kind = READABLE.get(path.suffix.lower(), "")
    if kind not in FORMATS and path.suffix.lower() != ".csv":
        suffixes = ", ".join(each.suffix for each in FORMATS.values())
        raise InputError(f"{path.name}: the name must end in {suffixes}, or in .csv for the placements alone.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file to write.")
    progress.start("Gathering pictures")
    edition = Edition(book)
    notes = edition.warnings() if edition.insertions else [*edition.warnings(), "No picture has been approved yet."]
    with tempfile.TemporaryDirectory() as temporary:
        draft = Path(temporary, path.name)
        if kind == book.format and book.original:
            _insert(edition, draft, progress)
            notes[:0] = ["GPS data was taken out of the book's own pictures."] * edition.removed_location
        elif kind:
            import_string(f"{__package__}.{FORMATS[kind].write}")(edition, draft, progress)
            notes[:0] = edition.losses()
        placements = draft.with_name(f"{draft.stem}-placements.csv") if kind else draft
        placements.write_bytes("".join(csv_lines(PLACEMENT_COLUMNS, edition.placements())).encode("utf-8-sig"))
        for name, file in _files(draft.parent).items():
            # The author's own pictures may be in that folder, and are better than our copies.
            if file == placements or file.suffix.lower() in READABLE or not (path.parent / name).exists():
                (path.parent / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(file, path.parent / name)
    return edition, notes


def chapters_folder(path: Path) -> Path:
    """Not the bare name, which the author's own folder is likely to have."""
    return path.with_name(f"{path.stem}-illustrated")


def _insert(edition: Edition, path: Path, progress: Progress) -> None:
    """A book that came as several files leaves as a folder of them."""
    insert = import_string(f"{__package__}.{FORMATS[edition.book.format].insert}")
    original = read_file(edition.book.original)
    folder = chapters_folder(path) if edition.chapter_files else path.parent
    if edition.chapter_files:
        chapters = ZipSource(io.BytesIO(original), path.name)
        for edition.chapter in chapters.members:
            (folder / edition.chapter).parent.mkdir(parents=True, exist_ok=True)
            insert(edition, chapters.read(edition.chapter), folder / edition.chapter, progress)
    else:
        insert(edition, original, path, progress)
    if edition.book.format == "markdown":
        write_own_pictures(edition, folder)


def export_job(progress: Progress, slug: str, kind: str) -> dict[str, Any]:
    """A format whose pictures are separate files comes as a zip."""
    book = get_book(slug)
    digest = Edition(book).digest  # Taken first, so that a change meanwhile makes the file out of date.
    with tempfile.TemporaryDirectory() as temporary:
        path = Path(temporary, slug + FORMATS[kind].suffix)
        edition, notes = _write(book, path, progress)
        if kind in ("html", "markdown") or not path.exists():
            files = {name: file.read_bytes for name, file in _files(path.parent).items()}
            write_zip(path := path.with_suffix(".zip"), files, progress)
        with path.open("rb") as file:
            stored = PurePosixPath(stash(File(file, path.name)))
    _store_curated_run(edition, progress)
    return {
        "message": f"Exported “{book.title}” as {FORMATS[kind].label}.",
        "url": reverse("export:book", args=[slug]),
        "name": stored.name,
        "download": reverse("export:download", args=[stored.parent.name, stored.name]),
        "notes": notes,
        "digest": digest,
    }


def _files(folder: Path) -> dict[str, Path]:
    return {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()}
