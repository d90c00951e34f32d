"""A PDF's text and pictures, as its pages show them."""

import pypdfium2 as pdfium
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter

from retrieval.pixels.decoding import decode
from retrieval.readers.formats import open_books
from retrieval.readers.pdf_glyphs import Glyph, in_reading_order, with_scripts
from tests.factories.books import read_file
from tests.retrieval.readers.test_manuscripts import pdf

UPRIGHT = pdfium.PdfMatrix(120, 0, 0, 90, 60, 500)


def read_with_picture(tmp_path, pixels, matrix=UPRIGHT):
    """The report of a page with this picture, and its figures' pixels."""
    document = pdfium.PdfDocument(pdf([(700, 11, "A washer spreads the load.")]))
    page = document[0]
    image = pdfium.PdfImage.new(document)
    image.set_bitmap(pdfium.PdfBitmap.from_pil(pixels))
    image.set_matrix(matrix)
    page.insert_obj(image)
    page.gen_content()
    document.save(tmp_path / "a.pdf")
    document.close()
    with open_books(tmp_path / "a.pdf") as [book]:
        files = [book.read_picture(block.picture) for block in book.blocks if block.picture]
        return book.notes, [decode(file, 1000).pixels for file in files]


def black_oval(fill, blur=0):
    mask = Image.new("L", (240, 180))
    ImageDraw.Draw(mask).ellipse((30, 30, 210, 150), fill=fill)
    pixels = Image.new("RGBA", mask.size, "black")
    pixels.putalpha(mask.filter(ImageFilter.GaussianBlur(blur)))
    return pixels


def test_a_picture_keeps_its_mask(tmp_path):
    _, [figure] = read_with_picture(tmp_path, black_oval(255))
    assert figure.size == (240, 180)
    assert (figure.getpixel((5, 5)), figure.getpixel((120, 90))) == ((255, 255, 255), (0, 0, 0))


@pytest.mark.parametrize("shadow", [black_oval(40), black_oval(255, blur=8)], ids=["faint", "blurred"])
def test_a_shadow_is_reported_and_is_no_figure(tmp_path, shadow):
    notes, figures = read_with_picture(tmp_path, shadow)
    assert figures == []
    assert "Not kept: 1 × shadow (page 1)." in notes


def test_a_picture_that_is_stored_upside_down_is_turned(tmp_path):
    pixels = Image.new("RGB", (240, 180), "red")
    pixels.paste("blue", (0, 90, 240, 180))
    _, [figure] = read_with_picture(tmp_path, pixels, pdfium.PdfMatrix(120, 0, 0, -90, 60, 590))
    assert figure.getpixel((120, 10)) == (0, 0, 255)


def test_arabic_from_chromium(shared, tmp_path):
    _, blocks = read_file(tmp_path, "a.pdf", (shared / "cases/pdf-arabic-reversed/book.pdf").read_bytes())
    assert blocks == [("text", "يزرع الطلاب كل سنة بعض الأشجار في حديقة المدرسة.")]


@given(st.lists(st.sampled_from(["سنة", "في", "שלום", "1953", "3.5"]), min_size=1, max_size=6), st.randoms())
def test_the_order_in_the_file_does_not_matter(words, random):
    words = [f"כן {word}" for word in words]  # Two numbers never meet, which Hebrew and Arabic lay out differently.
    pieces = " ".join(words).split()
    printed = " ".join(piece if piece[0].isdigit() else piece[::-1] for piece in reversed(pieces))
    glyphs = [Glyph(letter, 5 * at, 5 * at + 5, 0, 10) for at, letter in enumerate(printed) if letter != " "]
    random.shuffle(glyphs)
    assert with_scripts(in_reading_order(glyphs, line_is_right_to_left=True)) == " ".join(words)
