"""Pictures' files in storage. Originals may hold GPS positions, so they never leave as they are."""

from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING

from django.core.files.storage import default_storage
from django.http import HttpResponse

from retrieval.models.images import SIZES, Entry, Image

if TYPE_CHECKING:
    import PIL.Image

MEDIA_TYPES = {"jpg": "image/jpeg", "png": "image/png"}
EXPORT_SIDE = 8000  # over 60 cm at 300 dpi


def read_file(path: str) -> bytes:
    with default_storage.open(path) as file:
        return file.read()


def open_pixels(image: Image, longest: int = 800) -> "PIL.Image.Image":
    """Upright RGB pixels on white, for a model. Uses no database, so threads may call it."""
    from retrieval.bank.decoding import decode

    return decode(read_file(image.path("thumb" if longest <= SIZES["thumb"] else "display")), longest).pixels


def picture_response(image: Image, size: str = "display") -> HttpResponse:
    """The picture under whichever URL the caller guards. No header names it."""
    return HttpResponse(
        read_file(image.path(size)),
        content_type=MEDIA_TYPES[image.extension],
        headers={"Cache-Control": "private, max-age=31536000, immutable"},
    )


def best_copies(images: Collection[Image]) -> dict[str, Image]:
    """By hash, each picture's largest near-duplicate under the same licence: a larger copy may not be free."""
    groups: dict[str, dict[Image, set[str]]] = defaultdict(lambda: defaultdict(set))
    for entry in Entry.objects.filter(image__group__in={image.group for image in images}).select_related("image"):
        groups[entry.image.group][entry.image].add(entry.licence_code)
    best = {}
    for image in images:
        allowed = groups[image.group][image]
        copies = [copy for copy, licences in groups[image.group].items() if licences <= allowed]
        best[image.pk] = max([image, *copies], key=lambda copy: copy.width)
    return best


def export_copy(image: Image) -> tuple[bytes, str]:
    """The picture at full resolution without metadata, and its extension: jpg or png."""
    from retrieval.bank.decoding import decode, encode

    data = read_file(image.original_path)
    if not image.web_ready:
        data = encode(decode(data, EXPORT_SIDE).pixels, image.extension, quality=95)
    return data, image.extension
