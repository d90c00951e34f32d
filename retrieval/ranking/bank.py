"""The pictures that a run may choose from."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.models.books import Book
from retrieval.models.images import ORIGINAL_CAPTIONS, Caption, Collection, Entry

NO_CAPTIONS = ""  # the caption set that leaves only the pixels


@dataclass(frozen=True)
class Bank:
    """Parallel lists in the order of the hashes, so that the order of import cannot matter."""

    images: list[str]
    entry_ids: list[int]
    names: list[str]
    captions: list[str]  # empty where a picture has none
    index: dict[str, int]  # by hash; a near-duplicate leads to the copy that stands for it
    caption_set: str

    def __len__(self) -> int:
        return len(self.images)

    @property
    def signature(self) -> dict[str, Any]:
        digest = hashlib.sha256("\0".join(self.images + self.captions).encode()).hexdigest()[:16]
        return {"pictures": len(self), "caption_set": self.caption_set, "digest": digest}


def load_bank(
    book: Book | None = None,
    collections: Iterable[Collection] | None = None,
    caption_set: str = ORIGINAL_CAPTIONS,
    progress: Progress = SILENT,
) -> Bank:
    """The unblocked pictures of these collections (or of all), the largest of each group of near-duplicates.

    What `book` itself says about its figures is left out: it would give Gold away.
    """
    chosen = Entry.objects.all() if collections is None else Entry.objects.filter(collection__in=list(collections))
    entries = chosen.filter(image__blocked=False)
    progress.start("Listing pictures", chosen.count())
    named = named_captions(caption_set)
    own = book.collection_id if book else None
    groups: dict[str, str] = {}
    best: dict[str, tuple[int, str, bool, int, str]] = {}
    captions: dict[str, str] = {}
    columns = ("pk", "name", "collection", "caption", "alt", "licence_code", "image", "image__group", "image__width")
    for pk, name, collection, caption, alt, licence, image, group, width in entries.values_list(*columns).iterator():
        progress.advance()
        groups[image] = group
        copy = (-width, image, licence == "unknown", pk, name)
        best[group] = min(copy, best.get(group, copy))
        if caption_set == ORIGINAL_CAPTIONS and collection != own:
            text = caption if alt in caption else f"{caption} {alt}".strip()
        else:
            text = named.get(image, "")
        captions[group] = max(text, captions.get(group, ""), key=lambda words: (len(words), words))
    if not best:
        raise InputError("There are no pictures to choose from. Import some first.")
    order = sorted(best, key=lambda group: best[group][1])
    position = {group: at for at, group in enumerate(order)}
    return Bank(
        images=[best[group][1] for group in order],
        entry_ids=[best[group][3] for group in order],
        names=[best[group][4] for group in order],
        captions=[captions[group] for group in order],
        index={image: position[group] for image, group in groups.items()},
        caption_set=caption_set,
    )


def named_captions(caption_set: str) -> dict[str, str]:
    if caption_set in (ORIGINAL_CAPTIONS, NO_CAPTIONS):
        return {}
    captions = dict(Caption.objects.filter(set_name=caption_set).values_list("image_id", "text"))
    if not captions:
        raise InputError(f"There is no caption set “{caption_set}”.")
    return captions
