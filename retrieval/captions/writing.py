"""Letting a model write captions: a whole set in a job, or one draft while someone waits."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from django.conf import settings

from retrieval.captions.clipcap_models import find_clipcap
from retrieval.captions.sets import MAX_NAME, save_captions
from retrieval.models.captioners import ClipCapModel
from retrieval.models.images import Caption, Entry, Image
from retrieval.pixels.files import open_pixels

CLIPCAP = "clipcap:"  # a captioner is a hub name, a folder, or this and the name of a ClipCap

# Takes pictures' hashes, and returns a caption for each.
Captioner = Callable[[Sequence[str]], list[str]]


def default_set_name(captioner: str) -> str:
    return captioner.removeprefix(CLIPCAP).rstrip("/").rpartition("/")[2][:MAX_NAME]


def stored_drafts(hashes: Iterable[str]) -> dict[str, str]:
    """Generated text that these pictures have already; the configured captioner's if there is a choice."""
    rows = Caption.objects.filter(image__in=list(hashes), generated=True).exclude(text="").order_by("pk")
    configured_last = sorted(rows, key=lambda row: row.origin == settings.CAPTIONER)
    return {row.image_id: row.text for row in configured_last}


def write_draft(sha256: str) -> str:
    """The configured captioner's text for one picture. It is stored, unless another source has taken the set's name."""
    captioner = settings.CAPTIONER
    name = default_set_name(captioner)
    [text] = load_captioner(captioner)([sha256])
    origin = Caption.objects.filter(set_name=name).values_list("origin", flat=True).first()
    if origin in (None, captioner):
        save_captions(name, {sha256: text}, captioner)
    return text


def uncaptioned_pictures(name: str, collection_id: int | None) -> list[str]:
    """The hashes of the pictures that the set lacks, in one collection or in all."""
    entries = Entry.objects.filter(image__blocked=False)
    if collection_id:
        entries = entries.filter(collection=collection_id)
    captioned = Caption.objects.filter(set_name=name).values("image")
    return sorted(set(entries.exclude(image__in=captioned).values_list("image", flat=True)))


def write_captions(captioner: str, name: str, hashes: Sequence[str]) -> None:
    """Add captions to the set, for those of the pictures that still exist and still lack one."""
    lacking = list(Image.objects.filter(pk__in=hashes).exclude(captions__set_name=name).values_list("pk", flat=True))
    if lacking:
        texts = load_captioner(captioner)(lacking)
        save_captions(name, dict(zip(lacking, texts, strict=True)), captioner)


def load_captioner(captioner: str) -> Captioner:
    """Imports torch. The model that was loaded last stays in memory."""
    if not captioner.startswith(CLIPCAP):
        return _loaded(captioner, row=None, weights="")
    row = find_clipcap(captioner.removeprefix(CLIPCAP))
    return _loaded(captioner, row=row, weights=row.weights)


@lru_cache(maxsize=1)
def _loaded(captioner: str, row: ClipCapModel | None, weights: str) -> Captioner:
    """`weights` is only part of the cache's key, so that new weights are loaded afresh."""
    from retrieval.captions.checkpoints import input_vectors, load_clipcap
    from retrieval.captions.hub import HubCaptioner

    if row:
        clipcap = load_clipcap(row)
        return lambda hashes: clipcap.captions(input_vectors(row, clipcap, hashes))
    hub = HubCaptioner(captioner)
    return lambda hashes: hub.captions([open_pixels(Image.objects.get(pk=sha256)) for sha256 in hashes])
