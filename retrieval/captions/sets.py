"""Named caption sets. The set "original" is the entries' own captions, and has no rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db.models import Count, Max, Q
from django.urls import reverse

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.captions.authors import forget_set_authors
from retrieval.models.images import ORIGINAL_CAPTIONS, Caption, Entry

ROWS_PER_TRANSACTION = 1000
MAX_NAME = 100
CSV_COLUMNS = ("file", "sha256", "caption", "generated", "model")


def caption_sets() -> list[Mapping[str, Any]]:
    rows = Caption.objects.values("set_name").order_by("set_name")
    return list(rows.annotate(size=Count("pk"), generated_count=Count("pk", Q(generated=True)), model=Max("origin")))


def set_names() -> list[str]:
    return [ORIGINAL_CAPTIONS, *Caption.objects.order_by("set_name").values_list("set_name", flat=True).distinct()]


def check_set(name: str, origin: str) -> None:
    """A set holds the text of one source, or comparing sets would mean nothing."""
    if not name or len(name) > MAX_NAME or name.lower() == ORIGINAL_CAPTIONS:
        raise InputError(f"Name the caption set in 1 to {MAX_NAME} characters, and not “{ORIGINAL_CAPTIONS}”.")
    other = Caption.objects.filter(set_name=name).first()
    if other and other.origin != origin:
        raise InputError(f"The set “{name}” holds captions from {other.origin or 'a CSV'}. Choose another name.")


def save_captions(name: str, texts: Mapping[str, str], origin: str, generated: bool = True) -> None:
    rows = [
        Caption(image_id=key, set_name=name, text=text, generated=generated, origin=origin)
        for key, text in texts.items()
    ]
    for batch in batches(rows, ROWS_PER_TRANSACTION):
        Caption.objects.bulk_create(
            batch,
            update_conflicts=True,
            unique_fields=["set_name", "image"],
            update_fields=["text", "generated"],
        )


def removal_job(progress: Progress, name: str) -> dict[str, Any]:
    ids = Caption.objects.filter(set_name=name).order_by("image").values_list("pk", flat=True)
    for batch in progress.track(list(batches(ids, 5 * ROWS_PER_TRANSACTION)), "Deleting captions"):
        Caption.objects.filter(pk__in=batch).delete()
    forget_set_authors(name)
    return {"message": f"The set “{name}” is deleted.", "url": reverse("captions:list")}


def described_pictures(name: str, collection_ids: Sequence[int]) -> list[tuple[str, str]]:
    """(hash, text) to train on. The original set gives both captions and alt texts."""
    entries = Entry.objects.filter(image__blocked=False)
    if collection_ids:
        entries = entries.filter(collection__in=collection_ids)
    if name == ORIGINAL_CAPTIONS:
        pairs = {*entries.values_list("image", "caption"), *entries.values_list("image", "alt")}
    else:
        pairs = set(
            Caption.objects.filter(set_name=name, image__in=entries.values("image")).values_list("image", "text")
        )
    described = sorted(pair for pair in pairs if pair[1])
    if len(described) < 2:
        raise InputError(
            f"Training needs pictures with captions, and the set “{name}” has too few in these collections."
        )
    return described


def csv_rows(name: str) -> Iterator[tuple[object, ...]]:
    rows = Caption.objects.filter(set_name=name).annotate(file=Max("image__entries__name")).order_by("image")
    for *cells, generated, origin in rows.values_list("file", "image", "text", "generated", "origin").iterator():
        yield (*cells, "yes" if generated else "no", origin)
