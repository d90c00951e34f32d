"""From the bytes of any picture to upright sRGB pixels on white, and back to clean bytes."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass

import pi_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from enrich_site.errors import InputError
from retrieval.pixels.limits import MAX_BYTES, MAX_JPEG_PIXELS, MAX_PIXELS
from retrieval.pixels.svg import looks_like_svg, render_svg

# Pillow knows more, but some of its readers start outside programs.
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "JPEG2000")
PHOTO_FORMATS = ("JPEG", "MPO", "HEIF", "AVIF")
HARMLESS_INFO = {"dpi", "gamma", "srgb", "chromaticity", "aspect", "interlace", "icc_profile"}
HARMLESS_INFO |= {"jfif", "jfif_version", "jfif_unit", "jfif_density", "progressive", "progression"}
# An entry of a HEIF file's list of items, whose type has a byte beyond ASCII. It crashes pi-heif 1.4.
DAMAGED_HEIF_ITEM = re.compile(rb"infe(?:\x02.{7}|\x03.{9}).{0,3}[\x80-\xff]", re.DOTALL)

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_JPEG_PIXELS


@dataclass
class Decoded:
    pixels: Image.Image
    size: tuple[int, int]  # upright, before scaling
    extension: str  # the format that suits its copies
    web_ready: bool


def decode(data: bytes, longest: int) -> Decoded:
    """Read a picture by its content, whatever it is named, scaled down to fit `longest`."""
    if len(data) > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES >> 20} MB")
    if looks_like_svg(data):
        drawn = decode(render_svg(data), longest)
        return Decoded(drawn.pixels, drawn.size, "png", web_ready=False)
    try:
        return _decode_raster(data, longest)
    except (InputError, MemoryError):
        raise
    except UnidentifiedImageError:
        raise InputError("not a picture in a known format" if data else "an empty file") from None
    except Image.DecompressionBombError:
        raise InputError(_too_many_pixels(MAX_JPEG_PIXELS)) from None
    except Exception as error:  # decoders report damage with a dozen kinds of exception
        raise InputError(f"a damaged picture ({error})") from error


def fit(pixels: Image.Image, longest: int) -> Image.Image:
    if max(pixels.size) <= longest:
        return pixels
    return pixels.resize(_fitted(pixels.size, longest), Image.Resampling.BICUBIC, reducing_gap=2)


def uniform_jpeg(data: bytes, longest: int) -> bytes:
    """A picture as a JPEG whose longer side is exactly `longest`. Nothing but its shape and content tells it apart."""
    pixels = decode(data, longest).pixels
    pixels = pixels.resize(_scaled(pixels.size, longest / max(pixels.size)), Image.Resampling.BICUBIC)
    pixels.info = {}
    output = io.BytesIO()
    pixels.save(output, "JPEG", quality=85, subsampling="4:4:4")  # Full colour keeps a diagram's labels sharp.
    return output.getvalue()


def encode(pixels: Image.Image, extension: str, quality: int = 88) -> bytes:
    """Write the pixels and nothing else: no position, camera, date or comment."""
    pixels.info = {}
    output = io.BytesIO()
    if extension == "png":
        pixels.save(output, "PNG", compress_level=3)
    else:
        pixels.save(output, "JPEG", quality=quality)
    return output.getvalue()


def _decode_raster(data: bytes, longest: int) -> Decoded:
    if data[4:8] == b"ftyp" and DAMAGED_HEIF_ITEM.search(data):
        raise InputError("a damaged HEIF file")
    picture: Image.Image = Image.open(io.BytesIO(data), formats=FORMATS)
    limit = MAX_JPEG_PIXELS if picture.format in ("JPEG", "MPO") else MAX_PIXELS
    width, height = picture.size
    if width * height > limit:
        raise InputError(_too_many_pixels(limit))
    picture.draft(None, _fitted(picture.size, longest))
    picture.load()
    source_format = picture.format
    web_ready = _is_web_ready(picture, data)
    if not web_ready:
        with suppress(SyntaxError, ValueError, TypeError, OSError):  # damaged EXIF, sound pixels
            if picture.getexif().get(ExifTags.Base.Orientation, 1) != 1:
                picture = ImageOps.exif_transpose(picture)
    was_turned = (picture.width > picture.height) != (width > height)
    upright_size = (height, width) if was_turned else (width, height)
    pixels = fit(_flatten(picture), longest)
    pixels = _to_srgb(pixels, picture.info.get("icc_profile"))
    is_photo = source_format in PHOTO_FORMATS or (not web_ready and _has_many_colours(pixels))
    return Decoded(pixels, upright_size, "jpg" if is_photo else "png", web_ready)


def _is_web_ready(picture: Image.Image, data: bytes) -> bool:
    """Whether browsers show the file as it is, and it holds nothing but the picture."""
    if picture.mode not in ("RGB", "L", "P") or not picture.info.keys() <= HARMLESS_INFO:
        return False
    if picture.format == "PNG":
        private = getattr(picture, "private_chunks", None)
        return not private and data.find(b"IEND") == len(data) - 8
    segments = {name for name, _ in getattr(picture, "applist", [])}
    # One end marker, at the very end: phones append videos and further pictures after it.
    ends_once = data.find(b"\xff\xd9") == len(data) - 2
    return picture.format == "JPEG" and segments <= {"APP0", "APP2"} and ends_once


def _flatten(picture: Image.Image) -> Image.Image:
    """Eight bits a channel, with white behind whatever is transparent."""
    if picture.mode.startswith(("I", "F")):
        import numpy as np  # Rarely needed, and a web process decodes raters' pictures.

        # Pillow would clip these to white. Instruments often fill only 10 to 14 of the 16 bits.
        values = np.nan_to_num(np.asarray(picture, dtype=np.float32)).clip(0)
        white = 2 ** np.ceil(np.log2(max(values.max(), 1)))
        return Image.fromarray((values * (255 / white)).round().astype(np.uint8))
    if picture.has_transparency_data:
        layer = picture.convert("RGBA")
        paper = Image.new("RGB", picture.size, "white")
        paper.paste(layer, mask=layer)
        return paper
    return picture if picture.mode in ("RGB", "L", "CMYK") else picture.convert("RGB")


def _to_srgb(pixels: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError, OSError):  # like a browser, ignore an unusable profile
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "sRGB" not in (source.profile.profile_description or ""):
                srgb = ImageCms.createProfile("sRGB")
                return ImageCms.profileToProfile(pixels, source, srgb, outputMode="RGB") or pixels
    return pixels.convert("RGB")  # always a copy, which is no longer tied to its file


def _has_many_colours(pixels: Image.Image) -> bool:
    return pixels.resize((64, 64), Image.Resampling.NEAREST).getcolors(1500) is None


def _fitted(size: tuple[int, int], longest: int) -> tuple[int, int]:
    return _scaled(size, min(1, longest / max(size)))


def _scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _too_many_pixels(limit: int) -> str:
    return f"larger than the limit of {limit // 10**6} megapixels"
