"""A PDF's pictures, as its pages show them."""

import io
import math
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from enrich_site.errors import InputError

if TYPE_CHECKING:
    from PIL import Image

MAX_PICTURE_PIXELS = 100_000_000
# Of 255.
_ONE_COLOUR = 48
_FAINT = 200
_SHARP_EDGE = 64


def is_shadow(image: pdfium.PdfImage) -> bool:
    """Whether it is a patch of one colour that lets the page through, and is either faint or blurred."""
    from PIL import ImageChops, ImageFilter

    try:
        shown = _rendered(image, full_size=False)
    except InputError:
        return False  # It is reported when it is read.
    opacity = shown.getchannel("A")
    if _is_opaque(shown) or not _has_one_colour(shown):
        return False
    if max(opacity.tobytes()) < _FAINT:
        return True
    steps = ImageChops.difference(opacity, opacity.filter(ImageFilter.MinFilter(3)))
    return max(steps.tobytes()) < _SHARP_EDGE


def picture_file(image: pdfium.PdfImage) -> bytes:
    """The file that the PDF holds, or a PNG if the page shows it masked, turned or mirrored."""
    output = io.BytesIO()
    matrix = image.get_matrix()
    is_upright = matrix.a > 0 and matrix.d > 0 and not matrix.b and not matrix.c
    if _is_opaque(_rendered(image, full_size=False)) and is_upright:
        try:
            image.extract(output)
        except pdfium.PdfiumError as error:
            raise InputError("the picture is damaged") from error
    else:
        _rendered(image, full_size=True).save(output, "PNG", compress_level=1)
    return output.getvalue()


def _rendered(image: pdfium.PdfImage, full_size: bool) -> "Image.Image":
    """RGBA pixels with its mask applied. Unless `full_size`, there is one for each point of the page."""
    left, bottom, right, top = image.get_bounds()
    if max(math.prod(image.get_px_size()), (right - left) * (top - bottom)) > MAX_PICTURE_PIXELS:
        raise InputError(f"more than {MAX_PICTURE_PIXELS:,} pixels")
    try:
        pixels: Image.Image = image.get_bitmap(render=True, scale_to_original=full_size).to_pil()
    except pdfium.PdfiumError as error:
        raise InputError("the picture is damaged") from error
    return pixels.convert("RGBA")


def _is_opaque(pixels: "Image.Image") -> bool:
    """The rim does not count, where a picture ends within a pixel."""
    inner = pixels.getchannel("A").crop((1, 1, max(2, pixels.width - 1), max(2, pixels.height - 1)))
    return not any(inner.histogram()[:255])


def _has_one_colour(pixels: "Image.Image") -> bool:
    visible = pixels.getchannel("A").point(lambda opacity: 255 if opacity > 16 else 0)
    for band in "RGB":
        counts = pixels.getchannel(band).histogram(visible)
        values = [value for value, count in enumerate(counts) if count]
        if values and values[-1] - values[0] > _ONE_COLOUR:
            return False
    return True
