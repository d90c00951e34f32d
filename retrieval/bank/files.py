"""Pictures' files in storage. Originals may hold GPS positions, so they never leave as they are."""

import threading
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import HttpResponse

from retrieval.bank.thumbnails import full_sizes
from retrieval.models.images import Entry, Image
from retrieval.pixels.files import read_file

MEDIA_TYPES = {"jpg": "image/jpeg", "png": "image/png"}
EXPORT_SIDE = 8000  # over 60 cm at 300 dpi
RATERS_SIDE = 1280

_making_raters_copy = threading.Lock()


def picture_response(image: Image, size: str | None = None) -> HttpResponse:
    """The picture under whichever URL the caller guards: the raters' copy, or that of one of `SIZES`."""
    headers = {"Cache-Control": "private, max-age=31536000, immutable"}
    if size is None:
        return HttpResponse(raters_copy(image), content_type=MEDIA_TYPES["jpg"], headers=headers)
    return HttpResponse(read_file(image.path(size)), content_type=MEDIA_TYPES[image.extension], headers=headers)


def raters_copy(image: Image) -> bytes:
    """The JPEG that raters see, made when it is first wanted.

    Format and size would tell a book's figures from web pictures, so small ones are enlarged as large ones are reduced.
    """
    path = f"{image.original_path}-raters-{RATERS_SIDE}.jpg"
    with suppress(FileNotFoundError):
        return read_file(path)
    with _making_raters_copy:
        if default_storage.exists(path):  # made for another rater meanwhile
            return read_file(path)
        from retrieval.pixels.decoding import uniform_jpeg  # Loads Pillow.

        copy = uniform_jpeg(read_file(image.path("display")), RATERS_SIDE)
        default_storage.save(path, ContentFile(copy))
    return copy


def best_copies(entries: Collection[Entry]) -> dict[int, Image]:
    """By entry id, the largest near-duplicate that may be printed under that entry's credit."""
    copies_by_group: dict[str, list[Entry]] = defaultdict(list)
    copies = Entry.objects.filter(image__group__in={entry.image.group for entry in entries})
    for copy in copies.select_related("image").order_by("pk"):
        copies_by_group[copy.image.group].append(copy)
    fetched = full_sizes(entries)
    best = {}
    for entry in entries:
        allowed = [copy.image for copy in copies_by_group[entry.image.group] if _owed(copy) == _owed(entry)]
        if entry.pk in fetched:  # It is the same work, however the credit has been corrected.
            allowed.append(fetched[entry.pk])
        best[entry.pk] = max([entry.image, *allowed], key=lambda image: image.width)
    return best


def _owed(entry: Entry) -> tuple[str, str]:
    """Who is owed credit, and under which version of which licence. With no author, the source stands for one."""
    owner = " ".join(entry.author_name.casefold().split()) or entry.source
    return owner, entry.terms.label.casefold()


def export_copy(image: Image) -> tuple[bytes, str]:
    """The picture at full resolution without metadata, and its extension: jpg or png."""
    from retrieval.pixels.decoding import decode, encode  # Loads Pillow.

    data = read_file(image.original_path)
    if not image.web_ready:
        pixels = decode(data, EXPORT_SIDE).pixels
        data = encode(pixels, image.extension, quality=95)
    return data, image.extension
