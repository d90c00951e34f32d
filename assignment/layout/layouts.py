"""A picture as it will be printed: which copy, which part of it, and how large. Cards and exports share this."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from assignment.layout.crops import Box, Crop, crop_objection
from assignment.layout.sizes import (
    CM_IN_INCH,
    COLUMN_CM,
    LOWEST_DPI,
    dots_per_inch,
    is_sharp,
    printed_width,
    suited_size,
)
from assignment.models.layout import Size
from retrieval.bank.files import best_copies
from retrieval.bank.thumbnails import awaited_widths
from retrieval.models.images import Entry, Image
from retrieval.picture_text.store import stored_lines

OWN_FIGURE_CM = 12  # the longer side of one of the book's own pictures
SCREEN_DPI = 96


class Wish(Protocol):
    """A picture with what an editor has asked for, as a `SizeAndCrop` has it."""

    @property
    def entry(self) -> Entry: ...
    @property
    def size(self) -> str: ...
    @property
    def crop(self) -> list[float]: ...


@dataclass(frozen=True)
class Layout:
    image: Image  # the copy that is printed
    crop: Crop
    size: str  # a `Size`; empty for one of the book's own
    width_cm: float
    crop_objection: str = ""  # why it may not be cropped
    growth: float = 1  # how many times wider the full size will be, while `image` is a thumbnail from the web

    size_choices = Size.choices

    @property
    def is_cropped(self) -> bool:
        return self.crop != Crop()

    @property
    def box(self) -> Box:
        return self.crop.box_in(self.image)

    @property
    def share(self) -> float:
        """Of the width of the page's text."""
        return self.width_cm / COLUMN_CM

    @property
    def dpi(self) -> int:
        return dots_per_inch(self.box, self.width_cm)

    @property
    def expected_dpi(self) -> int:
        """Once the full size is here."""
        return dots_per_inch(self.crop.box_in(self.image, self.growth), self.width_cm)

    @property
    def is_too_small(self) -> bool:
        """Whether it has too few pixels for print at this size."""
        return self.expected_dpi < LOWEST_DPI

    @property
    def sharp_size(self) -> Size | None:
        """The largest size for which it has enough pixels."""
        box = self.crop.box_in(self.image, self.growth)
        for size in reversed(Size):
            if is_sharp(box, size):
                return size
        return None


def layouts_of(wishes: Sequence[Wish]) -> list[Layout]:
    """One for each wish. A crop is ignored if the picture's licence has been changed to one that forbids it."""
    entries = [wish.entry for wish in wishes]
    best = best_copies(entries)
    awaited = awaited_widths(entries)
    lines = stored_lines({wish.entry.image_id for wish in wishes} | {image.pk for image in best.values()})
    layouts = []
    for wish in wishes:
        image = best[wish.entry.pk]
        objection = crop_objection(wish.entry)
        crop = Crop() if objection else Crop(*wish.crop)
        growth = max(1, awaited.get(wish.entry.pk, 0) / image.width)
        size = wish.size or suited_size(image, crop, lines.get(image.pk, lines.get(wish.entry.image_id)), growth)
        layouts.append(Layout(image, crop, size, printed_width(crop.box_in(image), size), objection, growth))
    return layouts


def own_layout(image: Image) -> Layout:
    """One of the book's own pictures, which is never larger than on a screen."""
    box = Crop().box_in(image)
    width_cm = OWN_FIGURE_CM * box.width / max(box.width, box.height)
    on_screen_cm = box.width / SCREEN_DPI * CM_IN_INCH
    return Layout(image, Crop(), "", min(width_cm, on_screen_cm))
