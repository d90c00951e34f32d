"""Embedding pictures, in shards that several workers can share."""

from collections.abc import Sequence

from enrich_site.batches import batches
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from retrieval.encoders.embedding import embed_and_save
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.vector_rows import missing_keys
from retrieval.models.images import Collection, Entry
from retrieval.models.vectors import Encoder, Vector

SMALLEST_SHARD = 32
LARGEST_SHARD = 512


def queue_embedding(user: User | None, collection: Collection | None = None) -> Job:
    """Queue the embedding of whatever has no vector yet, in one collection or in all."""
    title = f"Prepare {collection or 'the pictures'} for search"
    return embed.enqueue(title, user, collection_id=collection.pk if collection else None)


@job("encoders.embed", lane=Job.Lane.GPU)
def embed(progress: Progress, *, collection_id: int | None = None) -> Result:
    """Make a collection, or every picture, searchable."""
    entries = Entry.objects.all()
    if collection_id:
        entries = entries.filter(collection=collection_id)
    hashes = list(entries.values_list("image_id", flat=True))
    count = embed_images(find_encoder(), hashes, progress)
    return Result(message=f"Embedded {count:,} pictures.")


@job("encoders.embed_shard", lane=Job.Lane.GPU)
def embed_shard(progress: Progress, *, encoder_id: int, hashes: list[str]) -> Result:
    embed_and_save(Encoder.objects.get(pk=encoder_id), hashes, progress)
    return Result()


def embed_images(encoder: Encoder, hashes: Sequence[str], progress: Progress) -> int:
    """Have the workers embed those of the pictures that have no vector yet. Returns how many they were."""
    missing = missing_keys(encoder, Vector.Kind.IMAGE, hashes)
    if not missing:
        return 0
    # Small steps for a laptop, and few for a large bank.
    size = min(LARGEST_SHARD, SMALLEST_SHARD * (1 + len(missing) // 5000))
    shards = [{"encoder_id": encoder.pk, "hashes": chunk} for chunk in batches(missing, size)]
    embed_shard.fan_out(progress, shards, f"Embedding {len(missing):,} pictures, batch")
    return len(missing)
