"""Browsing and searching the bank. A picture and its near-duplicates make one hit."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.core.files.uploadedfile import UploadedFile
from django.core.signing import BadSignature, TimestampSigner
from django.db.models import Count, F, QuerySet
from django.db.models.lookups import Exact

from enrich_site.errors import InputError
from enrich_site.uploads import KEPT_SECONDS, stash
from retrieval.bank.jobs import search_pictures
from retrieval.models.images import Collection, Entry, Image

PAGE = 48
MAX_EXAMPLE_BYTES = 50 * 2**20
SIGNER = TimestampSigner(salt="search by picture")

FILE_NAME = re.compile(r"\S*(_|\.[A-Za-z]{3,4}$)\S*")


@dataclass
class PictureQuery:
    text: str = ""
    like: str = ""  # the hash of a picture
    upload: str = ""  # from `stash_example`
    collection: Collection | None = None
    licence: str = ""
    blocked: bool = False
    before: int | None = None  # where browsing goes on; an offset would get slower with every page

    def entries(self) -> QuerySet[Entry]:
        entries = Entry.objects.select_related("image__rating_summary", "collection").order_by("-pk")
        if self.collection:
            entries = entries.filter(collection=self.collection)
        if self.licence:
            entries = entries.filter(licence_code=self.licence)
        blocked = Image.objects.filter(blocked=True)  # few, so counting needs no join over the whole bank
        return entries.filter(image__in=blocked) if self.blocked else entries.exclude(image__in=blocked)

    def first_admitted(self, entries: list[Entry]) -> Entry | None:
        """The first entry in the chosen collection and under the chosen licence."""
        for entry in entries:
            if self.collection in (None, entry.collection) and self.licence in ("", entry.licence_code):
                return entry
        return None


@dataclass
class Hit:
    entry: Entry
    copies: int
    score: float | None = None


@dataclass
class SearchResults:
    hits: list[Hit] = field(default_factory=list)
    before: int | None = None  # for the next page, if there is one
    pending: int = 0  # pictures that could not be searched, for lack of a vector
    weak: bool = False  # Nothing fits the words well, and the hits are only the nearest.


def find_pictures(query: PictureQuery) -> SearchResults:
    """Look for a file's name if the words seem to be one, or else search by words and meaning, or else browse."""
    if query.text and (query.blocked or FILE_NAME.fullmatch(query.text)):
        named = _browse(query, query.entries().filter(name__icontains=query.text), collapse=False)
        if named.hits or query.blocked:
            return named
    if query.text or query.like or query.upload:
        return _search(query)
    return _browse(query, query.entries())


def stash_example(file: UploadedFile) -> str:
    """Keep a picture to search by. The name is signed, as it travels in an address and is then read from storage."""
    if (file.size or 0) > MAX_EXAMPLE_BYTES:
        raise InputError(f"{file.name}: larger than the limit of {MAX_EXAMPLE_BYTES >> 20} MB")
    file.name = "example"
    return SIGNER.sign(stash(file))


def _example_named(token: str) -> str:
    try:
        return SIGNER.unsign(token, max_age=KEPT_SECONDS)
    except BadSignature:
        raise InputError("The picture to search by is no longer here. Choose it again.") from None


def counted_collections() -> QuerySet[Collection]:
    return Collection.objects.annotate(size=Count("entries")).order_by("name", "pk")


def _browse(query: PictureQuery, entries: QuerySet[Entry], collapse: bool = True) -> SearchResults:
    """One page of entries. With `collapse`, only its largest picture stands for a group of near-duplicates."""
    if query.before:
        entries = entries.filter(pk__lt=query.before)
    rows = list(entries[: PAGE + 1])
    groups = _groups(entry.image.group for entry in rows)
    hits = []
    for entry in rows[:PAGE]:
        group = groups[entry.image.group]
        if not collapse or entry == query.first_admitted(group):
            hits.append(Hit(entry, _copies(group)))
    has_next_page = len(rows) > PAGE
    return SearchResults(hits, before=rows[PAGE - 1].pk if has_next_page else None)


def _search(query: PictureQuery) -> SearchResults:
    found = search_pictures.ask(
        text=query.text,
        image=query.like,
        upload=_example_named(query.upload) if query.upload else "",
        collection_id=query.collection.pk if query.collection else None,
        licences=[query.licence] if query.licence else [],
        limit=PAGE,
    )
    scores = {result["image"]: result["score"] for result in found.results}
    group_of = dict(Image.objects.filter(pk__in=scores).values_list("pk", "group"))
    groups = _groups(group_of.values())
    hits = []
    for sha256, score in scores.items():
        group = groups.pop(group_of.get(sha256, ""), [])
        entry = query.first_admitted(group)
        if entry:
            hits.append(Hit(entry, _copies(group), score))
    return SearchResults(hits, pending=found.pending, weak=found.weak)


def _groups(groups: Iterable[str]) -> dict[str, list[Entry]]:
    """The entries of each group, the largest picture first, and of one size those whose licence is known."""
    found = defaultdict(list)
    entries = Entry.objects.filter(image__group__in=set(groups)).select_related("image__rating_summary", "collection")
    is_unknown = Exact(F("licence_code"), "unknown")
    for entry in entries.order_by("-image__width", is_unknown, "-pk"):
        found[entry.image.group].append(entry)
    return found


def _copies(group: list[Entry]) -> int:
    return len({entry.image_id for entry in group})
