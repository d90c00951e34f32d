"""An outside system's assignment, uploaded as a table, becomes a run like any other."""

import hashlib
import math
from collections.abc import Sequence
from itertools import islice

from django.core.files import File

from assignment.models.runs import Placement, Run
from assignment.models.systems import Method
from assignment.runs.picture_names import Found, find_pictures, only_picture
from assignment.runs.store import paragraph_before, store_run
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.tables import Row, Table, read_table
from retrieval.books.queries import sections_with_text
from retrieval.models.books import Book, Section, Subsection

MAX_BYTES = 10 * 2**20
MAX_ROWS = 20_000
ALIASES = {
    "subsection id": "subsection",
    "subsection key": "subsection",
    "image name": "image",
    "picture": "image",
    "file": "image",
    "filename": "image",
    "rank": "position",
    "order": "position",
}
NUMBERS = ("position", "paragraph", "score")
# Without these, pictures would stand elsewhere, or the wrong ones would be trimmed.
LOOKALIKES = {
    "position": "rank|order|^pos",
    "paragraph": "^(after)?para(graph)?(index|number|no)?$",
    "score": "score|similarity|confidence|probab",
}


def import_run(
    book: Book, label: str, file: "File[bytes]", user: User | None = None, encoding: str = ""
) -> tuple[Run, list[str]]:
    """The run, and notes on what was not used. It covers the sections that the file names, even with no image."""
    label = " ".join(label.split())
    name = file.name or "The file"
    if label.casefold() in Method.values:
        raise InputError(f"“{label}” is the name of a built-in system. Choose another, so that results stay apart.")
    rows = _read_rows(file, name, encoding)
    sections, placements = _placements(book, rows, name)
    parameters = {"content": _content_digest(placements)}
    run = store_run(book, Method.UPLOADED, label, sections, placements, parameters, user)
    return run, rows.notes


def _placements(book: Book, rows: Table, file_name: str) -> tuple[list[Section], list[Placement]]:
    """The sections that the rows name, and their placements in the order of `position`, then of lines."""
    subsections = {}
    for section in sections_with_text(book):
        for subsection in section.subsections.all():
            subsections[subsection.key] = subsection
    rows_with_picture = [row for row in rows if _picture_name(row)]
    pictures = find_pictures({_picture_name(row) for row in rows_with_picture})

    sections = set()
    placed = set()
    placement_of_line = {}
    for row in rows:
        try:
            subsection = _subsection(row, subsections, book)
            sections.add(subsection.section)
            if not _picture_name(row):
                continue
            placement = _placement(row, subsection, pictures)
            if (subsection, placement.image_id) in placed:
                raise InputError(f"“{placement.name}” is in subsection {subsection.key} twice")
        except InputError as error:
            raise InputError(f"{file_name}, line {row.line}: {error}") from error
        placed.add((subsection, placement.image_id))
        placement_of_line[row.line] = placement

    rows_with_picture.sort(key=_position)
    return list(sections), [placement_of_line[row.line] for row in rows_with_picture]


def _picture_name(row: Row) -> str:
    return row["image"] or row["sha256"]


def _position(row: Row) -> float:
    position = row.numbers["position"]
    return math.inf if position is None else position


def _content_digest(placements: Sequence[Placement]) -> str:
    pairs = sorted((placement.subsection.key, placement.image_id) for placement in placements)
    return hashlib.sha256(repr(pairs).encode()).hexdigest()[:12]


def _read_rows(file: "File[bytes]", name: str, encoding: str) -> Table:
    if file.size > MAX_BYTES:
        raise InputError(f"{name}: larger than {MAX_BYTES // 2**20} MB")
    required = ["subsection", "image"]
    optional = [*NUMBERS, "sha256"]
    rows = read_table(
        file.read(), name, required, optional, ALIASES, encoding=encoding, numbers=NUMBERS, lookalikes=LOOKALIKES
    )
    if not 0 < len(rows) <= MAX_ROWS:
        raise InputError(f"{name}: {len(rows):,} rows, where a run takes 1 to {MAX_ROWS:,}")
    return rows


def _subsection(row: Row, subsections: dict[str, Subsection], book: Book) -> Subsection:
    if row["subsection"] not in subsections:
        examples = ", ".join(islice(subsections, 2))
        raise InputError(f"“{book}” has no subsection “{row['subsection']}”. Its ids look like {examples}.")
    return subsections[row["subsection"]]


def _placement(row: Row, subsection: Subsection, pictures: dict[str, Found]) -> Placement:
    image, image_name = _picture(row, pictures)
    length = len(subsection.paragraphs.all())
    place = row.numbers["paragraph"]
    if place is not None and place not in range(length + 1):
        raise InputError(f"subsection {subsection.key} has {length} paragraphs, so there is no {place:g}")
    return Placement(
        subsection=subsection,
        paragraph=paragraph_before(subsection, length if place is None else int(place)),
        image_id=image,
        name=image_name,
        score=row.numbers["score"],
    )


def _picture(row: Row, pictures: dict[str, Found]) -> tuple[str, str]:
    """The hash and name of the row's picture. A `sha256` chooses among the pictures of one name."""
    sha256 = row["sha256"].lower()
    name = _picture_name(row)
    found = pictures[name]
    if found and sha256:
        if sha256 not in found:
            raise InputError(f"“{name}” is not the picture in the sha256 column. Correct one, or leave it empty.")
        found = {sha256: found[sha256]}
    return only_picture(name, found)
