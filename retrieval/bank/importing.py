"""Importing pictures from a folder, a zip or a table."""

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from enrich_site.sources import Source, open_source
from enrich_site.uploads import local_copy
from retrieval.bank.editing import fill_credits
from retrieval.bank.listing import TABLES, Listing, list_source, list_table
from retrieval.bank.store import NewPicture, StoreReport, collection_named, store_pictures
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import check_image_vectors, save_image_vectors
from retrieval.models.images import Collection, Entry


@dataclass
class Options:
    collection: str = ""  # by default, the name of what is imported
    author: str = ""  # for pictures that state none
    licence: str = ""
    vectors: Path | None = None
    encoding: str = ""  # of tables that are not in Unicode
    user_id: int | None = None


@dataclass
class ImportReport(StoreReport):
    table_notes: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return self.table_notes + super().notes


def import_images(
    path: Path, options: Options, progress: Progress = SILENT, tables: Sequence[Path] = ()
) -> tuple[Collection, StoreReport]:
    """A CSV brings the pictures that it lists. A folder or zip brings all, described by its CSVs and `tables`."""
    progress.start("Listing the pictures")
    with open_source(path if _is_folder_or_zip(path) else path.parent) as source:
        listing = _list_pictures(path, source, tables, options.encoding)
        pictures = listing.listed + listing.others
        if not pictures:
            raise InputError(f"{path.name}: there are no pictures in it")
        vectors = _read_vectors(options.vectors, len(listing.listed)) if options.vectors else None
        own_name = path.resolve().name if path.is_dir() else path.stem
        collection = collection_named(options.collection or own_name, user_id=options.user_id)
        report = store_pictures(collection, pictures, progress)
    if not any(report.hashes):
        if not collection.entries.exists():
            collection.delete()
        others = f" ({len(report.skipped) - 1:,} more were skipped too)" if len(report.skipped) > 1 else ""
        raise InputError(f"No picture could be imported. {report.notes[0]}{others}")
    if options.author or options.licence:
        entry_ids = [entry_id for entry_id in report.entry_ids if entry_id]
        for batch in batches(entry_ids, 5000):
            fill_credits(Entry.objects.filter(pk__in=batch), options.author, options.licence)
    if vectors is not None:
        progress.start("Storing vectors")
        save_image_vectors(find_encoder(), report.hashes[: len(listing.listed)], vectors)
    return collection, ImportReport(**vars(report), table_notes=listing.notes)


def _is_folder_or_zip(path: Path) -> bool:
    return not path.is_file() or path.suffix.lower() == ".zip"


def _list_pictures(path: Path, source: Source, tables: Sequence[Path], encoding: str) -> Listing:
    if _is_folder_or_zip(path):
        return list_source(source, {table.name: table.read_bytes() for table in tables}, encoding)
    if path.suffix.lower() in (*TABLES, ".txt"):
        return list_table(source, path, encoding)
    return Listing(others=[NewPicture(path.name, path.read_bytes)])


def import_uploads(uploads: list[str], options: Options, progress: Progress) -> tuple[Collection, StoreReport]:
    """Import stashed uploads: a zip or loose pictures, with any tables and vectors."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()), "Uploads")
        folder.mkdir()
        archive = None
        tables = []
        for name in progress.track(uploads, "Fetching the upload"):
            path = stack.enter_context(local_copy(name))
            suffix = path.suffix.lower()
            if suffix == ".zip":
                archive = path
            elif suffix == ".npy":
                options.vectors = path
            elif suffix in TABLES:
                tables.append(path)
            else:
                target = folder / path.name
                if target.exists():
                    target = target.with_stem(f"{path.stem} ({progress.done})")
                shutil.move(path, target)
        return import_images(archive or folder, options, progress, tables)


def _read_vectors(path: Path, rows: int) -> np.ndarray:
    try:
        vectors = np.lib.format.open_memmap(path, mode="r")
        if vectors.shape[:1] != (rows,):
            raise InputError(f"needs one vector for each CSV row ({rows:,}), but its shape is {vectors.shape}")
        check_image_vectors(find_encoder(), vectors)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    except ValueError as error:
        raise InputError(f"{path.name}: not an array of numbers saved by numpy.save") from error
    return vectors
