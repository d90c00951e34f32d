"""PDF with a text layer. Type size says what is a heading, and spacing where a paragraph ends."""

import ctypes
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from html import escape
from itertools import pairwise
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.books.structure import Manuscript
from retrieval.readers.blocks import read_blocks
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import parse_html
from retrieval.readers.plain_text import BULLET, SENTENCE_END, join_lists, paragraph_html

MAX_PAGES = 5000
MAX_PICTURE_PIXELS = 100_000_000
SMALLEST_FIGURE = 48  # points
LARGER = 1.1  # than the body's type, to be a heading
_NOTE_MARK = re.compile(r"(\[\d+\])+")  # Raised, so it comes as a line of its own.
_PICTURE = [raw.FPDF_PAGEOBJ_IMAGE]


@dataclass(slots=True)
class _Line:
    """A line of text, or with `picture` set, a picture. Heights count upwards, in points."""

    page: int
    top: float
    bottom: float
    left: float
    right: float
    text: str = ""
    size: float = 0
    bold: bool = False
    picture: str = ""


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
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page if line.text):
        sizes[line.size] += len(line.text)
    if not sizes:
        raise InputError(f"{name} has no text layer. Run text recognition (OCR) on it first.")
    body = sizes.most_common(1)[0][0]
    html = join_lists(list(_html(_without_running_heads(pages, body), body)))
    lost = Counter[str]()
    blocks = read_blocks(parse_html(html, name), lost)
    book = manuscript(blocks, name, "pdf", partial(_read_picture, data), lost, authors=author)
    book.notes.append(
        "Not kept: the shape of tables, formulas and drawings, which a PDF does not mark. Their words are."
    )
    return book


def _page(document: pdfium.PdfDocument, number: int) -> list[_Line]:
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
            picture = _Line(number, top, bottom, left, right, picture=f"page-{number + 1}-picture-{index + 1}")
            lines.insert(next(below, len(lines)), picture)
    page.close()
    return lines


def _lines(text: pdfium.PdfTextPage, page: int) -> Iterator[_Line]:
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
                yield _Line(page, top, bottom, left, right, content, median(sizes), all(bold))
        offset += units


def _type(text: pdfium.PdfTextPage, index: int) -> tuple[float, bool]:
    matrix, font = raw.FS_MATRIX(), ctypes.create_string_buffer(200)
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
    size = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
    return round(size * 2) / 2, bool(re.search(rb"(?i)bold|black|cmbx|-medi\b", font.value))


def _without_running_heads(pages: list[list[_Line]], body: float) -> list[_Line]:
    """Leave out page numbers, and whatever stands at the same place at the edge of several pages."""

    def look(line: _Line) -> tuple[str, int, int]:
        return re.sub(r"\d+", "", line.text).strip(), round(line.top / 4), round(line.right) if line.picture else 0

    edges = []
    for page in filter(None, pages):
        highest, lowest = max(line.top for line in page), min(line.bottom for line in page)
        outermost = (line for line in page if line.top > highest - body / 2 or line.bottom < lowest + body / 2)
        edges += [
            line for line in outermost if line.size < body * LARGER and line.top - line.bottom < 2 * SMALLEST_FIGURE
        ]
    repeats = Counter(map(look, edges))
    needed = 2 if len(pages) < 4 else 3
    dropped = {id(line) for line in edges if repeats[look(line)] >= needed or line.text.isdigit()}
    return [line for page in pages for line in page if id(line) not in dropped]


def _html(lines: list[_Line], body: float) -> Iterator[str]:
    steps = [a.bottom - b.bottom for a, b in pairwise(lines) if a.size == b.size == body and a.bottom > b.bottom]
    leading = sorted(steps)[len(steps) // 5] if steps else body
    width = median([line.right - line.left for line in lines if line.size == body] or [0])
    groups: list[list[_Line]] = []
    for line in lines:
        if groups and _continues(groups[-1][-1], line, leading * max(1, line.size / (body or 1)), width):
            groups[-1].append(line)
        else:
            groups.append([line])
    looks = [_heading_look(group, body) for group in groups]
    ranks = sorted(set(filter(None, looks)), reverse=True)
    for group, look in zip(groups, looks, strict=True):
        texts = "\n".join(line.text for line in group).replace("\ufffe\n", "").split("\n")
        if group[0].picture:
            yield f'<p><img src="{group[0].picture}"></p>'
        elif look:
            level = min(6, ranks.index(look) + 1)
            yield f"<h{level}>{escape(' '.join(texts))}</h{level}>"
        else:
            yield paragraph_html(texts)


def _continues(before: _Line, line: _Line, leading: float, width: float) -> bool:
    if before.picture or line.picture or abs(before.size - line.size) > 0.5:
        return False
    ended = bool(SENTENCE_END.search(before.text.rstrip(",;")))
    step = before.bottom - line.bottom
    if line.bold != before.bold and (ended or before.right - before.left < 0.8 * width):
        return False
    if before.page != line.page or step < -leading:  # A new page or column.
        return not ended and not line.bold and line.text[0].islower() | (before.right - before.left > 0.9 * width)
    short = before.right - before.left < 0.85 * width
    indented = line.left > before.left + line.size / 2 and not BULLET.match(before.text)
    return step < 1.3 * leading and not (ended and (short or indented))


def _heading_look(group: list[_Line], body: float) -> tuple[float, bool] | None:
    text = " ".join(line.text for line in group)
    size, bold = group[0].size, all(line.bold for line in group)
    stands_out = size >= body * LARGER or (bold and size >= body and not text.endswith((".", ":", ",")))
    return (size, bold) if stands_out and len(text) < 150 and re.search(r"[^\W\d_]{2}", text) else None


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
