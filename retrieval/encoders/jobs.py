"""Embedding pictures, in shards that several workers can share."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

from enrich_site.batches import batches
from enrich_site.jobs.queue import fan_out
from enrich_site.progress import Progress
from retrieval.bank.files import open_pixels
from retrieval.encoders.registry import find_encoder, load
from retrieval.encoders.store import missing_keys, save_vectors
from retrieval.models.images import Entry, Image
from retrieval.models.vectors import Encoder, Vector


def embed_images(encoder: Encoder, hashes: Sequence[str], progress: Progress) -> int:
    """Embed those of the pictures that have no vector yet, and return how many they were."""
    missing = missing_keys(encoder, Vector.Kind.IMAGE, hashes)
    if missing:
        size = min(512, 32 * (1 + len(missing) // 5000))  # small steps for a laptop, few for a large bank
        shards = [{"encoder_id": encoder.pk, "hashes": chunk} for chunk in batches(missing, size)]
        fan_out(progress, "retrieval.encoders.jobs.embed_shard", shards, f"Embedding {len(missing):,} pictures, batch")
    return len(missing)


def embed_shard(progress: Progress, encoder_id: int, hashes: list[str]) -> None:
    encoder = Encoder.objects.get(pk=encoder_id)
    images = list(Image.objects.filter(pk__in=missing_keys(encoder, Vector.Kind.IMAGE, hashes)).order_by("pk"))
    if not images:
        return
    network = load(encoder)

    def prepare(image: Image) -> Any:
        longest = network.side * max(image.width, image.height) // min(image.width, image.height)
        return network.prepare(open_pixels(image, longest))

    # Threads read and decode ahead, so that a GPU does not wait for files.
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        prepared = pool.map(prepare, images)
        for chunk in batches([image.pk for image in images], max(32, network.image_batches.size)):
            save_vectors(encoder, Vector.Kind.IMAGE, chunk, network.images(list(islice(prepared, len(chunk)))))
            progress.advance(len(chunk))


def embed_job(progress: Progress, collection_id: int | None = None) -> dict[str, Any]:
    """Make a collection, or every picture, searchable."""
    entries = Entry.objects.filter(collection=collection_id) if collection_id else Entry.objects.all()
    count = embed_images(find_encoder(), list(entries.values_list("image_id", flat=True)), progress)
    return {"message": f"Embedded {count:,} pictures."}
