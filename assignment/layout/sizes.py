"""How large a picture is printed at each size, and which size suits it."""

from collections.abc import Sequence

from assignment.layout.crops import Box, Crop
from assignment.models.layout import Size
from retrieval.models.images import Image
from retrieval.picture_text.store import Line

COLUMN_CM = 15  # the usual width of a page's text; a format scales the sizes to its own
CM_IN_INCH = 2.54
LOWEST_DPI = 200
# The width and the height that a picture is fitted into.
FRAMES_CM: dict[str, tuple[float, float]] = {
    Size.SMALL: (6, 5.5),
    Size.MEDIUM: (10, 7),
    Size.FULL: (COLUMN_CM, 15),
}
LEGIBLE_LINE_CM = 0.3  # A line is measured with the space around it, so this is type of about seven points.
LOWEST_LINE_CM = 0.22  # About five points, which is taken only to keep a picture sharp.
SHARPEST_LINE_PIXELS = 8  # A lower line is a blur at any size.
# The lines that are expected in an unread drawing: a share of its width, but no fewer pixels than can be read.
USUAL_LINE_SHARE = 0.025
LOW_LINE_PIXELS = 16
LEAST_CONFIDENCE = 0.7
LEAST_LABELS = 3  # Fewer lines in a photo are a sign or a signature.
PANORAMA = 2.2  # width over height
PAPER_WHITE = 240
LEAST_PAPER_SHARE = 0.3


def printed_width(box: Box, size: str) -> float:
    """In centimetres."""
    widest, tallest = FRAMES_CM[size]
    return min(widest, tallest * box.width / box.height)


def dots_per_inch(box: Box, width_cm: float) -> int:
    return round(box.width / width_cm * CM_IN_INCH)


def is_sharp(box: Box, size: str) -> bool:
    return dots_per_inch(box, printed_width(box, size)) >= LOWEST_DPI


def suited_size(image: Image, crop: Crop, lines: Sequence[Line] | None, growth: float) -> Size:
    """The smallest size at which the picture can be made out.

    `lines` are those read in it; None while it is unread. `growth` is as in `Layout`.
    """
    box = crop.box_in(image, growth)
    is_wide = box.width >= PANORAMA * box.height
    is_drawing = _is_on_paper(image)
    if lines is None and is_drawing:  # It may well have labels.
        label_pixels = max(LOW_LINE_PIXELS, USUAL_LINE_SHARE * image.width * growth)
        return _legible_size(box, label_pixels, list(Size) if is_wide else [Size.SMALL, Size.MEDIUM])
    heights = _label_heights(image.height * growth, lines or [])
    if len(heights) >= (1 if is_drawing else LEAST_LABELS):
        label_pixels = heights[len(heights) // 4]  # The lowest quarter may be subscripts and small print.
        return _legible_size(box, label_pixels, list(Size))
    return Size.MEDIUM if is_wide and is_sharp(box, Size.MEDIUM) else Size.SMALL


def _is_on_paper(image: Image) -> bool:
    """Diagrams have a white ground, which few photos do."""
    greys = bytes(image.sketch)
    white = sum(grey >= PAPER_WHITE for grey in greys)
    return white > LEAST_PAPER_SHARE * len(greys)


def _label_heights(picture_height: float, lines: Sequence[Line]) -> list[float]:
    """In pixels, from the lowest."""
    heights = [line.height * picture_height for line in lines if line.confidence >= LEAST_CONFIDENCE]
    return sorted(height for height in heights if height >= SHARPEST_LINE_PIXELS)


def _legible_size(box: Box, label_pixels: float, sizes: list[Size]) -> Size:
    """The first of these at which labels are easy to read. If that is blurred, a sharp one at which they can be."""
    line_cm = {size: label_pixels * printed_width(box, size) / box.width for size in sizes}
    easy = next((size for size in sizes if line_cm[size] >= LEGIBLE_LINE_CM), sizes[-1])
    if is_sharp(box, easy):
        return easy
    sharp = [size for size in sizes if is_sharp(box, size) and line_cm[size] >= LOWEST_LINE_CM]
    return sharp[-1] if sharp else easy
