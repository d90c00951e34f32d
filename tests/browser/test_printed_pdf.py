"""Chromium prints a page, and reading that PDF must give the page's text back."""

import base64
import io
from unicodedata import normalize

import pytest
from PIL import Image

from retrieval.pixels.decoding import decode
from retrieval.readers.formats import open_books
from tests.factories.books import read_file

RIGHT_TO_LEFT = [
    "DNA هو الجزيء الذي يحمل المعلومات الوراثية (في الخلية) منذ عام 1953، ولا يزال العلماء يدرسونه في"
    " Cold Spring Harbor كل يوم، ونسبة 25% من 3.5 مليون لأن الله أعلم.",
    "كَتَبَ الطَّالِبُ الدَّرْسَ في سنة ٢٠٢٤.",
    "המים (H<sub>2</sub>O) רותחים ב-100 מעלות, ושטח החדר 12 m<sup>2</sup> בלבד.",
    "لا يزرع الطلاب «الأشجار» هنا؟",
]
LEFT_TO_RIGHT = [
    "Light travels at 3 × 10<sup>8</sup> m/s, a gram is 10<sup>-3</sup> kg, and <sup>14</sup>C is not H<sub>2</sub>O.",
    "The words שלום עולם mean hello world.",
]


@pytest.mark.parametrize(("direction", "paragraphs"), [("rtl", RIGHT_TO_LEFT), ("ltr", LEFT_TO_RIGHT)])
def test_text_is_read_as_printed(new_page, tmp_path, direction, paragraphs):
    page = new_page()
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    page.set_content(f"<body dir={direction} style='width: 420px; font-family: DejaVu Sans'>{body}")
    book, _ = read_file(tmp_path, "printed.pdf", page.pdf())
    assert "".join(block.html for block in book.blocks) == normalize("NFC", body)


def test_pictures_are_cropped_and_placed_as_printed(new_page, tmp_path):
    halves = Image.new("RGB", (400, 200), "red")
    halves.paste("blue", (200, 0, 400, 200))
    file = io.BytesIO()
    halves.save(file, "PNG")
    source = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    page = new_page()
    page.set_content(
        f"""<p>Two pictures follow.</p>
        <div style="width: 200px; overflow: hidden"><img src="{source}" style="margin-left: -200px"></div>
        <p>Figure 1. Blue.</p><p>The next one is drawn as a group.</p>
        <img src="{source}" style="opacity: .9; border: 1px solid"><p>Figure 2. Both.</p><p>The end.</p>"""
    )
    page.pdf(path=tmp_path / "printed.pdf")
    with open_books(tmp_path / "printed.pdf") as [book]:
        figures = [block for block in book.blocks if block.kind == "figure"]
        cropped = decode(book.read_picture(figures[0].picture), 400).pixels
    assert [figure.html for figure in figures] == ["Blue.", "Both."]
    assert cropped.size == pytest.approx((200, 200), abs=2)
    assert cropped.getpixel((5, 100)) == (0, 0, 255)
