"""Chromium prints a page, and reading that PDF must give the page's text back."""

from unicodedata import normalize

import pytest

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
