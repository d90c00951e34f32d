"""Rows of the `Vector` table: which are missing, and adding them. Light enough for the web process."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from enrich_site.errors import InputError
from retrieval.models.vectors import Encoder, Vector

if TYPE_CHECKING:
    import numpy as np

KEYS_PER_QUERY = 5000
STORED_FLOAT = "<f2"  # little-endian float16


def missing_keys(encoder: Encoder, kind: int, keys: Iterable[str]) -> list[str]:
    """Those of the keys that have no row yet, sorted and without repeats."""
    rows = Vector.objects.filter(encoder=encoder, kind=kind).values_list("key", flat=True)
    wanted = sorted(set(keys))
    if len(wanted) <= KEYS_PER_QUERY:
        rows = rows.filter(key__in=wanted)
    stored = set(rows)
    return [key for key in wanted if key not in stored]


def save_vectors(encoder: Encoder, kind: int, keys: Sequence[str], vectors: "np.ndarray") -> None:
    """Store a row of `vectors` [key, dimension] under each key."""
    import numpy as np

    if not np.isfinite(vectors).all():
        raise InputError(f"The model {encoder} gave vectors that are not numbers.")
    save_rows(encoder, kind, keys, [vector.tobytes() for vector in vectors.astype(STORED_FLOAT)])


def save_rows(encoder: Encoder, kind: int, keys: Sequence[str], contents: Sequence[bytes]) -> None:
    """Store bytes under each key. A key that has a row already keeps it."""
    rows = []
    for key, data in zip(keys, contents, strict=True):
        rows.append(Vector(encoder_id=encoder.pk, kind=kind, key=key, data=data))
    Vector.objects.bulk_create(rows, ignore_conflicts=True)


def read_rows(encoder: Encoder, kind: int, keys: Sequence[str]) -> dict[str, bytes | memoryview]:
    """The stored bytes by key, for at most `KEYS_PER_QUERY` keys."""
    rows = Vector.objects.filter(encoder=encoder, kind=kind, key__in=keys)
    return dict(rows.values_list("key", "data"))
