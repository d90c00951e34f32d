import base64
import io
import random
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from enrich_site.errors import InputError
from retrieval.bank.files import export_copy, picture_response
from retrieval.bank.store import NewPicture
from retrieval.pixels import svg
from retrieval.pixels.decoding import decode
from tests.factories.bank import photo, photo_pixels, saved, store
from tests.factories.wikipedia import loopback_server

SCENE = photo_pixels()
GREY = SCENE.convert("L")
PLACE = "Secret Street"
# photo_pixels(), stored on its side as a phone does. Encoded once with libheif and x265:
# the decoder that we depend on cannot write.
HEIC = Path(__file__).with_name("scene.heic")


def exif(orientation=1):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    tags[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (48.0, 8.0, 0.0), ExifTags.GPS.GPSMapDatum: PLACE}
    return tags.tobytes()


def distance(pixels, expected):
    assert (pixels.mode, pixels.size) == ("RGB", expected.size)
    return np.abs(np.asarray(pixels, float) - np.asarray(expected.convert("RGB"), float)).mean()


def drawing(body, doctype=""):
    names = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'{doctype}<svg {names} viewBox="0 0 40 20">{body}</svg>'.encode()


def png_text():
    info = PngImagePlugin.PngInfo()
    info.add_text("Location", PLACE)
    return info


