"""Exporting a book: the operation behind the page, the API and the command."""

import io
import shutil
import tempfile
from pathlib import Path, PurePosixPath

from django.core.files import File

from assignment.book_export import notes, placements
from assignment.book_export.archives import write_zip
from assignment.book_export.edition import Edition
from assignment.book_export.formats import FORMATS, format_for_suffix
from assignment.book_export.formats.base import AuthorsFile, ExportFormat, InsertingFormat
from assignment.curation.approved import approved_pictures, curated_run
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from enrich_site.sources import ZipSource
from enrich_site.uploads import stash
from retrieval.models.books import Book
from retrieval.pixels.files import read_file


def export_book(book: Book, path: Path, progress: Progress = SILENT, paper: str = "") -> list[str]:
    """Write the book, and beside it its pictures and placements. Returns notes for the editor.

    The suffix picks the format, and `paper` is a key of `PAPERS` or empty for the book's usual one.
    Nothing is written to the folder until all is ready.
    """
    export_format = format_for_suffix(path.suffix)
    if export_format is None and path.suffix.lower() != ".csv":
        suffixes = ", ".join(known.suffixes[0] for known in FORMATS.values())
        raise InputError(f"{path.name}: the name must end in {suffixes}, or in .csv for the placements alone.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file to write.")
    missing = fetch_for_print(book, progress)
    progress.start("Gathering pictures")
    edition = Edition(book, paper)
    with tempfile.TemporaryDirectory() as temporary:
        draft = Path(temporary, path.name)
        remarks = _write_files(edition, export_format, draft, progress)
        _move_files(draft.parent, path.parent)
    _store_curated_run(edition, progress)
    return missing + remarks


def fetch_for_print(book: Book, progress: Progress) -> list[str]:
    """Fetch the full size of approved pictures that are still a thumbnail. Returns a note on any that stay so."""
    from retrieval.picture_sources.full_sizes import fetch_full_sizes  # imports NumPy and httpx

    missing = fetch_full_sizes([picture.entry for picture in approved_pictures(book)], progress)
    if not missing:
        return []
    return [f"{notes.NOT_ARRIVED}: {' '.join(missing)}"]


def export_for_download(
    edition: Edition, export_format: ExportFormat, progress: Progress
) -> tuple[PurePosixPath, list[str]]:
    """Put the book in storage as one file, a zip if it has several. Returns that file, and notes for the editor."""
    with tempfile.TemporaryDirectory() as temporary:
        path = Path(temporary, edition.book.slug + export_format.suffixes[0])
        remarks = _write_files(edition, export_format, path, progress)
        is_one_file = export_format.holds_pictures and path.exists()
        if not is_one_file:
            files = {name: file.read_bytes for name, file in _files_in(path.parent).items()}
            path = path.with_suffix(".zip")
            write_zip(path, files, progress)
        with path.open("rb") as file:
            stored = PurePosixPath(stash(File(file, path.name)))
    _store_curated_run(edition, progress)
    return stored, remarks


def chapters_folder(path: Path) -> Path:
    """Where a book of several files goes. Not the bare name, which the author's own folder is likely to have."""
    return path.with_name(f"{path.stem}-illustrated")


def _write_files(edition: Edition, export_format: ExportFormat | None, path: Path, progress: Progress) -> list[str]:
    """Write into an empty folder, and return notes. With no format, only the placements are written."""
    warnings = notes.warnings(edition)
    if not edition.insertions:
        warnings.append("No picture has been approved yet.")
    if export_format is None:
        placements.write_csv(edition, path)
        return warnings

    book = edition.book
    if isinstance(export_format, InsertingFormat) and export_format.name == book.format and book.original:
        _insert_into_original(edition, export_format, path, progress)
        losses = ["GPS data was taken out of the book's own pictures."] if edition.removed_location else []
    else:
        export_format.write(edition, path, progress)
        progress.start("Checking the written book")
        losses = export_format.not_arrived(edition, path) + notes.losses(edition)
    placements.write_csv(edition, path.with_name(f"{path.stem}-placements.csv"))
    return losses + warnings


def _insert_into_original(edition: Edition, export_format: InsertingFormat, path: Path, progress: Progress) -> None:
    """A book that came as several files leaves as a folder of them."""
    original = read_file(edition.book.original)
    if edition.chapter_files:
        folder = chapters_folder(path)
        chapters = ZipSource(io.BytesIO(original), path.name)
        for chapter in chapters.members:
            target = folder / chapter
            target.parent.mkdir(parents=True, exist_ok=True)
            export_format.insert(edition, AuthorsFile(chapters.read(chapter), chapter), target, progress)
    else:
        folder = path.parent
        export_format.insert(edition, AuthorsFile(original), path, progress)
    export_format.write_linked_files(edition, folder)


def _move_files(source: Path, destination: Path) -> None:
    """Replaces no picture: the author's own may be in that folder, and are better than our copies."""
    for name, file in _files_in(source).items():
        target = destination / name
        is_picture = file.suffix.lower() != ".csv" and format_for_suffix(file.suffix) is None
        if is_picture and target.exists():
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(file, target)


def _files_in(folder: Path) -> dict[str, Path]:
    """The files at any depth, by their path within the folder."""
    return {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()}


def _store_curated_run(edition: Edition, progress: Progress) -> None:
    """So that a campaign can rate exactly what was exported. It comes last, so a cancelled export leaves no run."""
    progress.commit()
    if edition.insertions:
        curated_run(edition.book)
