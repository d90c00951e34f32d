"""Which pictures a folder, a zip or a table holds, and what the tables say about them."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from enrich_site.errors import InputError
from enrich_site.sources import Source
from enrich_site.tables import MissingColumn, read_table
from retrieval.bank.store import NewPicture
from retrieval.models.images import Entry
from retrieval.pixels.limits import MAX_BYTES

TABLES = (".csv", ".tsv", ".xlsx")
# {another name for a column: ours}
FILE_COLUMN = dict.fromkeys(("filename", "file path", "path", "image", "image file", "picture", "photo"), "file")
ALIASES = FILE_COLUMN | {
    "captions": "caption",
    "description": "caption",
    "alt text": "alt",
    "alternative text": "alt",
    "authors": "author",
    "artist": "author",
    "creator": "author",
    "photographer": "author",
    "credit": "author",
    "credits": "author",
    "credit line": "author",
    "photo credit": "author",
    "image credit": "author",
    "attribution": "author",
    "url": "source",
    "source url": "source",
    "license": "licence",
}
# Without these two, a picture would go out uncredited, or under the author and licence typed for the rest.
LOOKALIKES = {"author": "author|credit|attribut|photograph|artist|creator|owner", "licence": "licen[cs]|rights"}


@dataclass
class Listing:
    listed: list[NewPicture] = field(default_factory=list)  # one for each row of the tables
    others: list[NewPicture] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class NameIndex:
    """Finds a path as a table names it: in full, or by an ending that only one path has."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_file_name = defaultdict(list)
        for path in paths:
            self._by_file_name[posixpath.basename(_fold(path))].append(path)

    def matches(self, name: str) -> list[str]:
        """The paths that the name could mean."""
        wanted = _fold(name)
        candidates = self._by_file_name.get(posixpath.basename(wanted), [])
        if name in candidates:
            return [name]
        folded_paths = {path: _fold(path) for path in candidates}
        same = [path for path, folded in folded_paths.items() if folded == wanted]
        if same:
            return same
        return [path for path, folded in folded_paths.items() if folded.endswith(wanted) or wanted.endswith(folded)]


def _fold(path: str) -> str:
    """One spelling for a path, with a leading slash so that endings match whole names."""
    path = posixpath.normpath(path.replace("\\", "/"))
    return "/" + unicodedata.normalize("NFC", path).casefold().lstrip("/")


def list_table(source: Source, table: Path, encoding: str) -> Listing:
    """The pictures that a table names. `source` is its folder."""
    listing = _read_rows(table.read_bytes(), table.name, encoding)
    folder = f"{table.parent.resolve()}/"
    for picture in listing.listed:
        picture.data = partial(_read_picture, source, picture.name.removeprefix(folder))
    return listing


def list_source(source: Source, given_tables: Mapping[str, bytes], encoding: str) -> Listing:
    """Every file of a folder or a zip, described by the tables in it and by those given beside it."""
    # Excel keeps a file that starts with ~$ beside a workbook that is open.
    names = [name for name in source.names if not posixpath.basename(name).startswith("~$")]
    files = [name for name in names if not name.lower().endswith(TABLES)]
    tables = {name: source.read(name) for name in names if name.lower().endswith(TABLES)}
    tables.update(given_tables)
    index = NameIndex(files if tables else [])
    listing = Listing()
    unread_tables = []
    described = set()
    for table_name, data in tables.items():
        try:
            table = _read_rows(data, table_name, encoding)
        except MissingColumn as error:
            # A folder may hold tables about other things. Any other fault would lose captions and credits.
            if table_name in given_tables:
                raise
            unread_tables.append(NewPicture(table_name, partial(_refuse, str(error))))
            continue
        for picture in table.listed:
            described.add(_attach_file(picture, table_name, source, index))
        listing.listed += table.listed
        listing.notes += table.notes
    for name in files:
        if name not in described:
            listing.others.append(NewPicture(name, partial(_read_picture, source, name)))
    listing.others += unread_tables
    return listing


def _attach_file(picture: NewPicture, table_name: str, source: Source, index: NameIndex) -> str | None:
    """Set the `data` of a table's row. Return the file that it means, if it means exactly one."""
    beside_table = source.find(posixpath.join(posixpath.dirname(table_name), picture.name))
    found = [beside_table] if beside_table else index.matches(picture.name)
    if len(found) > 1:
        picture.data = partial(_refuse, f"{table_name} could mean {found[0]} or {found[1]}")
        return None
    path = found[0] if found else None
    picture.data = partial(_read_picture, source, path or picture.name)
    return path


def _read_rows(data: bytes, name: str, encoding: str) -> Listing:
    """A picture for each row, still without its data."""
    rows = read_table(data, name, ["file"], Entry.DETAILS, ALIASES, encoding=encoding, lookalikes=LOOKALIKES)
    pictures = []
    for row in rows:
        file_name = row.pop("file") or f"line {row.line}"
        pictures.append(NewPicture(file_name, b"", **row))
    return Listing(pictures, notes=rows.notes)


def _read_picture(source: Source, name: str) -> bytes:
    if "://" in name:
        raise InputError("addresses are not fetched; download the picture and name its file")
    if posixpath.normpath(name.replace("\\", "/")).startswith(("/", "../")):
        raise InputError("outside the folder of the CSV, which is not read")
    return source.read(name, MAX_BYTES)


def _refuse(reason: str) -> bytes:
    raise InputError(reason)
