"""A PDF's pictures, as its pages show them."""

import ctypes
import io
import math
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from enrich_site.errors import InputError

if TYPE_CHECKING:
    from PIL import Image

MAX_PICTURE_PIXELS = 100_000_000
# Of 255.
_ONE_COLOUR = 48
_FAINT = 200
_SHARP_EDGE = 64

Bounds = tuple[float, float, float, float]  # left, bottom, right, top


def place_on_page(image: pdfium.PdfImage) -> Bounds:
    """Where its visible part stands. PDFium measures a picture in a group from that group."""
    bounds = _visible_bounds(image)
    group = image.container
    while group is not None:
        bounds = group.get_matrix().on_rect(*bounds)
        group = group.container
    return bounds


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
    """The file that the PDF holds, or a PNG if the page shows it masked, cropped, turned or mirrored."""
    output = io.BytesIO()
    matrix = image.get_matrix()
    is_upright = matrix.a > 0 and matrix.d > 0 and not matrix.b and not matrix.c
    if _is_opaque(_rendered(image, full_size=False)) and is_upright and not _is_cropped(image):
        try:
            image.extract(output)
        except pdfium.PdfiumError as error:
            raise InputError("the picture is damaged") from error
    else:
        _cropped(_rendered(image, full_size=True), image).save(output, "PNG", compress_level=1)
    return output.getvalue()


def _visible_bounds(image: pdfium.PdfImage) -> Bounds:
    """Its bounds within those of each path that clips it."""
    left, bottom, right, top = image.get_bounds()
    clip = raw.FPDFPageObj_GetClipPath(image)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        count = raw.FPDFClipPath_CountPathSegments(clip, path)
        points = [_point(raw.FPDFClipPath_GetPathSegment(clip, path, index)) for index in range(count)]
        if points:
            left = max(left, min(x for x, _ in points))
            right = min(right, max(x for x, _ in points))
            bottom = max(bottom, min(y for _, y in points))
            top = min(top, max(y for _, y in points))
    return left, bottom, max(left, right), max(bottom, top)


def _point(segment: raw.FPDF_PATHSEGMENT) -> tuple[float, float]:
    x = ctypes.c_float()
    y = ctypes.c_float()
    raw.FPDFPathSegment_GetPoint(segment, x, y)
    return x.value, y.value


def _is_cropped(image: pdfium.PdfImage) -> bool:
    """By more than the point that a frame may cover."""
    return any(abs(whole - part) > 1 for whole, part in zip(image.get_bounds(), _visible_bounds(image), strict=True))


def _cropped(pixels: "Image.Image", image: pdfium.PdfImage) -> "Image.Image":
    if not _is_cropped(image):
        return pixels
    whole_left, whole_bottom, whole_right, whole_top = image.get_bounds()
    across = pixels.width / (whole_right - whole_left)
    down = pixels.height / (whole_top - whole_bottom)
    left, bottom, right, top = _visible_bounds(image)
    first_column = math.floor((left - whole_left) * across)
    last_column = math.ceil((right - whole_left) * across)
    first_row = math.floor((whole_top - top) * down)
    last_row = math.ceil((whole_top - bottom) * down)
    return pixels.crop((first_column, first_row, last_column, last_row))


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
