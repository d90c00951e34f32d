"""A researcher's table of paragraph-picture pairs. It is kept, so that a draft or a copy can draw another sample."""

import hashlib
import json
from pathlib import PurePosixPath

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.text import slugify

from enrich_site.errors import InputError
from enrich_site.tables import Table, decode, read_table
from enrich_site.tables.workbooks import is_workbook
from retrieval.pixels.files import read_file

MAX_FILE_BYTES = 200 * 2**20
ALIASES = {
    "paragraph": "text",
    "paragraph text": "text",
    "image name": "image",
    "picture": "image",
    "file": "image",
    "filename": "image",
    "passage": "id",
    "paragraph id": "id",
    "article": "title",
}


def read_pairs(data: bytes, name: str) -> Table:
    return read_table(data, name, ["text", "image"], ["id", "title", "book", "subject"], ALIASES)


def keep_pairs_file(file: "File[bytes]", encoding: str = "") -> str:
    """Check that the upload is a table of pairs, store it with its notes, and return its name in storage."""
    name = file.name or "pairs"
    if file.size > MAX_FILE_BYTES:
        raise InputError(f"{name}: larger than {MAX_FILE_BYTES // 2**20} MB")
    data = file.read()
    if is_workbook(data):
        suffix = ".xlsx"
    else:
        suffix = ".csv"
        data = decode(data, name, encoding).encode()  # As UTF-8, it never needs its encoding named again.
    notes = read_pairs(data, name).notes
    stem = slugify(PurePosixPath(name).stem)[:80] or "pairs"
    path = default_storage.save(f"pairs/{hashlib.sha256(data).hexdigest()}/{stem}{suffix}", ContentFile(data))
    if notes:
        default_storage.save(_notes_path(path), ContentFile(json.dumps(notes).encode()))
    return path


def pairs_file_notes(path: str) -> list[str]:
    """What the stored file has that is not used. A campaign with no such file has an empty `path`."""
    if not path or not default_storage.exists(_notes_path(path)):
        return []
    return json.loads(read_file(_notes_path(path)))


def _notes_path(path: str) -> str:
    return f"{path}.notes"
