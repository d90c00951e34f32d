"""Reading a stored picture, as bytes or as pixels."""

from typing import TYPE_CHECKING

from django.core.files.storage import default_storage

from retrieval.models.images import SIZES, Image

if TYPE_CHECKING:
    import PIL.Image


def read_file(path: str) -> bytes:
    with default_storage.open(path) as file:
        return file.read()


def open_pixels(image: Image, longest: int = 800) -> "PIL.Image.Image":
    """Upright RGB pixels on white, for a model. Uses no database, so threads may call it."""
    from retrieval.pixels.decoding import decode  # Loads Pillow.

    size = "thumb" if longest <= SIZES["thumb"] else "display"
    return decode(read_file(image.path(size)), longest).pixels
