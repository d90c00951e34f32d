"""Search by words or by a picture. Runs in the `ask` lane, where model and vectors stay in memory."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from enrich_site.errors import InputError
from retrieval.encoders.arrays import top
from retrieval.encoders.registry import find_encoder, load
from retrieval.encoders.store import image_vectors, read_vectors
from retrieval.models.images import Entry, Image
from retrieval.models.vectors import Encoder, Vector
from retrieval.pixels.decoding import decode
from retrieval.pixels.files import read_file

FIRST_LOOK = 2000  # a filter that leaves too few of these is narrow, so its pictures are quick to list


class VectorIndex:
    """The stored vectors of one encoder, in parts, so that new ones are added without copying the rest."""

    def __init__(self) -> None:
        self.rows: dict[str, int] = {}
        self.hashes: list[str] = []
        self.parts: list[np.ndarray] = []

    def refresh(self, encoder: Encoder) -> None:
        """Read the vectors that were stored since the last search."""
        stored = Vector.objects.filter(encoder=encoder, kind=Vector.Kind.IMAGE)
        count = stored.count()
        if count > len(self.hashes):
            self._add(encoder, stored.order_by("-pk")[: count - len(self.hashes)])
        # Ids are not always committed in order, so the newest rows may not be all the new ones.
        if count > len(self.hashes):
            self._add(encoder, stored)

    def scores(self, query: np.ndarray) -> np.ndarray:
        """The similarity of each picture to the query, in the order of `hashes`."""
        if not self.parts:
            return np.zeros(0)
        return np.concatenate([part @ query for part in self.parts])

    def vector(self, sha256: str) -> np.ndarray:
        row = self.rows[sha256]
        for part in self.parts:
            if row < len(part):
                break
            row -= len(part)
        return part[row]

    def _add(self, encoder: Encoder, vectors: QuerySet[Vector]) -> None:
        new = sorted(key for key in vectors.values_list("key", flat=True) if key not in self.rows)
        if not new:
            return
        self.parts.append(read_vectors(encoder, Vector.Kind.IMAGE, new))
        for key in new:
            self.rows[key] = len(self.hashes)
            self.hashes.append(key)


@lru_cache(maxsize=1)
def _index(encoder: Encoder, data_dir: Path) -> VectorIndex:
    """One index at a time, for this encoder's rows in this installation."""
    return VectorIndex()


def example_vector(image: str, upload: str) -> np.ndarray:
    """The vector of the stored picture `image`, or else of the file `upload`."""
    encoder = find_encoder()
    if image:
        if not Image.objects.filter(pk=image).exists():
            raise InputError("There is no such picture.")
        return image_vectors(encoder, [image])[0]
    network = load(encoder)
    pixels = decode(read_file(upload), 800).pixels
    return network.images([network.prepare(pixels)])[0]


def nearest_pictures(
    query: np.ndarray, collection_id: int | None, licences: Sequence[str], limit: int
) -> tuple[dict[str, float], int]:
    """The scores of the nearest unblocked pictures by hash, and how many pictures are not embedded yet.

    The best comes first, and a group of near-duplicates appears once.
    """
    encoder = find_encoder()
    index = _index(encoder, settings.DATA_DIR)
    index.refresh(encoder)
    scores = index.scores(query)

    allowed = allowed_entries(collection_id, licences).values_list("image_id", "image__group")
    nearest = [index.hashes[row] for row in top(scores, FIRST_LOOK)]
    group_of = dict(allowed.filter(image__in=nearest))
    if len(set(group_of.values())) < limit and len(scores) > FIRST_LOOK:
        group_of = dict(allowed)

    rows = [index.rows[sha256] for sha256 in group_of if sha256 in index.rows]
    best_row_of_group: dict[str, int] = {}
    for row in sorted(rows, key=lambda row: -scores[row]):
        best_row_of_group.setdefault(group_of[index.hashes[row]], row)
    best_rows = list(best_row_of_group.values())[:limit]
    pending = max(0, Image.objects.count() - len(index.hashes))
    return {index.hashes[row]: float(scores[row]) for row in best_rows}, pending


def scores_of(query: np.ndarray, hashes: Iterable[str]) -> dict[str, float]:
    """The scores of those of these pictures whose vectors `nearest_pictures` has loaded."""
    index = _index(find_encoder(), settings.DATA_DIR)
    return {sha256: float(index.vector(sha256) @ query) for sha256 in hashes if sha256 in index.rows}


def allowed_entries(collection_id: int | None, licences: Sequence[str]) -> QuerySet[Entry]:
    entries = Entry.objects.filter(image__blocked=False)
    if collection_id:
        entries = entries.filter(collection=collection_id)
    if licences:
        entries = entries.filter(licence_code__in=licences)
    return entries
