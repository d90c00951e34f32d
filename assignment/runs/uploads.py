"""An outside system's assignment, uploaded as a table, becomes a run like any other."""

import hashlib
import math
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import islice

from django.core.files import File
from django.db.models import Q

from assignment.models.runs import Placement, Run
from assignment.models.systems import Method
from assignment.runs.store import paragraph_before, store_run
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.tables import Row, Table, read_table
from retrieval.books.queries import sections_with_text
from retrieval.models.books import Book, Subsection
from retrieval.models.images import Entry, Image

MAX_BYTES = 10 * 2**20
MAX_ROWS = 20_000
MOST_IN_QUERY = 10_000  # SQLite limits the variables of one statement
ALIASES = {
    **dict.fromkeys(["subsection id", "subsection key"], "subsection"),
    **dict.fromkeys(["image name", "picture", "file", "filename"], "image"),
    **dict.fromkeys(["rank", "order"], "position"),
}
NUMBERS = ("position", "paragraph", "score")
# Without these, pictures would stand elsewhere, or the wrong ones would be trimmed.
LOOKALIKES = {
    "position": "rank|order|^pos",
    "paragraph": "^(after)?para(graph)?(index|number|no)?$",
    "score": "score|similarity|confidence|probab",
}
Found = dict[str, tuple[str, bool]]  # hash: name, blocked


def import_run(
    book: Book, label: str, file: "File[bytes]", user: User | None = None, encoding: str = ""
) -> tuple[Run, list[str]]:
    """The run, and notes on what was not used. It covers the sections that the file names, even with no image."""
    label = " ".join(label.split())
    name = file.name or "The file"
    if label.casefold() in Method.values:
        raise InputError(f"“{label}” is the name of a built-in system. Choose another, so that results stay apart.")
    rows = _read_rows(file, name, encoding)
    subsections = {sub.key: sub for section in sections_with_text(book) for sub in section.subsections.all()}
    pictures = find_pictures({row["image"] or row["sha256"] for row in rows} - {""})
    sections = set()
    placed = {}
    for row in rows:
        try:
            subsection = _subsection(row, subsections, book)
            sections.add(subsection.section)
            if not row["image"] and not row["sha256"]:
                continue
            placement = _placement(row, subsection, pictures)
            if (subsection, placement.image_id) in placed:
                raise InputError(f"“{placement.name}” is in subsection {subsection.key} twice")
            position = row.numbers["position"]
            placed[subsection, placement.image_id] = (math.inf if position is None else position, row.line, placement)
        except InputError as error:
            raise InputError(f"{name}, line {row.line}: {error}") from error
    placements = [placement for *_, placement in sorted(placed.values())]
    content = hashlib.sha256(repr(sorted((p.subsection.key, p.image_id) for p in placements)).encode())
    parameters = {"content": content.hexdigest()[:12]}
    run = store_run(book, Method.UPLOADED, label, list(sections), placements, parameters, user)
    return run, rows.notes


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
    name = row["image"] or row["sha256"]
    found = pictures[name]
    if found and sha256:
        if sha256 not in found:
            raise InputError(f"“{name}” is not the picture in the sha256 column. Correct one, or leave it empty.")
        found = {sha256: found[sha256]}
    return only_picture(name, found)


def only_picture(name: str, found: Found) -> tuple[str, str]:
    if not found:
        raise InputError(f"no picture was imported as “{name}”. Import the pictures first.")
    if len(found) > 1:
        raise InputError(f"{len(found)} different pictures are named “{name}”. Give its folder, or its SHA-256.")
    [(image, (image_name, blocked))] = found.items()
    if blocked:
        raise InputError(f"“{name}” is blocked")
    return image, image_name


def find_pictures(names: Collection[str]) -> dict[str, Found]:
    """By name or hash; failing that, by a name that differs only in letter case or leading folders."""
    entries = Entry.objects.values_list("name", "image_id")
    blocked = set(Image.objects.filter(blocked=True).values_list("pk", flat=True))
    found: dict[str, Found] = {name: {} for name in names}
    likely = entries if len(names) > MOST_IN_QUERY else entries.filter(Q(name__in=names) | Q(image__in=names))
    for name, image in likely.iterator(10_000):
        for key in found.keys() & {name, image}:
            found[key][image] = (name, image in blocked)
    missing = defaultdict(list)
    for name in names:
        if not found[name]:
            missing[_parts(name)[-1]].append(name)
    for name, image in entries.iterator(10_000) if missing else ():
        parts = _parts(name)
        for wanted in missing.get(parts[-1], ()):
            if all(a == b for a, b in zip(reversed(parts), reversed(_parts(wanted)), strict=False)):
                found[wanted][image] = (name, image in blocked)
    return found


def _parts(name: str) -> Sequence[str]:
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/").removeprefix("./").split("/")