TURNED = SCENE.transpose(Image.Transpose.ROTATE_90)
KINDS = {
    **{name: (saved(SCENE, name), SCENE) for name in ("PNG", "WEBP", "AVIF", "TIFF", "BMP")},
    **{
        f"turned {name}": (saved(TURNED, name, exif=exif(6)), SCENE) for name in ("JPEG", "WEBP", "AVIF", "PNG", "TIFF")
    },
    "HEIC": (HEIC.read_bytes(), SCENE),
    "CMYK": (saved(SCENE.convert("CMYK")), SCENE),
    "16-bit PNG": (saved(Image.fromarray(np.asarray(GREY, np.uint16) * 257), "PNG"), GREY),
    "12 of 16 bits": (saved(Image.fromarray(np.asarray(GREY, np.uint16) * 16), "TIFF"), GREY),
    "floating point": (saved(Image.fromarray(np.asarray(GREY, np.float32) / 255), "TIFF"), GREY),
    "animated GIF": (saved(GREY, "GIF", save_all=True, append_images=[GREY.rotate(180)]), GREY),
    "animated WebP": (saved(SCENE, "WEBP", save_all=True, append_images=[SCENE.rotate(180)]), SCENE),
    "two-picture JPEG": (saved(SCENE, "MPO", save_all=True, append_images=[TURNED]), SCENE),
    "transparent": (saved(Image.new("RGBA", (9, 9)), "PNG"), Image.new("RGB", (9, 9), "white")),
    "transparent palette": (saved(Image.new("P", (9, 9)), "GIF", transparency=0), Image.new("RGB", (9, 9), "white")),
    "damaged EXIF": (saved(SCENE, exif=b"Exif\0\0nonsense"), SCENE),
    "damaged profile": (saved(SCENE, icc_profile=b"nonsense"), SCENE),
    "unfitting profile": (
        saved(SCENE, icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()),
        SCENE,
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_photos_as_people_have_them_are_served_upright_and_in_their_colours(db, kind):
    data, expected = KINDS[kind]
    [entry] = store(NewPicture("wrong-extension.gif", data))
    response = picture_response(entry.image, "display")
    served = Image.open(io.BytesIO(response.content))
    assert response["Content-Type"] == served.get_format_mimetype()
    assert (entry.image.width, entry.image.height) == expected.size
    assert distance(served.convert("RGB"), expected) < 6


@pytest.mark.parametrize("size", [(96, 72), (1700, 40)])
@pytest.mark.parametrize(
    "hide",
    [
        *(lambda pixels, name=name: saved(pixels, name, exif=exif()) for name in ("JPEG", "PNG", "WEBP", "AVIF")),
        lambda pixels: saved(pixels, xmp=PLACE.encode()),
        lambda pixels: saved(pixels, comment=PLACE),
        lambda pixels: saved(pixels, "PNG", pnginfo=png_text()),
        lambda pixels: saved(pixels) + saved(pixels, exif=exif()),
        lambda pixels: saved(pixels, "PNG") + PLACE.encode(),
    ],
)
def test_no_served_or_exported_copy_has_metadata(db, hide, size):
    data = hide(photo_pixels(size=size))
    assert PLACE.encode() in data
    image = store(NewPicture("holiday", data))[0].image
    copies = [
        export_copy(image)[0],
        picture_response(image, "display").content,
        picture_response(image, "thumb").content,
    ]
    for copy, longest in zip(copies, (1700, 1600, 480), strict=True):
        opened = Image.open(io.BytesIO(copy))
        assert PLACE.encode() not in copy and not opened.getexif()
        assert opened.width == min(size[0], longest)


def test_a_clean_file_is_exported_untouched(db):
    data = photo(size=(2000, 100))
    assert export_copy(store(NewPicture("wide.jpg", data))[0].image) == (data, "jpg")


@pytest.mark.parametrize("side", [11_000, 60_000])
def test_a_huge_picture_is_refused_by_its_header(side):
    data = bytearray(saved(SCENE, "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(InputError, match=r"limit of \d+ megapixels"):
        decode(bytes(data), 100)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"notes", "not a picture"), (saved(SCENE, "EPS"), "not a picture"), (photo()[:-900], "damaged")],
    ids=["empty", "text", "PostScript", "cut short"],
)
def test_other_files_are_refused_with_a_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        decode(data, 100)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings("ignore")
def test_damage_gives_pixels_or_a_message(kind):
    chance = random.Random(1)
    data = KINDS[kind][0]
    for at in chance.sample(range(400), 10):
        noise = chance.randbytes(chance.choice([1, 2]))
        try:
            assert decode(data[:at] + noise + data[at + len(noise) :], 50).pixels.mode == "RGB"
        except InputError as error:
            assert str(error)


@pytest.mark.parametrize("damaged_type", [b"\xffxif", b"Exi\xff"])
def test_a_heif_file_that_would_crash_its_reader_is_refused(damaged_type):
    with pytest.raises(InputError, match="damaged HEIF"):
        decode(HEIC.read_bytes().replace(b"Exif", damaged_type, 1), 50)


def test_svg_is_drawn_with_its_text_and_embedded_pictures():
    red = base64.b64encode(saved(Image.new("RGB", (4, 4), "red"), "PNG")).decode()
    body = f'<image width="20" height="20" xlink:href="data:image/png;base64,{red}"/>'
    body += '<text x="22" y="15" font-size="14" font-family="No Such Font">&word;</text>'
    decoded = decode(drawing(body, '<!DOCTYPE svg [<!ENTITY word "W">]>'), 400)
    assert (decoded.size, decoded.pixels.getpixel((100, 100))) == ((2400, 1200), (255, 0, 0))
    assert decoded.pixels.crop((220, 0, 400, 200)).convert("L").getextrema() == (0, 255)


def test_svg_reaches_no_file_or_server_and_its_script_is_never_served(db, tmp_path):
    (private := tmp_path / "private.png").write_bytes(saved(SCENE, "PNG"))
    nested = base64.b64encode(drawing(f'<image width="40" height="20" href="{private}"/>')).decode()
    reached = []
    with loopback_server(lambda request: reached.append(request) or (200, {}, photo())) as url:
        targets = (
            private,
            private.as_uri(),
            url,
            f"data:image/svg+xml;base64,{nested}",
            f"data:image/png;base64,{nested}",
        )
        body = "".join(
            f'<image width="40" height="20" {key}="{to}"/>' for to in targets for key in ("href", "xlink:href")
        )
        image = store(NewPicture("links.svg", drawing(body + "<script>alert(1)</script>")))[0].image
    assert not reached
    for copy in picture_response(image, "display").content, export_copy(image)[0]:
        assert Image.open(io.BytesIO(copy), formats=["PNG"]).convert("L").getextrema() == (255, 255)


def test_svg_entities_neither_read_files_nor_explode(tmp_path):
    (private := tmp_path / "private.txt").write_text("secret")
    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(12)) + '<!ENTITY e12 "ha">'
    for entities in (f'<!ENTITY e0 SYSTEM "{private.as_uri()}">', laughs):
        with pytest.raises(InputError, match="damaged SVG"):
            decode(drawing("<text>&e0;</text>", f"<!DOCTYPE svg [{entities}]>"), 100)


def test_svg_that_asks_for_endless_work_is_stopped(monkeypatch):
    monkeypatch.setattr(svg, "MAX_SECONDS", 0.3)
    body = '<filter id="f"><feTurbulence baseFrequency="1" numOctaves="200"/></filter>'
    with pytest.raises(InputError, match="seconds to draw"):
        decode(drawing(body + '<rect width="40" height="20" filter="url(#f)"/>' * 500), 100)
