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
from retrieval.readers.blocks import read_blocks
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import parse_html
from retrieval.readers.pdf_layout import SMALLEST_FIGURE, Line, is_under, to_html
from retrieval.readers.structure import BookFile, Manuscript
from retrieval.text.references import LABEL

MAX_PAGES = 5000
MAX_PICTURE_PIXELS = 100_000_000
_NOTE_MARK = re.compile(r"(\[\d+\])+")  # Raised, so it comes as a line of its own.
_PICTURE = [raw.FPDF_PAGEOBJ_IMAGE]


def read(file: BookFile) -> Manuscript:
    try:
        document = file.held_open.enter_context(closing(pdfium.PdfDocument(file.data)))
        if len(document) > MAX_PAGES:
            raise InputError(f"{file.name} has more than {MAX_PAGES:,} pages.")
        pages = [_page(document, number) for number in file.progress.track(range(len(document)), "Reading pages")]
        author = document.get_metadata_value("Author")
    except pdfium.PdfiumError as error:
        cause = "needs a password" if error.err_code == raw.FPDF_ERR_PASSWORD else "is not a PDF file, or is damaged"
        raise InputError(f"{file.name} {cause}.") from error
    if not any(line.text for line in chain.from_iterable(pages)):
        raise InputError(f"{file.name} has no text layer. Run text recognition (OCR) on it first.")
    lost: Counter[str] = Counter()
    blocks = read_blocks(parse_html(to_html(pages), file.name), lost)
    book = manuscript(blocks, file.name, "pdf", partial(_read_picture, document), lost, authors=author)
    book.notes.append(
        "Not kept: the shape of tables, formulas and drawings, which a PDF does not mark. Their words are."
    )
    return book


def _page(document: pdfium.PdfDocument, number: int) -> list[Line]:
    """The page's lines and pictures, in reading order."""
    with closing(document[number]) as page:
        lines = list(_lines(page.get_textpage(), number))
        for index, image in enumerate(page.get_objects(_PICTURE)):
            left, bottom, right, top = image.get_bounds()
            width = right - left
            height = top - bottom
            is_scan = width * height > 0.85 * page.get_width() * page.get_height()
            if min(width, height) >= SMALLEST_FIGURE and not is_scan:
                picture = Line(number, top, bottom, left, right, picture=f"page-{number + 1}-picture-{index + 1}")
                lines.insert(_place_for(picture, lines), picture)
    return lines


def _place_for(picture: Line, lines: list[Line]) -> int:
    """Before its caption, or else before the first line below it, or else at the end."""
    for index, line in enumerate(lines):
        if is_under(line, picture) and LABEL.match(line.text):
            return index
    for index, line in enumerate(lines):
        if line.top < picture.bottom and line.left < picture.right and line.right > picture.left:
            return index
    return len(lines)


def _lines(text: pdfium.PdfTextPage, page: int) -> Iterator[Line]:
    offset = 0  # PDFium counts in UTF-16 units.
    # U+FFFE stands for the hyphen of a word that is broken over two lines.
    for piece in re.findall("[^\r\n\ufffe]+\ufffe?|[\r\n\ufffe]", text.get_text_range()):
        units = len(piece.encode("utf-16-le", "replace")) // 2
        content = piece.strip()
        if content and not _NOTE_MARK.fullmatch(content):
            start = offset + piece.index(content)
            trailing_spaces = len(piece) - len(piece.rstrip())
            end = offset + units - trailing_spaces - 1
            line = _measure(text, page, content, start, end)
            if line:
                yield line
        offset += units


def _measure(text: pdfium.PdfTextPage, page: int, content: str, start: int, end: int) -> Line | None:
    """A line's place and type, judged by its first and last characters and by the first of a word in its middle."""
    middle = start + content.rfind(" ", 0, len(content) // 2) + 1
    characters = [raw.FPDFText_GetCharIndexFromTextIndex(text, offset) for offset in (start, middle, end)]
    if min(characters) < 0:
        return None
    left, bottom, _, top = text.get_charbox(characters[0], loose=True)
    _, _, right, _ = text.get_charbox(characters[-1], loose=True)
    size = median(_type_size(text, character) for character in characters)
    bold = all(_is_bold(text, character) for character in characters)
    return Line(page, top, bottom, left, right, content, size, bold)


def _type_size(text: pdfium.PdfTextPage, character: int) -> float:
    """As printed, to half a point."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, character, matrix)
    size: float = raw.FPDFText_GetFontSize(text, character) * math.hypot(matrix.c, matrix.d)
    return round(size * 2) / 2


def _is_bold(text: pdfium.PdfTextPage, character: int) -> bool:
    font_name = ctypes.create_string_buffer(200)
    raw.FPDFText_GetFontInfo(text, character, font_name, len(font_name), None)
    return bool(re.search(rb"(?i)bold|black|cmbx|-medi\b", font_name.value))


def _read_picture(document: pdfium.PdfDocument, name: str) -> bytes:
    """`name` is as `_page` made it."""
    page_number, picture_number = re.findall(r"\d+", name)
    output = io.BytesIO()
    with closing(document[int(page_number) - 1]) as page:
        image = list(page.get_objects(_PICTURE))[int(picture_number) - 1]
        if math.prod(image.get_px_size()) > MAX_PICTURE_PIXELS:
            raise InputError(f"more than {MAX_PICTURE_PIXELS:,} pixels")
        try:
            image.extract(output)
        except pdfium.PdfiumError as error:
            raise InputError("the picture is damaged") from error
    return output.getvalue()
