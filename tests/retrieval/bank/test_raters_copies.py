import io

import numpy as np
import pytest
from PIL import Image, ImageCms

from retrieval.bank.files import picture_response
from retrieval.bank.store import NewPicture
from retrieval.pixels import decoding
from tests.factories.bank import photo_pixels, saved, store

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def sources():
    """One scene, as books and the web have it."""
    scene = photo_pixels(size=(96, 72))
    return [
        saved(scene, "PNG", dpi=(300, 300)),
        saved(scene.convert("P"), "GIF"),
        saved(scene.convert("RGBA").resize((1280, 960)), "PNG"),
        saved(scene.resize((640, 480)), icc_profile=PROFILE, progressive=True, quality=60),
        saved(scene.resize((2000, 1500)), comment="Figure 4.2"),
        saved(scene.convert("L")),
    ]


def test_nothing_but_the_pixels_tells_pictures_apart(db):
    entries = store(*(NewPicture(str(number), data) for number, data in enumerate(sources())))
    replies = [picture_response(entry.image) for entry in entries]

    assert len({tuple(reply.items()) for reply in replies}) == 1
    start_of_scan = b"\xff\xda"
    assert len({reply.content.partition(start_of_scan)[0] for reply in replies}) == 1
    for reply, source in zip(replies, sources(), strict=True):
        served = Image.open(io.BytesIO(reply.content))
        assert (served.get_format_mimetype(), served.size) == (reply["Content-Type"], (1280, 960))
        original = Image.open(io.BytesIO(source)).convert("RGB").resize((48, 36))
        assert np.abs(np.asarray(served.resize((48, 36)), dtype=int) - np.asarray(original)).mean() < 4


@pytest.mark.parametrize(("size", "served"), [((1, 1), (1280, 1280)), ((30, 60), (640, 1280)), ((4000, 1), (1280, 1))])
def test_a_picture_keeps_its_shape(db, size, served):
    [entry] = store(NewPicture("shape", saved(Image.new("RGB", size, "teal"), "PNG")))
    assert Image.open(io.BytesIO(picture_response(entry.image).content)).size == served


def test_the_copy_is_made_once(db, monkeypatch):
    [entry] = store(NewPicture("scene", sources()[0]))
    first = picture_response(entry.image).content
    monkeypatch.delattr(decoding, "uniform_jpeg")
    assert picture_response(entry.image).content == first
