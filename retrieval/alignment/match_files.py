"""Reading people's matches from a table."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from enrich_site.errors import InputError
from enrich_site.tables import Row, Table, read_table
from enrich_site.tables.reading import NO, YES
from retrieval.bank.listing import NameIndex
from retrieval.models.alignment import Match
from retrieval.models.images import Entry

ALIASES = {
    "section": "article",
    "document": "article",
    "picture": "image",
    "file": "image",
    "filename": "image",
    "figure": "image",
    "match": "matched",
    "matches": "matched",
    "label": "matched",
    "is match": "matched",
    "is matched": "matched",
    "text": "sentence",
}
MATCHED_WORDS = {*YES, "match", "matched"}
UNMATCHED_WORDS = {*NO, "unmatched", "no match"}
# Without `matched` every row is a match. A verdict can have any name, so only columns that cannot be one may stay.
HARMLESS = (
    "(?:article|sentence|image|pair)?id|index|row|line|column1|unnamed0"
    "|notes?|comments?|remarks?|.*url|source|title|book|subject|chapter|page"
)
LOOKALIKES = {"matched": f"^(?!(?:{HARMLESS})$)"}


def read_rows(data: bytes, name: str, encoding: str = "") -> Table:
    required = ("article", "sentence", "image")
    optional = ("paragraph", "matched", "caption")
    return read_table(data, name, required, optional, ALIASES, encoding=encoding, lookalikes=LOOKALIKES)


def matches_of(rows: Table, name: str) -> list[Match]:
    """Unsaved matches from the rows of the file `name`, which are in reading order.

    A row without an image is a sentence that matches nothing.
    """
    pictures = _pictures(rows, name)
    has_verdicts = any(row["matched"] for row in rows)
    numbering = SentenceNumbering()
    matches: dict[tuple[int, int, str | None], Match] = {}
    for row in rows:
        where = f"{name}, line {row.line}"
        for column in ("article", "sentence"):
            if not row[column]:
                raise InputError(f"{where}: the {column} is empty.")
        image, own_caption = pictures.get(row["image"], (None, ""))
        article, paragraph, position = numbering.place_of(row)
        match = Match(
            article=article,
            paragraph=paragraph,
            position=position,
            text=" ".join(row["sentence"].split()),
            image_id=image,
            caption=row["caption"] or own_caption,
            matched=_verdict(row, has_verdicts, where),
        )
        first = matches.setdefault((paragraph, position, image), match)
        if first.matched != match.matched:
            raise InputError(f"{where}: an earlier line says the opposite of this sentence and image.")
    if not any(match.matched for match in matches.values()):
        raise InputError(f"{name}: no sentence is matched with an image.")
    return list(matches.values())


class SentenceNumbering:
    """Numbers paragraphs and sentences in the order in which they first appear, whatever their case or spacing."""

    def __init__(self) -> None:
        self.titles: dict[str, str] = {}
        self.paragraphs: dict[tuple[str, str], int] = {}
        self.positions: dict[int, dict[str, int]] = defaultdict(dict)

    def place_of(self, row: Row) -> tuple[str, int, int]:
        """The article's title as first written, the paragraph's number, and the sentence's position in it."""
        title = self.titles.setdefault(_fold(row["article"]), row["article"])
        paragraph = self.paragraphs.setdefault((title, _fold(row["paragraph"])), len(self.paragraphs))
        positions = self.positions[paragraph]
        position = positions.setdefault(_fold(row["sentence"]), len(positions))
        return title, paragraph, position


def _verdict(row: Row, has_verdicts: bool, where: str) -> bool:
    """Whether the row is a match. In a file without verdicts, every row with an image is."""
    word = row["matched"].lower()
    if not row["image"]:
        if word in MATCHED_WORDS:
            raise InputError(f"{where}: the sentence is matched, but no image is named.")
        return False
    if not has_verdicts or word in MATCHED_WORDS:
        return True
    if word in UNMATCHED_WORDS:
        return False
    raise InputError(f"{where}: “matched” must be yes or no, not “{row['matched']}”.")


def _fold(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())


def _pictures(rows: Sequence[Row], name: str) -> dict[str, tuple[str, str]]:
    """The hash and the caption behind each value of the column `image`, which is a name or a hash."""
    hashes = defaultdict(set)
    for entry_name, image in Entry.objects.values_list("name", "image").iterator():
        hashes[entry_name].add(image)
    index = NameIndex(hashes)
    known_hashes = set[str]().union(*hashes.values())

    found: dict[str, str] = {}
    for row in rows:
        cell = row["image"]
        if not cell or cell in found:
            continue
        images = set()
        if cell in known_hashes:
            images.add(cell)
        else:
            for entry_name in index.matches(cell):
                images.update(hashes[entry_name])
        if not images:
            raise InputError(f"{name}, line {row.line}: no picture is named “{cell}”. Import the pictures first.")
        if len(images) > 1:
            raise InputError(f"{name}, line {row.line}: several pictures are named “{cell}”. Give its SHA-256.")
        found[cell] = images.pop()

    entries = Entry.objects.filter(image__in=found.values()).order_by("caption")  # so that an empty one never wins
    captions = dict(entries.values_list("image", "caption"))
    return {cell: (image, captions[image]) for cell, image in found.items()}
