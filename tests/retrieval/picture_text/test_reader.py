"""The real models, on pictures that are drawn here."""

import os
import socket

import pytest
from PIL import Image, ImageDraw, ImageFont

from retrieval.picture_text import reader
from tests.factories.bank import photo_pixels


def diagram(*labels, size=(320, 200)):
    picture = Image.new("RGB", size, "white")
    top = 10
    for text, font_size in labels:
        ImageDraw.Draw(picture).text((20, top), text, "black", ImageFont.load_default(font_size))
        top += 2 * font_size
    return picture


def test_it_reads_labels_with_their_size_offline_and_in_silence(monkeypatch, capfd):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments: pytest.fail("It tried the network."))
    reader.load_engine.cache_clear()
    lines = reader.read_lines(diagram(("Nucleus", 36), ("7", 24), ("Cell membrane", 16)))

    assert [line.text for line in lines] == ["Nucleus", "Cell membrane"]
    assert 0.25 > lines[0].height > 1.5 * lines[1].height > 0.09
    assert min(line.confidence for line in lines) > 0.9
    assert capfd.readouterr() == ("", "")
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_past_the_limit_it_keeps_the_largest_lines(monkeypatch):
    monkeypatch.setattr(reader, "MOST_LENGTH", 7)
    lines = reader.read_lines(diagram(("Cell membrane", 16), ("Nucleus", 36)))
    assert [line.text for line in lines] == ["Nucleus"]


@pytest.mark.parametrize("size", [(1, 1), (1, 1600), (1600, 1), (96, 72)])
def test_a_picture_of_any_shape_may_have_no_text(size):
    assert reader.read_lines(photo_pixels(0, size)) == []
