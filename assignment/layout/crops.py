"""The part of a picture that is printed."""

from collections.abc import Sequence
from typing import NamedTuple

from enrich_site.errors import InputError
from retrieval.models.images import Entry, Image

LEAST_SHARE = 0.05  # of the width and of the height
DECIMALS = 4


class Box(NamedTuple):
    """A rectangle in pixels."""

    x: int
    y: int
    width: int
    height: int


class Crop(NamedTuple):
    """Edges as shares of the picture's width and height, so that they suit every copy of it."""

    left: float = 0
    top: float = 0
    right: float = 1
    bottom: float = 1

    def box(self, width: int, height: int) -> Box:
        """What it keeps of a picture of this size: at least one pixel."""
        x = min(round(self.left * width), width - 1)
        y = min(round(self.top * height), height - 1)
        return Box(x, y, max(1, round(self.right * width) - x), max(1, round(self.bottom * height) - y))

    def box_in(self, image: Image, growth: float = 1) -> Box:
        return self.box(round(image.width * growth), round(image.height * growth))


def checked_crop(edges: Sequence[float]) -> list[float]:
    """A crop as it is stored: its four edges, or none if it keeps the whole picture."""
    if not edges:
        return []
    if len(edges) != len(Crop._fields) or not all(0 <= edge <= 1 for edge in edges):
        raise InputError("A crop is four numbers from 0 to 1: its left, top, right and bottom edge.")
    crop = Crop(*(round(float(edge), DECIMALS) for edge in edges))
    shorter_side = min(crop.right - crop.left, crop.bottom - crop.top)
    if round(shorter_side, DECIMALS) < LEAST_SHARE:
        raise InputError(f"A crop must keep at least {LEAST_SHARE:.0%} of the picture's width and height.")
    return [] if crop == Crop() else list(crop)


def crop_objection(entry: Entry) -> str:
    """Why this picture may not be cropped; empty if it may."""
    if entry.terms.code.endswith("-nd"):
        return f"Its licence, {entry.terms.label}, allows no changed copies, so it cannot be cropped."
    return ""


def check_may_crop(entry: Entry, edges: Sequence[float]) -> None:
    if edges and crop_objection(entry):
        raise InputError(crop_objection(entry))
