"""A picture as it will be printed: which copy, which part of it, and how large. Cards and exports share this."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from assignment.layout.crops import Box, Crop, crop_objection
from assignment.layout.sizes import CM_IN_INCH, COLUMN_CM, LOWEST_DPI, dots_per_inch, printed_width, suited_size
from assignment.models.layout import Size
from retrieval.bank.files import best_copies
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
    def is_too_small(self) -> bool:
        """Whether it has too few pixels for print at this size."""
        return self.dpi < LOWEST_DPI

    @property
    def sharp_size(self) -> Size | None:
        """The largest size for which it has enough pixels."""
        for size in reversed(Size):
            if dots_per_inch(self.box, printed_width(self.box, size)) >= LOWEST_DPI:
                return size
        return None


def layouts_of(wishes: Sequence[Wish]) -> list[Layout]:
    """One for each wish. A crop is ignored if the picture's licence has been changed to one that forbids it."""
    best = best_copies([wish.entry for wish in wishes])
    lines = stored_lines({wish.entry.image_id for wish in wishes} | {image.pk for image in best.values()})
    layouts = []
    for wish in wishes:
        image = best[wish.entry.pk]
        objection = crop_objection(wish.entry)
        crop = Crop() if objection else Crop(*wish.crop)
        size = wish.size or suited_size(image, crop, lines.get(image.pk, lines.get(wish.entry.image_id)))
        layouts.append(Layout(image, crop, size, printed_width(crop.box_in(image), size), objection))
    return layouts


def own_layout(image: Image) -> Layout:
    """One of the book's own pictures, which is never larger than on a screen."""
    box = Crop().box_in(image)
    width_cm = OWN_FIGURE_CM * box.width / max(box.width, box.height)
    on_screen_cm = box.width / SCREEN_DPI * CM_IN_INCH
    return Layout(image, Crop(), "", min(width_cm, on_screen_cm))
