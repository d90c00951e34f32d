"""Labels that diagram programs write as HTML inside an SVG."""

import pytest
from PIL import ImageOps

from enrich_site.errors import InputError
from retrieval.pixels import svg
from retrieval.pixels.decoding import decode

XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'
EXTENSIBILITY = 'requiredFeatures="http://www.w3.org/TR/SVG11/feature#Extensibility"'
MERMAID = f"""<g fill="none" transform="translate(60, 38)"><foreignObject width="120" height="24">
<div {XHTML} style="display: table-cell; white-space: nowrap; line-height: 1.5; text-align: center">
<span class="nodeLabel"><p>Clouds condense</p></span></div></foreignObject></g>"""
DRAW_IO = f"""<switch><foreignObject width="100%" height="100%" {EXTENSIBILITY}>
<div {XHTML} style="display: flex; align-items: unsafe center; justify-content: unsafe center; width: 118px;
height: 1px; padding-top: 50px; margin-left: 61px;"><div style="font-size: 0px; text-align: center;">
<div style="font-size: 12px; color: light-dark(#000000, #ffffff); line-height: 1.2; white-space: normal;">Clouds
condense when the warm air rises</div></div></div></foreignObject><text x="0" y="10">Clouds...</text></switch>
<switch><g {EXTENSIBILITY}/><a><text x="0" y="95">Text is not SVG - cannot display</text></a></switch>"""


def draw(body):
    return decode(f'<svg xmlns="http://www.w3.org/2000/svg" width="240" height="100">{body}</svg>'.encode(), 240).pixels


def label(html):
    return f'<foreignObject width="200" height="60"><div {XHTML}>{html}</div></foreignObject>'


@pytest.mark.parametrize(("body", "lines"), [(MERMAID, 1), (DRAW_IO, 2)], ids=["Mermaid", "draw.io"])
def test_a_label_is_drawn_in_the_middle_of_its_box(body, lines):
    left, top, right, bottom = ImageOps.invert(draw(body)).getbbox()
    assert (left + right) / 2 == pytest.approx(120, abs=3)
    assert (top + bottom) / 2 == pytest.approx(50, abs=3)
    assert 80 < right - left < 135
    assert round((bottom - top) / 14) == lines


def test_a_label_keeps_its_powers():
    assert draw(label("10<sup>8</sup>")) == draw(label("10⁸")) != draw(label("108"))


def test_a_label_that_cannot_be_drawn_is_reported():
    with pytest.raises(InputError, match="HTML labels"):
        draw(label('<img src="cloud.png"/>'))


def test_letters_without_a_font_are_reported():
    with pytest.raises(InputError, match="no font is installed"):
        draw(label("\U00030001"))  # a Han character that is too rare for any common font


def test_time_spent_waiting_does_not_count(monkeypatch):
    monkeypatch.setattr(svg, "MAX_SECONDS", 1)
    monkeypatch.setattr(
        svg, "RENDERER", svg.RENDERER.replace("sys.stdout", "__import__('time').sleep(1.1); sys.stdout")
    )
    assert draw("").size == (240, 100)
