"""Storing people's matches, from a campaign or a table."""

import secrets
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db import transaction

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.tables import Row, Table, read_table
from enrich_site.tables.reading import NO, YES
from retrieval.models.alignment import Analysis, GroundTruth, Match
from retrieval.models.images import Entry

ROWS_PER_WRITE = 2000
ALIASES = {
    **dict.fromkeys(("section", "document"), "article"),
    **dict.fromkeys(("picture", "file", "filename", "figure"), "image"),
    **dict.fromkeys(("match", "matches", "label", "is match", "is matched"), "matched"),
    "text": "sentence",
}
VERDICTS = dict.fromkeys((*YES, "match", "matched"), True) | dict.fromkeys((*NO, "unmatched", "no match"), False)
# Without `matched` every row is a match. A verdict can have any name, so only columns that cannot be one may stay.
HARMLESS = (
    "(?:article|sentence|image|pair)?id|index|row|line|column1|unnamed0"
    "|notes?|comments?|remarks?|.*url|source|title|book|subject|chapter|page"
)
LOOKALIKES = {"matched": f"^(?!(?:{HARMLESS})$)"}


def save_truth(key: str, name: str, readers: Iterable[User], matches: Sequence[Match]) -> GroundTruth:
    """Replace the ground truth with this key. Only `readers` may see it."""
    # The rows gather where nobody looks, so that the lock is held only for the swap.
    draft = GroundTruth.objects.create(key=f"draft:{secrets.token_hex(8)}")
    try:
        for match in matches:
            match.truth = draft
        for batch in batches(matches, ROWS_PER_WRITE):
            Match.objects.bulk_create(batch)
        with transaction.atomic():
            truth, _ = GroundTruth.objects.update_or_create(key=key, defaults={"name": name})
            truth.readers.set(readers)
            truth.matches.all().delete()
            truth.analyses.filter(kind=Analysis.Kind.GUESSES).delete()
            draft.matches.update(truth=truth)
    finally:
        draft.delete()
    return truth


def read_rows(data: bytes, name: str, encoding: str = "") -> Table:
    required = ("article", "sentence", "image")
    optional = ("paragraph", "matched", "caption")
    return read_table(data, name, required, optional, ALIASES, encoding=encoding, lookalikes=LOOKALIKES)


def matches_of(rows: Table, name: str) -> list[Match]:
    """Rows are in reading order. One without an image is a sentence that matches nothing."""
    pictures = _pictures(rows, name)
    says_matched = any(row["matched"] for row in rows)
    paragraphs: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    titles: dict[str, str] = {}
    numbers: dict[tuple[str, str], int] = {}
    matches: dict[tuple[int, int, str | None], Match] = {}
    for row in rows:
        where = f"{name}, line {row.line}"
        if not row["article"] or not row["sentence"]:
            raise InputError(f"{where}: the {'sentence' if row['article'] else 'article'} is empty.")
        image, caption = pictures.get(row["image"], (None, ""))
        matched = VERDICTS.get(row["matched"].lower()) if says_matched and image else bool(image)
        if matched is None:
            raise InputError(f"{where}: “matched” must be yes or no, not “{row['matched']}”.")
        if not image and VERDICTS.get(row["matched"].lower()):
            raise InputError(f"{where}: the sentence is matched, but no image is named.")
        place = titles.setdefault(_fold(row["article"]), row["article"]), _fold(row["paragraph"])
        paragraph = numbers.setdefault(place, len(numbers))
        position = paragraphs[place].setdefault(_fold(row["sentence"]), len(paragraphs[place]))
        match = Match(article=place[0], paragraph=paragraph, position=position, text=" ".join(row["sentence"].split()))
        match.image_id, match.caption, match.matched = image, row["caption"] or caption, matched
        if matches.setdefault((paragraph, position, image), match).matched != matched:
            raise InputError(f"{where}: an earlier line says the opposite of this sentence and image.")
    if not any(match.matched for match in matches.values()):
        raise InputError(f"{name}: no sentence is matched with an image.")
    return list(matches.values())


def _fold(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())


def _pictures(rows: Sequence[Row], name: str) -> dict[str, tuple[str, str]]:
    """The hash and the caption behind each value of the column `image`, which is a name or a hash."""
    from retrieval.bank.importing import NameIndex

    hashes = defaultdict(set)
    for entry_name, image in Entry.objects.values_list("name", "image").iterator():
        hashes[entry_name].add(image)
    index, known, found = NameIndex(hashes), set[str]().union(*hashes.values()), {}
    for row in rows:
        if (cell := row["image"]) and cell not in found:
            images = {cell} & known or {image for match in index.matches(cell) for image in hashes[match]}
            if not images:
                raise InputError(f"{name}, line {row.line}: no picture is named “{cell}”. Import the pictures first.")
            if len(images) > 1:
                raise InputError(f"{name}, line {row.line}: several pictures are named “{cell}”. Give its SHA-256.")
            found[cell] = images.pop()
    captions = dict(Entry.objects.filter(image__in=found.values()).order_by("caption").values_list("image", "caption"))
    return {cell: (image, captions[image]) for cell, image in found.items()}
