"""Writing a new picture's files: its original, and a copy in each size that pages show."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from enrich_site.errors import InputError
from retrieval.bank import likeness
from retrieval.models.images import SIZES, Image
from retrieval.pixels import decoding


def write_copies(sha256: str, data: bytes) -> Image | InputError:
    """Return the picture's unsaved row, or why it cannot be read. Uses no database, so threads may call it."""
    try:
        decoded = decoding.decode(data, SIZES["display"])
    except InputError as error:
        return error.with_traceback(None)  # its frames would keep the pixels alive
    pixels_by_size = {size: decoding.fit(decoded.pixels, longest) for size, longest in SIZES.items()}
    image = Image(
        sha256=sha256,
        group=sha256,
        width=decoded.size[0],
        height=decoded.size[1],
        extension=decoded.extension,
        web_ready=decoded.web_ready,
        sketch=likeness.sketch_of(pixels_by_size["thumb"]),
    )
    default_storage.save(image.original_path, ContentFile(data))
    # Sizes that would be the same share a path.
    pixels_by_path = {image.path(size): pixels for size, pixels in pixels_by_size.items()}
    for path, pixels in pixels_by_path.items():
        if path != image.original_path:
            default_storage.save(path, ContentFile(decoding.encode(pixels, image.extension)))
    return image
