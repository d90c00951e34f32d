"""The file of a picture in an exported book."""

from assignment.layout.layouts import Layout
from assignment.layout.sizes import CM_IN_INCH
from retrieval.bank.files import EXPORT_SIDE, export_copy
from retrieval.books.own_export.crop_marks import CropMark, marked
from retrieval.pixels.files import read_file

WORTH_REDUCING = 1.5  # times as many dots as are needed


def printed_file(layout: Layout, most_dpi: int | None = None) -> bytes:
    """Without metadata. What a crop cuts off is not in the file, since an editor may have wanted nobody to see it."""
    image = layout.image
    is_reduced = most_dpi is not None and layout.dpi > WORTH_REDUCING * most_dpi
    if not (is_reduced or layout.is_cropped):
        return export_copy(image)[0]
    from retrieval.pixels.decoding import decode, encode  # Loads Pillow.

    longest = EXPORT_SIDE
    if most_dpi is not None and is_reduced:
        scale = layout.width_cm / CM_IN_INCH * most_dpi / layout.box.width
        longest = min(longest, max(1, round(max(image.width, image.height) * scale)))
    pixels = decode(read_file(image.original_path), longest).pixels
    if not layout.is_cropped:
        return encode(pixels, image.extension, quality=92)
    box = layout.crop.box(pixels.width, pixels.height)
    kept = pixels.crop((box.x, box.y, box.x + box.width, box.y + box.height))
    return marked(kept, image.extension, CropMark(image.sha256, list(layout.crop)))
