"""Search by words or by a picture. Runs in the `ask` lane, where model and vectors stay in memory."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from enrich_site.errors import InputError
from retrieval.bank.decoding import decode
from retrieval.bank.files import read_file
from retrieval.encoders.arrays import top
from retrieval.encoders.registry import find_encoder, load
from retrieval.encoders.store import image_vectors, read_vectors
from retrieval.models.images import Entry, Image
from retrieval.models.vectors import Encoder, Vector

FIRST_LOOK = 2000  # a filter that leaves too few of these is narrow, so its pictures are quick to list


class Index:
    """The stored vectors of one encoder, in parts, so that new ones are added without copying the rest."""

    def __init__(self) -> None:
        self.rows: dict[str, int] = {}
        self.hashes: list[str] = []
        self.parts: list[np.ndarray] = []

    def refresh(self, encoder: Encoder) -> None:
        stored = Vector.objects.filter(encoder=encoder, kind=Vector.Kind.IMAGE)
        count = stored.count()
        if count > len(self.hashes):
            # Ids are not always committed in order, so the newest rows may not be all the new ones.
            newest = stored.order_by("-pk")[: count - len(self.hashes)]
            for rows in (newest, stored):
                if new := sorted(key for key in rows.values_list("key", flat=True) if key not in self.rows):
                    self.parts.append(read_vectors(encoder, Vector.Kind.IMAGE, new))
                    self.rows.update((key, row) for row, key in enumerate(new, len(self.hashes)))
                    self.hashes += new
                if len(self.hashes) >= count:
                    break


@lru_cache(maxsize=1)
def _index(encoder: Encoder, data_dir: Path) -> Index:
    """One index at a time, for this encoder's rows in this installation."""
    return Index()


def _query(encoder: Encoder, text: str, image: str, upload: str) -> np.ndarray:
    if image:
        if not Image.objects.filter(pk=image).exists():
            raise InputError("There is no such picture.")
        return image_vectors(encoder, [image])[0]
    network = load(encoder)
    if upload:
        return network.images([network.prepare(decode(read_file(upload), 800).pixels)])[0]
    return network.texts([text])[0]


def search(
    text: str = "",
    image: str = "",
    upload: str = "",
    collection_id: int | None = None,
    licences: Sequence[str] = (),
    limit: int = 60,
) -> dict[str, Any]:
    """The nearest unblocked pictures, one per group of near-duplicates, and how many are not embedded yet."""
    encoder = find_encoder()
    query = _query(encoder, text, image, upload)
    index = _index(encoder, settings.DATA_DIR)
    index.refresh(encoder)
    scores = np.concatenate([part @ query for part in index.parts] or [np.zeros(0)])

    allowed = Entry.objects.filter(image__blocked=False)
    if collection_id:
        allowed = allowed.filter(collection=collection_id)
    if licences:
        allowed = allowed.filter(licence_code__in=licences)
    allowed_groups = allowed.values_list("image_id", "image__group")
    nearest = [index.hashes[row] for row in top(scores, FIRST_LOOK)]
    groups = dict(allowed_groups.filter(image__in=nearest))
    if len(set(groups.values())) < limit and len(scores) > FIRST_LOOK:
        groups = dict(allowed_groups)
    found: dict[str, dict[str, Any]] = {}
    for row in sorted((index.rows[key] for key in groups if key in index.rows), key=lambda row: -scores[row]):
        found.setdefault(groups[index.hashes[row]], {"image": index.hashes[row], "score": float(scores[row])})
    return {"results": list(found.values())[:limit], "pending": max(0, Image.objects.count() - len(index.hashes))}
