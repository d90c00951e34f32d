"""Named caption sets. The set "original" is the entries' own captions, and has no rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db.models import Count, Max, Q, QuerySet

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.captions.authors import forget_set_authors
from retrieval.models.images import ORIGINAL_CAPTIONS, Caption, Entry

ROWS_PER_TRANSACTION = 1000
MAX_NAME = 100
FEWEST_TO_TRAIN_ON = 2
CSV_COLUMNS = ("file", "sha256", "caption", "generated", "model")


def caption_sets() -> list[Mapping[str, Any]]:
    """For each set, its `set_name`, `size`, `generated_count` and `model`."""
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
    """Add or replace the set's texts, which come by picture's hash. `origin` is the model, or empty for a table."""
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


def delete_set(name: str, progress: Progress) -> None:
    ids = Caption.objects.filter(set_name=name).order_by("image").values_list("pk", flat=True)
    for batch in progress.track(list(batches(ids, 5 * ROWS_PER_TRANSACTION)), "Deleting captions"):
        Caption.objects.filter(pk__in=batch).delete()
    forget_set_authors(name)


def described_pictures(name: str, collection_ids: Sequence[int]) -> list[tuple[str, str]]:
    """The distinct pairs of (hash, text) to train on. The original set gives both captions and alt texts."""
    described: set[tuple[str, str]] = set()
    for texts in _texts_of_set(name, collection_ids):
        described.update(texts)
    return sorted(described)


def check_enough_to_train_on(name: str, collection_ids: Sequence[int]) -> None:
    found: set[tuple[str, str]] = set()
    for texts in _texts_of_set(name, collection_ids):
        found.update(texts.order_by().distinct()[:FEWEST_TO_TRAIN_ON])
    if len(found) < FEWEST_TO_TRAIN_ON:
        raise InputError(
            f"Training needs pictures with captions, and the set “{name}” has too few in these collections."
        )


def _texts_of_set(name: str, collection_ids: Sequence[int]) -> list[QuerySet[Any, tuple[str, str]]]:
    """Queries for (hash, text), without blocked pictures and empty texts."""
    entries = Entry.objects.filter(image__blocked=False)
    if collection_ids:
        entries = entries.filter(collection__in=collection_ids)
    if name == ORIGINAL_CAPTIONS:
        return [
            entries.exclude(caption="").values_list("image", "caption"),
            entries.exclude(alt="").values_list("image", "alt"),
        ]
    captions = Caption.objects.filter(set_name=name, image__in=entries.values("image"))
    return [captions.exclude(text="").values_list("image", "text")]


def csv_rows(name: str) -> Iterator[tuple[object, ...]]:
    """The set's rows, under `CSV_COLUMNS`."""
    captions = Caption.objects.filter(set_name=name).annotate(file=Max("image__entries__name")).order_by("image")
    rows = captions.values_list("file", "image", "text", "generated", "origin")
    for file, sha256, text, generated, origin in rows.iterator():
        yield file, sha256, text, "yes" if generated else "no", origin
