"""Word keeps a picture's file whole, and crops, flips and turns it only on the page."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from enrich_site.errors import InputError
from retrieval.readers.markup import Element
from retrieval.readers.pictures import PictureFiles

LONGEST_SIDE = 8000  # of a picture that is framed: as large as any export
_ANGLE_UNITS = 60_000  # in a degree
_DRAWING_UNITS = 100_000  # in a whole side
_VML_UNITS = 65_536
_ON = ("1", "true")
# {EXIF orientation: (whether to mirror, and then how far to turn anticlockwise, to undo it)}
_UNDO_EXIF = {2: (True, 0), 3: (False, 180), 4: (True, 180), 5: (True, 90), 6: (False, 90), 7: (True, 270)}
_UNDO_EXIF[8] = (False, 270)


@dataclass(frozen=True)
class Framing:
    cut: tuple[float, ...] = (0, 0, 0, 0)  # the shares cut off at the left, top, right and bottom
    mirrored: bool = False
    upside_down: bool = False
    degrees: float = 0  # clockwise


class FramedPictures:
    """A Word file's pictures as its pages show them. The pixels are changed only when a picture is read."""

    def __init__(self, read_file: Callable[[str], bytes]) -> None:
        self._files = PictureFiles(read_file)
        self._read_file = read_file
        self._names: dict[str, str] = {}
        self._framed: dict[str, tuple[str, Framing]] = {}

    def add(self, path: str, framing: Framing) -> str:
        """Return the name to read the picture by."""
        if path not in self._names:
            self._names[path] = self._files.embed(self._read_file(path))
        whole = self._names[path]
        if framing == Framing():
            return whole
        name = self._files.embed(f"{whole} {framing}".encode())
        self._framed[name] = (whole, framing)
        return name

    def read(self, name: str) -> bytes:
        if name not in self._framed:
            return self._files.read(name)
        whole, framing = self._framed[name]
        return _frame(self._files.read(whole), framing)


def drawing_framing(fill: Element) -> Framing:
    """From a `blipFill`, and the shape that it fills."""
    rectangle = fill.find("{*}srcRect")
    sides = {} if rectangle is None else dict(rectangle.attrib)
    cut = tuple(_share(sides.get(side, ""), _DRAWING_UNITS) for side in "ltrb")
    transforms = fill.xpath("../*[local-name() = 'xfrm'] | ../*[local-name() = 'spPr']/*[local-name() = 'xfrm']")
    if not transforms:
        return Framing(cut)
    transform = transforms[0]
    degrees = _number(transform.get("rot", "")) / _ANGLE_UNITS
    return Framing(cut, transform.get("flipH") in _ON, transform.get("flipV") in _ON, degrees % 360)


def vml_framing(image: Element) -> Framing:
    """From a `v:imagedata`, as older versions of Word write a picture, and its shape."""
    cut = []
    for side in ("left", "top", "right", "bottom"):
        stated = image.get(f"crop{side}", "")
        cut.append(_share(stated, _VML_UNITS if stated.endswith("f") else 1))
    style = dict(re.findall(r"([\w-]+)\s*:\s*([^;]*)", image.xpath("string(../@style)")))
    rotation = style.get("rotation", "").strip()
    degrees = _number(rotation) / (_VML_UNITS if rotation.endswith("fd") else 1)
    flip = style.get("flip", "")
    return Framing(tuple(cut), "x" in flip, "y" in flip, degrees % 360)


def _number(text: str) -> float:
    found = re.match(r"-?[0-9]{0,12}\.?[0-9]{1,12}", text)
    return float(found[0]) if found else 0


def _share(text: str, units: int) -> float:
    """A negative crop only adds a margin."""
    return max(0, _number(text) / (100 if text.endswith("%") else units))


def _frame(data: bytes, framing: Framing) -> bytes:
    from PIL import Image, ImageOps

    from retrieval.pixels.decoding import decode, encode  # Loads Pillow.

    decoded = decode(data, LONGEST_SIDE)
    # Word ignores a camera's note on which way is up, and states that turn itself.
    was_mirrored, turn_back = _UNDO_EXIF.get(_orientation(data), (False, 0))
    pixels = ImageOps.mirror(decoded.pixels) if was_mirrored else decoded.pixels
    pixels = pixels.rotate(turn_back, expand=True)
    pixels = pixels.crop(_kept_box(pixels.width, pixels.height, framing))
    if framing.mirrored:
        pixels = ImageOps.mirror(pixels)
    if framing.upside_down:
        pixels = ImageOps.flip(pixels)
    pixels = pixels.rotate(-framing.degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    return encode(pixels, decoded.extension, quality=95)


def _kept_box(width: int, height: int, framing: Framing) -> tuple[int, int, int, int]:
    left, top, right, bottom = framing.cut
    box = (round(width * left), round(height * top), round(width * (1 - right)), round(height * (1 - bottom)))
    if box[0] >= box[2] or box[1] >= box[3]:
        raise InputError("it is cropped to nothing")
    return box


def _orientation(data: bytes) -> int:
    from PIL import ExifTags, Image

    with suppress(SyntaxError, ValueError, TypeError, OSError):  # no EXIF, or a damaged one
        return int(Image.open(io.BytesIO(data), formats=["JPEG"]).getexif().get(ExifTags.Base.Orientation, 1))
    return 1
