"""A comment in the file of a cropped picture, by which an import finds the whole one. Word renames files."""

import io
import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL import Image

_EDGE = rb" ([01]\.\d{4})"
_MARK = re.compile(rb"Enrich: cropped from ([0-9a-f]{64}) at" + _EDGE * 4)
_SEARCHED_BYTES = 4096


class CropMark(NamedTuple):
    sha256: str  # of the whole picture
    edges: list[float]  # left, top, right and bottom, from 0 to 1


def marked(pixels: "Image.Image", extension: str, mark: CropMark) -> bytes:
    """A JPEG or PNG with no other metadata."""
    from PIL.PngImagePlugin import PngInfo

    comment = f"Enrich: cropped from {mark.sha256} at " + " ".join(f"{edge:.4f}" for edge in mark.edges)
    pixels.info = {}
    output = io.BytesIO()
    if extension == "png":
        texts = PngInfo()
        texts.add_text("Comment", comment)
        pixels.save(output, "PNG", pnginfo=texts)
    else:
        pixels.save(output, "JPEG", quality=95, comment=comment)
    return output.getvalue()


def read_mark(data: bytes) -> CropMark | None:
    found = _MARK.search(data[:_SEARCHED_BYTES])
    if not found:
        return None
    sha256, *edges = found.groups()
    left, top, right, bottom = map(float, edges)
    if not (left < right <= 1 and top < bottom <= 1):
        return None
    return CropMark(sha256.decode(), [left, top, right, bottom])
