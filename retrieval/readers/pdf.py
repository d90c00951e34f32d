"""PDF with a text layer: its lines and pictures, with their places on the page."""

import re
from contextlib import closing
from functools import partial
from itertools import chain

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from enrich_site.errors import InputError
from retrieval.readers.blocks import read_blocks
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import parse_html
from retrieval.readers.omissions import Omissions
from retrieval.readers.pdf_layout import SMALLEST_FIGURE, Line, is_under, to_html
from retrieval.readers.pdf_lines import PageText
from retrieval.readers.pdf_pictures import is_shadow, picture_file, place_on_page
from retrieval.readers.structure import BookFile, Manuscript
from retrieval.text.references import LABEL

MAX_PAGES = 5000
_PICTURE = [raw.FPDF_PAGEOBJ_IMAGE]


def read(file: BookFile) -> Manuscript:
    lost = Omissions()
    try:
        document = file.held_open.enter_context(closing(pdfium.PdfDocument(file.data)))
        if len(document) > MAX_PAGES:
            raise InputError(f"{file.name} has more than {MAX_PAGES:,} pages.")
        numbers = file.progress.track(range(len(document)), "Reading pages")
        pages = [_page(document, number, lost) for number in numbers]
        author = document.get_metadata_value("Author")
    except pdfium.PdfiumError as error:
        cause = "needs a password" if error.err_code == raw.FPDF_ERR_PASSWORD else "is not a PDF file, or is damaged"
        raise InputError(f"{file.name} {cause}.") from error
    if not any(line.text for line in chain.from_iterable(pages)):
        raise InputError(f"{file.name} has no text layer. Run text recognition (OCR) on it first.")
    blocks = read_blocks(parse_html(to_html(pages, lost), file.name), lost)
    book = manuscript(blocks, file.name, "pdf", partial(_read_picture, document), lost, authors=author)
    book.notes.append(
        "Not kept: the shape of tables, formulas and drawings, which a PDF does not mark. Their words are."
    )
    return book


def _page(document: pdfium.PdfDocument, number: int, lost: Omissions) -> list[Line]:
    """The page's lines and pictures, in reading order."""
    with closing(document[number]) as page:
        lines = list(PageText(page, number).lines())
        for index, image in enumerate(page.get_objects(_PICTURE)):
            left, bottom, right, top = place_on_page(image)
            left_out_as = _kind_if_no_figure(image, page)
            if left_out_as:
                lost.add(left_out_as, f"page {number + 1}", pictures=1)
            else:
                picture = Line(number, top, bottom, left, right, picture=f"page-{number + 1}-picture-{index + 1}")
                lines.insert(_place_for(picture, lines), picture)
    return lines


def _kind_if_no_figure(image: pdfium.PdfImage, page: pdfium.PdfPage) -> str:
    """What the report calls a picture that is no figure, or "" for a figure."""
    left, bottom, right, top = place_on_page(image)
    width = right - left
    height = top - bottom
    if min(width, height) < SMALLEST_FIGURE:
        return "small picture"
    if width * height > 0.85 * page.get_width() * page.get_height():
        return "scan or background of a page"
    return "shadow" if is_shadow(image) else ""


def _place_for(picture: Line, lines: list[Line]) -> int:
    """Before its caption, or else before the first line below it, or else at the end."""
    for index, line in enumerate(lines):
        if is_under(line, picture) and LABEL.match(line.text):
            return index
    for index, line in enumerate(lines):
        if line.top < picture.bottom and line.left < picture.right and line.right > picture.left:
            return index
    return len(lines)


def _read_picture(document: pdfium.PdfDocument, name: str) -> bytes:
    """`name` is as `_page` made it."""
    page_number, picture_number = re.findall(r"\d+", name)
    with closing(document[int(page_number) - 1]) as page:
        return picture_file(list(page.get_objects(_PICTURE))[int(picture_number) - 1])
