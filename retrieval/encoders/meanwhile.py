"""Putting a job's waiting time to use. Imports NumPy."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from django.db import connection

from retrieval.encoders.registry import encoder_folder, network_of
from retrieval.encoders.store import text_key
from retrieval.encoders.vector_rows import missing_keys, save_vectors
from retrieval.models.vectors import Encoder, Vector


@contextmanager
def embedding_meanwhile(encoder: Encoder, texts: Sequence[str]) -> Iterator[Callable[[], bool]]:
    """While the block runs, another thread loads the encoder and embeds those of the texts that have no vector.

    The block gets a function that says whether that is done.
    It must use no model, because loading one changes torch's defaults for all threads.
    """
    text_of = {text_key(text): text for text in texts}
    missing = missing_keys(encoder, Vector.Kind.TEXT, text_of)
    if not missing:
        yield lambda: True
        return
    encoder_folder(encoder)  # Any download and any write happen here, so that the thread only reads.
    with ThreadPoolExecutor(1) as thread:
        vectors = thread.submit(_embed, encoder, [text_of[key] for key in missing])
        yield vectors.done
    save_vectors(encoder, Vector.Kind.TEXT, missing, vectors.result())


def _embed(encoder: Encoder, texts: list[str]) -> np.ndarray:
    try:
        return network_of(encoder).texts(texts)
    finally:
        connection.close()
