"""Items before they are stored. A campaign can have a million, and these are much smaller than model objects."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotation.models.items import Item, ItemPicture, Passage
from annotation.models.systems import Link

MAX_ITEMS = 1_000_000


@dataclass(eq=False, slots=True, kw_only=True)
class NewPassage:
    """The values of a `Passage`. Items that share this object share the stored passage."""

    reading_order: int  # Passages are stored from the lowest to the highest.
    key: str
    title: str = ""
    book: str = ""
    subject: str = ""
    subsections: list[dict[str, str]] = field(default_factory=list)
    text: str = ""
    sentences: list[Any] = field(default_factory=list)
    paragraph_id: int | None = None


class NewItemPicture(NamedTuple):
    """The values of an `ItemPicture`."""

    image_id: str
    name: str
    system: str = ""
    subsection: str = ""
    position: int = 1


@dataclass(slots=True)
class NewItem:
    """The values of an `Item`, with its passage and its pictures."""

    passage: NewPassage
    pictures: list[NewItemPicture]
    score: float | None = None
    guess: list[Any] | None = None


@dataclass(frozen=True)
class PlannedItems:
    items: list[NewItem]
    systems: list[dict[str, Any]] = field(default_factory=list)  # for `Campaign.systems`
    links: list[Link] = field(default_factory=list)  # for `set_links`


def copies_of(items: QuerySet[Item]) -> list[NewItem]:
    """Stored items, in their order, ready to be stored in another campaign."""
    passages = {}
    for passage in Passage.objects.filter(pk__in=items.values("passage")).iterator():
        passages[passage.pk] = NewPassage(
            reading_order=passage.pk,
            key=passage.key,
            title=passage.title,
            book=passage.book,
            subject=passage.subject,
            subsections=passage.subsections,
            text=passage.text,
            sentences=passage.sentences,
            paragraph_id=passage.paragraph_id,
        )

    copies = {}
    for item_id, passage_id, score, guess in items.order_by("position").values_list("pk", "passage", "score", "guess"):
        copies[item_id] = NewItem(passages[passage_id], [], score, guess)

    pictures = ItemPicture.objects.filter(item__in=items).order_by("pk")
    for item_id, *values in pictures.values_list("item", *NewItemPicture._fields):
        copies[item_id].pictures.append(NewItemPicture(*values))
    return list(copies.values())
