"""Fetching the full size of thumbnails that an editor has accepted.

It joins the bank as a larger copy of the thumbnail, which `bank.files.best_copies` then prints.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from django.db import transaction

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.bank import likeness
from retrieval.bank.editing import remove_entries
from retrieval.bank.store import store_pictures
from retrieval.bank.thumbnails import awaiting_full_size
from retrieval.models.images import Entry, Image
from retrieval.models.web import WebPicture
from retrieval.picture_sources.gathering import sleep_in_job
from retrieval.picture_sources.web import WebPictures
from retrieval.wikimedia.fetch import UnreachableError
from retrieval.wikimedia.policy import SHORT_JOB

FAILURES_IN_AN_OUTAGE = 2  # in a row, after which a source is not asked for the other pictures


def fetch_full_sizes(entries: Collection[Entry], progress: Progress = SILENT) -> list[str]:
    """Fetch those that are missing. Returns a sentence on each entry that remains a thumbnail."""
    awaited = list(awaiting_full_size(entries).select_related("entry__image", "entry__collection").order_by("pk"))
    if not awaited:
        return []
    notes = []
    failures: dict[str, list[UnreachableError]] = {}  # by source, since its last success
    with WebPictures("en", SHORT_JOB, partial(sleep_in_job, progress)) as web:
        for mark in progress.track(awaited, "Fetching pictures at full size"):
            try:
                _fetch_unless_down(web, mark, failures)
            except InputError as error:
                reason = str(error).rstrip(".")
                notes.append(f"{mark.entry.name} is only a thumbnail ({reason}).")
    return notes


def _fetch_unless_down(web: WebPictures, mark: WebPicture, failures: dict[str, list[UnreachableError]]) -> None:
    if not awaiting_full_size([mark.entry]).exists():
        return  # Another job was quicker.
    source, _, _ = mark.reference.partition(":")
    in_a_row = failures.setdefault(source, [])
    if len(in_a_row) >= FAILURES_IN_AN_OUTAGE:
        raise in_a_row[-1]
    try:
        _fetch(web, mark)
    except UnreachableError as error:
        in_a_row.append(error)
        raise
    in_a_row.clear()


def _fetch(web: WebPictures, mark: WebPicture) -> None:
    thumbnail = mark.entry
    # It gets the words and the credit that the editor has seen, and perhaps corrected.
    details = {name: getattr(thumbnail, name) for name in (*Entry.DETAILS, "caption_language")}
    picture = replace(web.full_size(mark.reference), name=thumbnail.name, **details)
    report = store_pictures(thumbnail.collection, [picture])
    if report.skipped:
        _, reason = report.skipped[0]
        raise InputError(reason)
    image = Image.objects.get(pk=report.hashes[0] or "")
    if not _looks_the_same(image, thumbnail.image):
        if report.added:
            remove_entries(Entry.objects.filter(pk=report.entry_ids[0] or 0))
        raise InputError("the file on its site has been replaced by another picture.")
    with transaction.atomic():
        # The bank's own test for copies is stricter, and fails a drawing that is drawn anew for each width.
        Image.objects.filter(pk=image.pk).update(group=thumbnail.image.group, blocked=thumbnail.image.blocked)
        WebPicture.objects.filter(pk=mark.pk).update(full_size=image)


def _looks_the_same(image: Image, thumbnail: Image) -> bool:
    if not likeness.same_shape((image.width, image.height), (thumbnail.width, thumbnail.height)):
        return False
    [distance] = likeness.sketch_distances(bytes(image.sketch), [bytes(thumbnail.sketch)])
    return bool(distance <= likeness.MAX_SKETCH_DISTANCE)
