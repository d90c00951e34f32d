"""The pictures that a run may choose from."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.bank.thumbnails import choosable
from retrieval.models.books import Book
from retrieval.models.images import ORIGINAL_CAPTIONS, Caption, Collection, Entry
from retrieval.picture_text.store import stored_texts
from retrieval.ranking.descriptions import caption_with_alt

NO_CAPTIONS = ""  # the caption set that leaves only the pixels, and the text in them
LONGEST_LABEL = 1500  # characters
WORD_OR_YEAR = re.compile(r"[^\W\d]{3}|[\u3040-\u9fff]|\b(1\d|20)\d\d\b")


@dataclass(frozen=True)
class Bank:
    """Parallel lists in the order of the hashes, so that the order of import cannot matter."""

    images: list[str]  # hashes
    entry_ids: list[int]
    names: list[str]
    captions: list[str]  # empty where a picture has none
    labels: list[str]  # the text in each picture; empty where it has none, or has not been read yet
    index: dict[str, int]  # by hash; a near-duplicate leads to the copy that stands for it
    caption_set: str

    def __len__(self) -> int:
        return len(self.images)

    @property
    def signature(self) -> dict[str, Any]:
        """What runs and evaluations record of the bank. The digest changes with any picture, caption or label."""
        labels = self.labels if any(self.labels) else []
        contents = "\0".join(self.images + self.captions + labels)
        digest = hashlib.sha256(contents.encode()).hexdigest()[:16]
        return {"pictures": len(self), "caption_set": self.caption_set, "digest": digest}


class PictureCopy(NamedTuple):
    """One entry of a picture. Of a group of near-duplicates, the copy that sorts first stands for all."""

    minus_width: int  # so that the widest sorts first
    licence_is_unknown: bool
    image: str
    entry_id: int
    name: str


def load_bank(
    book: Book | None = None,
    collections: Iterable[Collection] | None = None,
    caption_set: str = ORIGINAL_CAPTIONS,
    progress: Progress = SILENT,
) -> Bank:
    """The unblocked pictures of these collections (or of all), the largest of each group of near-duplicates.

    A group gets the longest of its captions. What `book` itself says about its figures is left out: it would give
    Gold away.
    """
    entries = Entry.objects.all()
    if collections is not None:
        entries = entries.filter(collection__in=list(collections))
    progress.start("Listing pictures", entries.count())
    named = named_captions(caption_set)
    own_collection = book.collection_id if book else None

    group_of_image: dict[str, str] = {}
    copy_of_group: dict[str, PictureCopy] = {}
    caption_of_group: dict[str, str] = {}
    # Rows, not model instances: there may be hundreds of thousands.
    rows = choosable(entries).values_list(
        "pk", "name", "collection", "caption", "alt", "licence_code", "image", "image__group", "image__width"
    )
    for pk, name, collection, caption, alt, licence, image, group, width in rows.iterator():
        progress.advance()
        group_of_image[image] = group

        copy = PictureCopy(-width, licence == "unknown", image, pk, name)
        if group not in copy_of_group or copy < copy_of_group[group]:
            copy_of_group[group] = copy

        if caption_set == ORIGINAL_CAPTIONS and collection != own_collection:
            text = caption_with_alt(caption, alt)
        else:
            text = named.get(image, "")
        caption_of_group[group] = _longer(text, caption_of_group.get(group, ""))
    if not copy_of_group:
        raise InputError("There are no pictures to choose from. Import some first.")

    groups = sorted(copy_of_group, key=lambda group: copy_of_group[group].image)
    copies = [copy_of_group[group] for group in groups]
    place_of_group = {group: place for place, group in enumerate(groups)}
    images = [copy.image for copy in copies]
    texts_in_pictures = stored_texts(images)
    return Bank(
        images=images,
        entry_ids=[copy.entry_id for copy in copies],
        names=[copy.name for copy in copies],
        captions=[caption_of_group[group] for group in groups],
        labels=[_as_label(texts_in_pictures.get(image, "")) for image in images],
        index={image: place_of_group[group] for image, group in group_of_image.items()},
        caption_set=caption_set,
    )


def _as_label(text_in_picture: str) -> str:
    """One line, without the numbers and marks that only clutter its meaning."""
    lines = [line for line in text_in_picture.splitlines() if WORD_OR_YEAR.search(line)]
    return " ".join(lines)[:LONGEST_LABEL]


def _longer(first: str, second: str) -> str:
    """A tie goes by the alphabet, so that the order of import cannot matter."""
    if len(first) == len(second):
        return max(first, second)
    return first if len(first) > len(second) else second


def named_captions(caption_set: str) -> dict[str, str]:
    """A stored set's captions by the picture's hash. The imported captions and "no captions" are no such set."""
    if caption_set in (ORIGINAL_CAPTIONS, NO_CAPTIONS):
        return {}
    captions = dict(Caption.objects.filter(set_name=caption_set).values_list("image_id", "text"))
    if not captions:
        raise InputError(f"There is no caption set “{caption_set}”.")
    return captions
