"""Browsing and searching the bank. A picture and its near-duplicates make one hit."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.core.files.uploadedfile import UploadedFile
from django.core.signing import BadSignature, TimestampSigner
from django.db.models import Count, QuerySet

from enrich_site.errors import InputError
from enrich_site.jobs.queue import ask, enqueue
from enrich_site.models import Job, User
from enrich_site.uploads import KEPT_SECONDS, stash
from retrieval.models.images import Collection, Entry, Image

PAGE = 48
MAX_EXAMPLE_BYTES = 50 * 2**20
SIGNER = TimestampSigner(salt="search by picture")
EMBED_JOB = "retrieval.encoders.jobs.embed_job"
FILE_NAME = re.compile(r"\S*(_|\.[A-Za-z]{3,4}$)\S*")


@dataclass
class Query:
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

    def admits(self, entry: Entry) -> bool:
        return self.collection in (None, entry.collection) and self.licence in ("", entry.licence_code)


@dataclass
class Hit:
    entry: Entry
    copies: int
    score: float | None = None


@dataclass
class Results:
    hits: list[Hit] = field(default_factory=list)
    before: int | None = None  # for the next page, if there is one
    pending: int = 0  # pictures that could not be searched, for lack of a vector


def find_pictures(query: Query) -> Results:
    if query.text and (query.blocked or FILE_NAME.fullmatch(query.text)):
        named = _browse(query, query.entries().filter(name__icontains=query.text), collapse=False)
        if named.hits or query.blocked:
            return named
    return _search(query) if query.text or query.like or query.upload else _browse(query, query.entries())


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


def prepare_search(user_id: int, collection: Collection | None = None) -> Job:
    """Queue the embedding of whatever has no vector yet."""
    user = User.objects.filter(pk=user_id).first()
    title = f"Prepare {collection or 'the pictures'} for search"
    return enqueue(EMBED_JOB, title, user=user, lane="gpu", collection_id=collection.pk if collection else None)


def _browse(query: Query, entries: QuerySet[Entry], collapse: bool = True) -> Results:
    rows = list((entries.filter(pk__lt=query.before) if query.before else entries)[: PAGE + 1])
    groups = _groups(entry.image.group for entry in rows)
    hits = [
        Hit(entry, _copies(groups[entry.image.group]))
        for entry in rows[:PAGE]
        if not collapse or entry == next(filter(query.admits, groups[entry.image.group]), None)
    ]
    return Results(hits, before=rows[PAGE - 1].pk if len(rows) > PAGE else None)


def _search(query: Query) -> Results:
    found = ask(
        "retrieval.ranking.search.search",
        text=query.text,
        image=query.like,
        upload=query.upload and _example_named(query.upload),
        collection_id=query.collection.pk if query.collection else None,
        licences=[query.licence] if query.licence else [],
        limit=PAGE,
    )
    scores = {result["image"]: result["score"] for result in found["results"]}
    group_of = dict(Image.objects.filter(pk__in=scores).values_list("pk", "group"))
    groups = _groups(group_of.values())
    hits = []
    for sha256, score in scores.items():
        group = groups.pop(group_of.get(sha256, ""), [])
        if entry := next(filter(query.admits, group), None):
            hits.append(Hit(entry, _copies(group), score))
    return Results(hits, pending=found["pending"])


def _groups(groups: Iterable[str]) -> dict[str, list[Entry]]:
    """The entries of each group, the largest picture first."""
    found = defaultdict(list)
    entries = Entry.objects.filter(image__group__in=set(groups)).select_related("image__rating_summary", "collection")
    for entry in entries.order_by("-image__width", "-pk"):
        found[entry.image.group].append(entry)
    return found


def _copies(group: list[Entry]) -> int:
    return len({entry.image_id for entry in group})
