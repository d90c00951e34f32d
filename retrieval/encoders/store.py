"""Vectors of pictures and texts: read from the database, and embedded only if they are missing."""

import hashlib
from collections.abc import Sequence

import numpy as np

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.encoders.arrays import unit
from retrieval.encoders.checkpoints import vector_length
from retrieval.encoders.jobs import embed_images
from retrieval.encoders.registry import load
from retrieval.encoders.vector_rows import (
    KEYS_PER_QUERY,
    STORED_FLOAT,
    missing_keys,
    read_rows,
    save_rows,
    save_vectors,
)
from retrieval.encoders.windows import Span
from retrieval.models.vectors import Encoder, Vector

Kind = Vector.Kind
SAVE_EVERY = 128  # texts: at most this much work is lost when a worker dies
STORED_OFFSET = "<i4"  # little-endian int32


def text_key(text: str) -> str:
    """The key under which a text's vector is stored."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def read_vectors(encoder: Encoder, kind: int, keys: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
    """The stored vectors [key, dimension] in the order of `keys`, as float32."""
    vectors = np.zeros((0, 0), np.float32)
    if len(keys) <= KEYS_PER_QUERY:
        progress = SILENT
    progress.start("Loading vectors", len(keys))
    done = 0
    for chunk in batches(keys, KEYS_PER_QUERY):
        stored = read_rows(encoder, kind, chunk)
        data = b"".join(stored[key] for key in chunk)
        block = np.frombuffer(data, STORED_FLOAT).reshape(len(chunk), -1)
        if done == 0:
            # Only the first block tells how long a vector is.
            vectors = np.empty((len(keys), block.shape[1]), np.float32)
        vectors[done : done + len(chunk)] = block
        done += len(chunk)
        progress.advance(len(chunk))
    return vectors


def image_vectors(encoder: Encoder, hashes: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
    """Unit vectors [picture, dimension] for the pictures with these hashes."""
    embed_images(encoder, hashes, progress)
    return read_vectors(encoder, Kind.IMAGE, hashes, progress)


def text_vectors(encoder: Encoder, texts: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
    """Unit vectors [text, dimension] for these texts."""
    keys = [text_key(text) for text in texts]
    text_of = dict(zip(keys, texts, strict=True))
    missing = missing_keys(encoder, Kind.TEXT, keys)
    missing.sort(key=lambda key: len(text_of[key]))  # Similar lengths need less padding.
    if missing:
        progress.start("Embedding text", len(missing))
    for chunk in batches(missing, SAVE_EVERY):
        vectors = load(encoder).texts([text_of[key] for key in chunk])
        save_vectors(encoder, Kind.TEXT, chunk, vectors)
        progress.advance(len(chunk))
    return read_vectors(encoder, Kind.TEXT, keys, progress)


def text_windows(encoder: Encoder, texts: Sequence[str], overlap: float = 0) -> list[list[Span]]:
    """For each text, the spans that the encoder reads whole. They overlap by the given share."""
    keys = [text_key(f"{overlap:.3f} {text}") for text in texts]
    text_of = dict(zip(keys, texts, strict=True))
    for chunk in batches(missing_keys(encoder, Kind.WINDOWS, keys), SAVE_EVERY):
        contents = []
        for key in chunk:
            spans = load(encoder).windows(text_of[key], overlap)
            contents.append(np.array(spans, STORED_OFFSET).tobytes())
        save_rows(encoder, Kind.WINDOWS, chunk, contents)

    stored: dict[str, bytes | memoryview] = {}
    for chunk in batches(keys, KEYS_PER_QUERY):
        stored.update(read_rows(encoder, Kind.WINDOWS, chunk))
    return [np.frombuffer(stored[key], STORED_OFFSET).reshape(-1, 2).tolist() for key in keys]


def check_image_vectors(encoder: Encoder, vectors: np.ndarray) -> None:
    """Refuse an array that cannot be rows of this encoder's vectors."""
    length = vector_length(encoder.name)
    if vectors.ndim != 2 or vectors.shape[1] != length or vectors.dtype.kind != "f":
        raise InputError(
            f"{encoder} makes rows of {length} decimal numbers, but these vectors are "
            f"{vectors.dtype} in the shape {vectors.shape}."
        )
    # The largest magnitude in each row, found without a copy of the whole array.
    largest = np.maximum(vectors.max(axis=1), -vectors.min(axis=1))
    unusable = np.flatnonzero(~np.isfinite(largest) | (largest == 0))
    if len(unusable):
        raise InputError(f"Vector {unusable[0] + 1} is all zeros, or holds something that is no number.")


def save_image_vectors(encoder: Encoder, hashes: Sequence[str | None], vectors: np.ndarray) -> None:
    """Store ready-made vectors [picture, dimension]. A row whose hash is None is passed over; a stored vector stays."""
    check_image_vectors(encoder, vectors)
    if len(hashes) != len(vectors):
        raise InputError(f"There are {len(vectors)} vectors for {len(hashes)} pictures.")
    row_of = {sha256: row for row, sha256 in enumerate(hashes) if sha256}
    for chunk in batches(list(row_of), KEYS_PER_QUERY):
        rows = [row_of[sha256] for sha256 in chunk]
        save_vectors(encoder, Kind.IMAGE, chunk, unit(vectors[rows].astype(np.float64)))
