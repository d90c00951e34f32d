"""Vectors of pictures and texts: read from the database, and embedded only if they are missing."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.encoders.arrays import unit
from retrieval.encoders.checkpoints import vector_length
from retrieval.encoders.registry import load
from retrieval.encoders.windows import Span
from retrieval.models.vectors import Encoder, Vector

Kind = Vector.Kind
KEYS_PER_QUERY = 5000
SAVE_EVERY = 128  # texts or pictures: at most this much work is lost when a worker dies


def text_key(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def missing_keys(encoder: Encoder, kind: int, keys: Iterable[str]) -> list[str]:
    rows = Vector.objects.filter(encoder=encoder, kind=kind).values_list("key", flat=True)
    wanted = sorted(set(keys))
    if len(wanted) <= KEYS_PER_QUERY:
        rows = rows.filter(key__in=wanted)
    stored = set(rows)
    return [key for key in wanted if key not in stored]


def save_vectors(encoder: Encoder, kind: int, keys: Sequence[str], vectors: np.ndarray) -> None:
    if not np.isfinite(vectors).all():
        raise InputError(f"The model {encoder} gave vectors that are not numbers.")
    _save(encoder, kind, keys, (row.tobytes() for row in vectors.astype("<f2")))


def _save(encoder: Encoder, kind: int, keys: Sequence[str], blobs: Iterable[bytes]) -> None:
    Vector.objects.bulk_create(
        [Vector(encoder_id=encoder.pk, kind=kind, key=key, data=data) for key, data in zip(keys, blobs, strict=True)],
        ignore_conflicts=True,
    )


def _stored(encoder: Encoder, kind: int, keys: Sequence[str]) -> dict[str, bytes | memoryview]:
    rows = Vector.objects.filter(encoder=encoder, kind=kind, key__in=keys)
    return dict(rows.values_list("key", "data"))


def read_vectors(encoder: Encoder, kind: int, keys: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
    """Stored vectors in the order of `keys`, as float32."""
    vectors = np.zeros((0, 0), np.float32)
    if len(keys) <= KEYS_PER_QUERY:
        progress = SILENT
    progress.start("Loading vectors", len(keys))
    for number, chunk in enumerate(batches(keys, KEYS_PER_QUERY)):
        stored = _stored(encoder, kind, chunk)
        block = np.frombuffer(b"".join(stored[key] for key in chunk), "<f2").reshape(len(chunk), -1)
        if not number:
            vectors = np.empty((len(keys), block.shape[1]), np.float32)
        vectors[number * KEYS_PER_QUERY :][: len(chunk)] = block
        progress.advance(len(chunk))
    return vectors


def text_vectors(encoder: Encoder, texts: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
    """A unit vector for each text."""
    keys = [text_key(text) for text in texts]
    by_key = dict(zip(keys, texts, strict=True))
    missing = sorted(missing_keys(encoder, Kind.TEXT, keys), key=lambda key: len(by_key[key]))
    if missing:
        progress.start("Embedding text", len(missing))
    for chunk in batches(missing, SAVE_EVERY):
        save_vectors(encoder, Kind.TEXT, chunk, load(encoder).texts([by_key[key] for key in chunk]))
        progress.advance(len(chunk))
    return read_vectors(encoder, Kind.TEXT, keys, progress)


def text_windows(encoder: Encoder, texts: Sequence[str], overlap: float = 0) -> list[list[Span]]:
    """For each text, the spans that the encoder reads whole."""
    keys = [text_key(f"{overlap:.3f} {text}") for text in texts]
    by_key = dict(zip(keys, texts, strict=True))
    for chunk in batches(missing_keys(encoder, Kind.WINDOWS, keys), SAVE_EVERY):
        spans = [load(encoder).windows(by_key[key], overlap) for key in chunk]
        _save(encoder, Kind.WINDOWS, chunk, (np.array(one, "<i4").tobytes() for one in spans))
    stored: dict[str, bytes | memoryview] = {}
    for chunk in batches(keys, KEYS_PER_QUERY):
        stored |= _stored(encoder, Kind.WINDOWS, chunk)
    return [np.frombuffer(stored[key], "<i4").reshape(-1, 2).tolist() for key in keys]


def image_vectors(encoder: Encoder, hashes: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
    """A unit vector for each picture."""
    from retrieval.encoders.jobs import embed_images

    embed_images(encoder, hashes, progress)
    return read_vectors(encoder, Kind.IMAGE, hashes, progress)


def check_image_vectors(encoder: Encoder, vectors: np.ndarray) -> None:
    """Refuse an array that cannot be rows of this encoder's vectors."""
    length = vector_length(encoder.name)
    if vectors.ndim != 2 or vectors.shape[1] != length or vectors.dtype.kind != "f":
        raise InputError(
            f"{encoder} makes rows of {length} decimal numbers, but these vectors are "
            f"{vectors.dtype} in the shape {vectors.shape}."
        )
    largest = np.maximum(vectors.max(axis=1), -vectors.min(axis=1))
    if len(unusable := np.flatnonzero(~np.isfinite(largest) | (largest == 0))):
        raise InputError(f"Vector {unusable[0] + 1} is all zeros, or holds something that is no number.")


def save_image_vectors(encoder: Encoder, hashes: Sequence[str | None], vectors: np.ndarray) -> None:
    """Store ready-made vectors. A row whose hash is None is passed over; a stored vector stays."""
    check_image_vectors(encoder, vectors)
    if len(hashes) != len(vectors):
        raise InputError(f"There are {len(vectors)} vectors for {len(hashes)} pictures.")
    rows = {sha256: row for row, sha256 in enumerate(hashes) if sha256}
    for chunk in batches(list(rows), KEYS_PER_QUERY):
        block = vectors[[rows[sha256] for sha256 in chunk]].astype(np.float64)
        save_vectors(encoder, Kind.IMAGE, chunk, unit(block))
