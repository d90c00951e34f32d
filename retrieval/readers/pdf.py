"""PDF with a text layer: its lines and pictures, with their places on the page."""

import ctypes
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.readers.blocks import read_blocks
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import parse_html
from retrieval.readers.pdf_layout import SMALLEST_FIGURE, Line, is_under, to_html
from retrieval.readers.structure import Manuscript
from retrieval.text.references import LABEL

MAX_PAGES = 5000
MAX_PICTURE_PIXELS = 100_000_000
_NOTE_MARK = re.compile(r"(\[\d+\])+")  # Raised, so it comes as a line of its own.
_PICTURE = [raw.FPDF_PAGEOBJ_IMAGE]


def read_pdf(data: bytes, name: str, progress: Progress) -> Manuscript:
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"{name} has more than {MAX_PAGES:,} pages.")
            pages = [_page(document, number) for number in progress.track(range(len(document)), "Reading pages")]
            author = document.get_metadata_value("Author")
    except pdfium.PdfiumError as error:
        cause = "needs a password" if "password" in str(error) else "is not a PDF file, or is damaged"
        raise InputError(f"{name} {cause}.") from error
    if not any(line.text for page in pages for line in page):
        raise InputError(f"{name} has no text layer. Run text recognition (OCR) on it first.")
    lost = Counter[str]()
    blocks = read_blocks(parse_html(to_html(pages), name), lost)
    book = manuscript(blocks, name, "pdf", partial(_read_picture, data), lost, authors=author)
    book.notes.append(
        "Not kept: the shape of tables, formulas and drawings, which a PDF does not mark. Their words are."
    )
    return book


def _page(document: pdfium.PdfDocument, number: int) -> list[Line]:
    page = document[number]
    text = page.get_textpage()
    lines = list(_lines(text, number))
    for index, image in enumerate(page.get_objects(_PICTURE)):
        left, bottom, right, top = image.get_bounds()
        width, height = right - left, top - bottom
        is_scan = width * height > 0.85 * page.get_width() * page.get_height()
        if min(width, height) >= SMALLEST_FIGURE and not is_scan:
            below = (
                at for at, line in enumerate(lines) if line.top < bottom and line.left < right and line.right > left
            )
            picture = Line(number, top, bottom, left, right, picture=f"page-{number + 1}-picture-{index + 1}")
            captions = (at for at, line in enumerate(lines) if is_under(line, picture) and LABEL.match(line.text))
            lines.insert(next(chain(captions, below), len(lines)), picture)
    page.close()
    return lines


def _lines(text: pdfium.PdfTextPage, page: int) -> Iterator[Line]:
    # U+FFFE stands for the hyphen of a word that is broken over two lines.
    offset = 0
    for piece in re.findall("[^\r\n\ufffe]+\ufffe?|[\r\n\ufffe]", text.get_text_range()):
        units = len(piece.encode("utf-16-le", "replace")) // 2
        if (content := piece.strip()) and not _NOTE_MARK.fullmatch(content):
            start, end = offset + piece.index(content), offset + units - len(piece) + len(piece.rstrip()) - 1
            word = start + max(0, content.rfind(" ", 0, len(content) // 2) + 1)
            first, middle, last = (raw.FPDFText_GetCharIndexFromTextIndex(text, at) for at in (start, word, end))
            if min(first, middle, last) >= 0:
                left, bottom, _, top = text.get_charbox(first, loose=True)
                right = text.get_charbox(last, loose=True)[2]
                sizes, bold = zip(*(_type(text, at) for at in (first, middle, last)), strict=True)
                yield Line(page, top, bottom, left, right, content, median(sizes), all(bold))
        offset += units


def _type(text: pdfium.PdfTextPage, index: int) -> tuple[float, bool]:
    matrix, font = raw.FS_MATRIX(), ctypes.create_string_buffer(200)
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
    size = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
    return round(size * 2) / 2, bool(re.search(rb"(?i)bold|black|cmbx|-medi\b", font.value))


def _read_picture(data: bytes, name: str) -> bytes:
    page, index = (int(number) - 1 for number in re.findall(r"\d+", name))
    file = io.BytesIO()
    with closing(pdfium.PdfDocument(data)) as document:
        image = list(document[page].get_objects(_PICTURE))[index]
        if math.prod(image.get_px_size()) > MAX_PICTURE_PIXELS:
            raise InputError(f"more than {MAX_PICTURE_PIXELS:,} pixels")
        try:
            image.extract(file)
        except pdfium.PdfiumError as error:
            raise InputError("the picture is damaged") from error
    return file.getvalue()
