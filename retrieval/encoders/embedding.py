"""Running the image encoder over stored pictures, in this process."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

from enrich_site.batches import batches
from enrich_site.progress import Progress
from retrieval.encoders.registry import load
from retrieval.encoders.vector_rows import missing_keys, save_vectors
from retrieval.models.images import Image
from retrieval.models.vectors import Encoder, Vector
from retrieval.pixels.files import open_pixels

MOST_THREADS = 8
FEWEST_PER_SAVE = 32


def embed_and_save(encoder: Encoder, hashes: Sequence[str], progress: Progress) -> None:
    """Store a vector for each of these pictures that has none."""
    missing = missing_keys(encoder, Vector.Kind.IMAGE, hashes)
    images = list(Image.objects.filter(pk__in=missing).order_by("pk"))
    if not images:
        return
    network = load(encoder)

    def prepare(image: Image) -> Any:
        # Large enough for the shorter side to fill what the network looks at.
        longest = network.side * max(image.width, image.height) // min(image.width, image.height)
        return network.prepare(open_pixels(image, longest))

    threads = min(MOST_THREADS, os.cpu_count() or 1)
    chunk_size = max(FEWEST_PER_SAVE, network.image_batches.size)
    # Threads read and decode ahead, so that a GPU does not wait for files.
    with ThreadPoolExecutor(threads) as pool:
        prepared = pool.map(prepare, images)
        for chunk in batches([image.pk for image in images], chunk_size):
            vectors = network.images(list(islice(prepared, len(chunk))))
            save_vectors(encoder, Vector.Kind.IMAGE, chunk, vectors)
            progress.advance(len(chunk))
