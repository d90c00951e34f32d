"""Importing pictures from a folder, a zip or a table."""

import posixpath
import shutil
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from enrich_site.sources import Source, open_source
from enrich_site.tables import MissingColumn, read_table
from enrich_site.uploads import local_copy
from retrieval.bank.editing import fill_credits
from retrieval.bank.store import NewPicture, StoreReport, collection_named, store_pictures
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import check_image_vectors, save_image_vectors
from retrieval.models.images import Collection, Entry
from retrieval.pixels.decoding import MAX_BYTES

TABLES = (".csv", ".tsv", ".xlsx")
FILE_COLUMN = dict.fromkeys(("filename", "file path", "path", "image", "image file", "picture", "photo"), "file")
ALIASES = FILE_COLUMN | {
    **dict.fromkeys(("captions", "description"), "caption"),
    **dict.fromkeys(("alt text", "alternative text"), "alt"),
    **dict.fromkeys(("authors", "artist", "creator", "photographer"), "author"),
    **dict.fromkeys(("credit", "credits", "credit line", "photo credit", "image credit", "attribution"), "author"),
    **dict.fromkeys(("url", "source url"), "source"),
    "license": "licence",
}
# Without these two, a picture would go out uncredited, or under the author and licence typed for the rest.
LOOKALIKES = {"author": "author|credit|attribut|photograph|artist|creator|owner", "licence": "licen[cs]|rights"}


@dataclass
class Options:
    collection: str = ""  # by default, the name of what is imported
    author: str = ""  # for pictures that state none
    licence: str = ""
    vectors: Path | None = None
    encoding: str = ""  # of tables that are not in Unicode
    user_id: int | None = None


@dataclass
class Listing:
    listed: list[NewPicture] = field(default_factory=list)  # one for each row of the tables
    others: list[NewPicture] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class ImportReport(StoreReport):
    table_notes: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return self.table_notes + super().notes


class NameIndex:
    """Finds a path as a table names it: in full, or by an ending that only one path has."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_file_name = defaultdict(list)
        for path in paths:
            self._by_file_name[self._fold(path).rpartition("/")[2]].append(path)

    def matches(self, name: str) -> list[str]:
        wanted = self._fold(name)
        paths = {path: self._fold(path) for path in self._by_file_name.get(wanted.rpartition("/")[2], ())}
        if name in paths:
            return [name]
        same = [path for path, folded in paths.items() if folded == wanted]
        return same or [path for path, folded in paths.items() if folded.endswith(wanted) or wanted.endswith(folded)]

    @staticmethod
    def _fold(path: str) -> str:
        return "/" + unicodedata.normalize("NFC", posixpath.normpath(path.replace("\\", "/"))).casefold().lstrip("/")


def import_images(
    path: Path, options: Options, progress: Progress = SILENT, tables: Sequence[Path] = ()
) -> tuple[Collection, StoreReport]:
    """A CSV brings the pictures that it lists. A folder or zip brings all, described by its CSVs and `tables`."""
    progress.start("Listing the pictures")
    whole = not path.is_file() or path.suffix.lower() == ".zip"
    with open_source(path if whole else path.parent) as source:
        if whole:
            listing = _all_pictures(source, {table.name: table.read_bytes() for table in tables}, options.encoding)
        elif path.suffix.lower() in (*TABLES, ".txt"):
            listing = _listed_pictures(source, path, options.encoding)
        else:
            listing = Listing(others=[NewPicture(path.name, path.read_bytes)])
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
        for ids in batches(filter(None, report.entry_ids), 5000):
            fill_credits(Entry.objects.filter(pk__in=ids), options.author, options.licence)
    if vectors is not None:
        progress.start("Storing vectors")
        save_image_vectors(find_encoder(), report.hashes[: len(listing.listed)], vectors)
    return collection, ImportReport(**vars(report), table_notes=listing.notes)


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


def _listed_pictures(source: Source, table: Path, encoding: str) -> Listing:
    listing = _table_pictures(table.read_bytes(), table.name, encoding)
    folder = f"{table.parent.resolve()}/"
    for picture in listing.listed:
        picture.data = partial(_read, source, picture.name.removeprefix(folder))
    return listing


def _all_pictures(source: Source, tables: Mapping[str, bytes], encoding: str) -> Listing:
    """Every file of the source, described by the tables in it and by `tables`."""
    # Excel keeps a file that starts with ~$ beside a workbook that is open.
    names = [name for name in source.names if not posixpath.basename(name).startswith("~$")]
    files = [name for name in names if not name.lower().endswith(TABLES)]
    inside = {name: source.read(name) for name in names if name.lower().endswith(TABLES)}
    index = NameIndex(files if inside or tables else ())
    listing = Listing()
    unread = []
    described = set()
    for name, data in {**inside, **tables}.items():
        try:
            table = _table_pictures(data, name, encoding)
        except MissingColumn as error:
            # A folder may hold tables about other things. Any other fault would lose captions and credits.
            if name in tables:
                raise
            unread.append(NewPicture(name, partial(_refuse, str(error))))
            continue
        for picture in table.listed:
            beside = source.find(posixpath.join(posixpath.dirname(name), picture.name))
            found = [beside] if beside else index.matches(picture.name)
            if len(found) > 1:
                picture.data = partial(_refuse, f"{name} could mean {found[0]} or {found[1]}")
            else:
                picture.data = partial(_read, source, found[0] if found else picture.name)
                described.update(found)
        listing.listed += table.listed
        listing.notes += table.notes
    others = [NewPicture(name, partial(_read, source, name)) for name in files if name not in described]
    listing.others = others + unread
    return listing


def _table_pictures(data: bytes, name: str, encoding: str) -> Listing:
    rows = read_table(data, name, ["file"], Entry.DETAILS, ALIASES, encoding=encoding, lookalikes=LOOKALIKES)
    pictures = [NewPicture(row.pop("file") or f"line {row.line}", b"", **row) for row in rows]
    return Listing(pictures, notes=rows.notes)


def _read(source: Source, name: str) -> bytes:
    if "://" in name:
        raise InputError("addresses are not fetched; download the picture and name its file")
    if posixpath.normpath(name.replace("\\", "/")).startswith(("/", "../")):
        raise InputError("outside the folder of the CSV, which is not read")
    return source.read(name, MAX_BYTES)


def _refuse(reason: str) -> bytes:
    raise InputError(reason)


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
