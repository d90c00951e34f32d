"""Letting a model write captions: a whole set in a job, or one draft while someone waits."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.urls import reverse

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.jobs.queue import ask, fan_out
from enrich_site.models import Job
from enrich_site.progress import Progress
from retrieval.bank.files import open_pixels
from retrieval.captions.sets import MAX_NAME, save_captions
from retrieval.models.captioners import ClipCapModel
from retrieval.models.images import Caption, Entry, Image

CLIPCAP = "clipcap:"  # a captioner is a hub name, a folder, or this and the name of a ClipCap
SHARD = 32


def default_set_name(captioner: str) -> str:
    return captioner.removeprefix(CLIPCAP).rstrip("/").rpartition("/")[2][:MAX_NAME]


def stored_drafts(hashes: Iterable[str]) -> dict[str, str]:
    """Generated text that these pictures have already; the configured captioner's if there is a choice."""
    rows = Caption.objects.filter(image__in=list(hashes), generated=True).exclude(text="").order_by("pk")
    return {row.image_id: row.text for row in sorted(rows, key=lambda row: row.origin == settings.CAPTIONER)}


def draft_alt(image: Image) -> str:
    """The configured captioner's description, written once. Always show it as generated."""
    if stored := image.captions.filter(origin=settings.CAPTIONER).first():
        return stored.text
    return str(ask("retrieval.captions.writing.write_draft", lane=Job.Lane.DRAFT, sha256=image.pk))


def write_draft(sha256: str) -> str:
    captioner, name = settings.CAPTIONER, default_set_name(settings.CAPTIONER)
    [text] = load_captioner(captioner)([sha256])
    if Caption.objects.filter(set_name=name).values_list("origin", flat=True).first() in (None, captioner):
        save_captions(name, {sha256: text}, captioner)
    return text


def write_job(progress: Progress, captioner: str, name: str, collection_id: int | None) -> dict[str, Any]:
    """Caption the pictures that the set still lacks."""
    entries = Entry.objects.filter(collection=collection_id) if collection_id else Entry.objects.all()
    wanted = entries.filter(image__blocked=False).exclude(
        image__in=Caption.objects.filter(set_name=name).values("image")
    )
    hashes = sorted(set(wanted.values_list("image", flat=True)))
    shards = [{"captioner": captioner, "name": name, "hashes": shard} for shard in batches(hashes, SHARD)]
    fan_out(progress, "retrieval.captions.writing.write_shard", shards, f"Captioning {len(hashes):,} pictures, batch")
    return {"message": f"Wrote {len(hashes):,} captions for the set “{name}”.", "url": reverse("captions:list")}


def write_shard(progress: Progress, captioner: str, name: str, hashes: list[str]) -> None:
    hashes = list(Image.objects.filter(pk__in=hashes).exclude(captions__set_name=name).values_list("pk", flat=True))
    if hashes:
        save_captions(name, dict(zip(hashes, load_captioner(captioner)(hashes), strict=True)), captioner)


def find_clipcap(name: str) -> ClipCapModel:
    row = ClipCapModel.objects.filter(name=name).first()
    if row is None or not row.ready:
        raise InputError(f"There is no finished ClipCap model “{name}”.")
    return row


def load_captioner(captioner: str) -> Callable[[Sequence[str]], list[str]]:
    """A function from pictures' hashes to their captions. Imports torch."""
    row = find_clipcap(captioner.removeprefix(CLIPCAP)) if captioner.startswith(CLIPCAP) else None
    return _loaded(captioner, row, row.weights if row else "")


@lru_cache(maxsize=1)
def _loaded(captioner: str, row: ClipCapModel | None, weights: str) -> Callable[[Sequence[str]], list[str]]:
    if row:
        from retrieval.captions.checkpoints import input_vectors, load_clipcap

        clipcap = load_clipcap(row)
        return lambda hashes: clipcap.captions(input_vectors(row, clipcap, hashes))

    from retrieval.captions.hub import HubCaptioner

    hub = HubCaptioner(captioner)
    return lambda hashes: hub.captions([open_pixels(Image.objects.get(pk=sha256)) for sha256 in hashes])
