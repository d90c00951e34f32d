"""Which pictures are still to be read."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from enrich_site.batches import batches
from retrieval.models.images import Collection, Entry, Image
from retrieval.models.picture_text import PictureText
from retrieval.picture_text.store import HASHES_PER_QUERY


def count_unread() -> int:
    """Two counts are far quicker than a join."""
    return max(0, Image.objects.count() - PictureText.objects.count())


def unread_pictures() -> QuerySet[Image]:
    return Image.objects.filter(picture_text=None).order_by("pk")


def without_caption(pictures: QuerySet[Image]) -> QuerySet[Image]:
    """Those of which ranking knows only the pixels. For a book's own figures, it may not read the book's captions."""
    described = Entry.objects.filter(image=OuterRef("pk")).exclude(caption="", alt="")
    described = described.exclude(collection__kind=Collection.Kind.BOOK)
    return pictures.exclude(Exists(described))


def unread_without_caption(hashes: Iterable[str]) -> list[str]:
    """Those of these pictures for which reading improves the suggestions."""
    found: list[str] = []
    for chunk in batches(sorted(set(hashes)), HASHES_PER_QUERY):
        pictures = without_caption(unread_pictures().filter(pk__in=chunk))
        found += pictures.values_list("pk", flat=True)
    return found


def unread_or_unreadable(collection: Collection | None) -> list[str]:
    """Every picture of the collection, or of the bank, that has not been read well; those without a caption first."""
    pictures = Image.objects.exclude(picture_text__unreadable=False).order_by("pk")
    if collection:
        pictures = pictures.filter(pk__in=collection.entries.values("image"))
    first = set(without_caption(pictures).values_list("pk", flat=True))
    return sorted(pictures.values_list("pk", flat=True), key=lambda sha256: sha256 not in first)
