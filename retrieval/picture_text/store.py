"""The text that has been read in pictures. Nothing here reads a picture."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from django.db import transaction

from enrich_site.batches import batches
from retrieval.models.images import Image
from retrieval.models.picture_text import PictureText

HASHES_PER_QUERY = 5000
MOST_LOOKED_UP = 50_000  # For more pictures, one pass over the table is quicker.


@dataclass(frozen=True)
class Line:
    text: str
    confidence: float  # from 0 to 1
    height: float  # of the line, as a share of the picture's height


def stored_texts(hashes: Iterable[str]) -> dict[str, str]:
    """The text of each of these pictures that has been read, its lines joined by newlines. It may be empty."""
    wanted = set(hashes)
    rows = PictureText.objects.values_list("pk", "text")
    if len(wanted) > MOST_LOOKED_UP:
        return {sha256: text for sha256, text in rows.iterator() if sha256 in wanted}
    texts: dict[str, str] = {}
    for chunk in batches(sorted(wanted), HASHES_PER_QUERY):
        texts.update(rows.filter(pk__in=chunk))
    return texts


def stored_lines(hashes: Iterable[str]) -> dict[str, list[Line]]:
    """The lines of each of these pictures that has been read, from top to bottom."""
    found = {}
    for chunk in batches(sorted(hashes), HASHES_PER_QUERY):
        for sha256, lines in PictureText.objects.filter(pk__in=chunk).values_list("pk", "lines"):
            found[sha256] = [Line(**fields) for fields in lines]
    return found


def save_lines(lines_by_hash: Mapping[str, Sequence[Line] | None]) -> None:
    """Store each picture's lines, or None if its file could not be read. A deleted picture is passed over."""
    for chunk in batches(list(lines_by_hash), HASHES_PER_QUERY):
        with transaction.atomic():
            pictures = Image.objects.select_for_update().filter(pk__in=chunk).order_by("pk")
            rows = [_row(sha256, lines_by_hash[sha256]) for sha256 in pictures.values_list("pk", flat=True)]
            PictureText.objects.bulk_create(
                rows,
                update_conflicts=True,
                unique_fields=["image"],
                update_fields=["text", "unreadable", "lines"],
            )


def _row(sha256: str, lines: Sequence[Line] | None) -> PictureText:
    if lines is None:
        return PictureText(image_id=sha256, unreadable=True)
    text = "\n".join(line.text for line in lines)
    return PictureText(image_id=sha256, text=text, lines=[asdict(line) for line in lines])
