"""The lines of text on a PDF's page. Only those that PDFium gets wrong are read glyph by glyph, which is slow."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from retrieval.readers import pdf_glyphs
from retrieval.readers.pdf_glyphs import Glyph
from retrieval.readers.pdf_layout import BROKEN_WORD, Line
from retrieval.text.words import direction, has_right_to_left

_PIECE = re.compile(f"[^\r\n{BROKEN_WORD}]+{BROKEN_WORD}?|[\r\n{BROKEN_WORD}]")
_BROKEN_WORD_CODE = 2  # what PDFium gives for that hyphen, when asked for one character


@dataclass
class _Piece:
    """What PDFium takes for a line. It also breaks one wherever type is raised far."""

    line: Line
    characters: range


class PageText:
    def __init__(self, page: pdfium.PdfPage, number: int) -> None:
        self._page = page
        self._number = number
        self._text = page.get_textpage()
        self._content: str = self._text.get_text_range()
        self._has_right_to_left = has_right_to_left(self._content)

    def lines(self) -> Iterator[Line]:
        row: list[_Piece] = []
        for piece in self._pieces():
            if row and not (_is_beside(piece.line, row) and self._is_upright(piece.characters[0])):
                yield self._line(row)
                row = []
            row.append(piece)
        if row:
            yield self._line(row)

    def _pieces(self) -> Iterator[_Piece]:
        offset = 0  # PDFium counts in UTF-16 units.
        for piece in _PIECE.findall(self._content):
            units = len(piece.encode("utf-16-le", "replace")) // 2
            content = piece.strip()
            if content:
                start = offset + piece.index(content)
                trailing_spaces = len(piece) - len(piece.rstrip())
                end = offset + units - trailing_spaces - 1
                measured = self._measure(content, start, end)
                if measured:
                    yield measured
            offset += units

    def _measure(self, content: str, start: int, end: int) -> _Piece | None:
        """A piece's place and type, judged by its first and last characters and by a word in its middle."""
        middle = start + content.rfind(" ", 0, len(content) // 2) + 1
        judged = [raw.FPDFText_GetCharIndexFromTextIndex(self._text, offset) for offset in (start, middle, end)]
        if min(judged) < 0:
            return None
        characters = range(judged[0], judged[-1] + 1)
        left, bottom, _, top = self._text.get_charbox(characters[0], loose=True)
        _, _, right, _ = self._text.get_charbox(characters[-1], loose=True)
        size = median(self._type_size(character) for character in judged)
        if self._has_right_to_left and has_right_to_left(content):
            # Its ends may be anywhere, and a letter's box may be only that of a vowel sign.
            glyphs = [self._glyph(character) for character in characters]
            left = min(glyph.left for glyph in glyphs)
            right = max(glyph.right for glyph in glyphs)
            baseline = median(glyph.baseline for glyph in glyphs)
            top = baseline + 0.9 * size
            bottom = baseline - 0.25 * size
        bold = all(self._is_bold(character) for character in judged)
        return _Piece(Line(self._number, top, bottom, left, right, content, size, bold), characters)

    def _line(self, row: list[_Piece]) -> Line:
        """One printed line from its pieces."""
        line = max((piece.line for piece in row), key=lambda line: len(line.text))
        characters = range(row[0].characters.start, row[-1].characters.stop)
        text = "".join(piece.line.text for piece in row)
        needs_ordering = self._has_right_to_left and has_right_to_left(text)
        is_plain = len(row) == 1 and not needs_ordering and not self._may_have_scripts(characters, line.size)
        if is_plain or not self._is_upright(characters[-1]):
            return line
        line = replace(line)
        line.left = min(piece.line.left for piece in row)
        line.right = max(piece.line.right for piece in row)
        if needs_ordering:
            glyphs = self._whole_glyphs(characters)
            line.right_to_left = pdf_glyphs.runs_right_to_left(glyphs, self._direction)
            glyphs = pdf_glyphs.in_reading_order(glyphs, line.right_to_left)
        else:
            glyphs = [self._glyph(character) for character in characters]
            glyphs = [glyph for glyph in glyphs if glyph.text not in "\r\n"]
        line.size = pdf_glyphs.main_size(glyphs)
        halves = pdf_glyphs.with_scripts(glyphs).encode("utf-16-le", "surrogatepass")
        line.text = halves.decode("utf-16-le", "ignore") or text
        return line

    @cached_property
    def _direction(self) -> str:
        return direction(self._content)

    def _may_have_scripts(self, characters: range, size: float) -> bool:
        """A quick look at the box of each stretch of type: does one float above the line, or hang below it?"""
        stretches = self._text.count_rects(characters.start, len(characters))
        if stretches < 2:
            return False
        _, baseline = self._origin(characters[0])
        for index in range(stretches):
            _, bottom, _, top = self._text.get_rect(index)
            floats = bottom > baseline + 0.1 * size
            hangs = bottom < baseline - pdf_glyphs.LOWERED_BY * size and top < baseline + 0.6 * size
            if floats or hangs:
                return True
        return False

    def _glyph(self, character: int) -> Glyph:
        code = raw.FPDFText_GetUnicode(self._text, character)
        text = BROKEN_WORD if code == _BROKEN_WORD_CODE else chr(min(code, 0x10FFFF))
        left, _, right, _ = self._text.get_charbox(character, loose=True)
        _, baseline = self._origin(character)
        return Glyph(text, left, right, baseline, self._type_size(character))

    def _whole_glyphs(self, characters: range) -> list[Glyph]:
        """The printed glyphs, each with all its characters, and without the spaces that PDFium has guessed."""
        parts_by_place: dict[tuple[int, tuple[float, float]], list[Glyph]] = {}
        for character in characters:
            part = self._glyph(character)
            is_guessed = part.text.isspace() and part.left == part.right
            if not is_guessed:
                place = (self._object_of(character), self._origin(character))
                parts_by_place.setdefault(place, []).append(part)
        glyphs = []
        for (text_object, origin), parts in parts_by_place.items():
            glyph = pdf_glyphs.joined(parts)
            if len(parts) > 1:
                for left, right in self._rest_of_glyph.get(text_object, ()):
                    glyph.left = min(glyph.left, left)
                    glyph.right = max(glyph.right, right)
            else:
                glyph.left = min(glyph.left, origin[0])  # The box of a narrow letter leaves out its margin.
            glyphs.append(glyph)
        return glyphs

    @cached_property
    def _rest_of_glyph(self) -> dict[int, list[tuple[float, float]]]:
        """By a text object, the left and right ends of those after it that have no characters.

        A letter and its vowel signs may be several objects, and PDFium gives all their characters the first one's box.
        """
        with_characters = {self._object_of(character) for character in range(self._text.count_chars())}
        rest: dict[int, list[tuple[float, float]]] = {}
        ends: list[tuple[float, float]] = []
        for text_object in self._page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=1):
            address = ctypes.addressof(text_object.raw.contents)
            left, _, right, _ = text_object.get_bounds()
            if address in with_characters:
                ends = rest.setdefault(address, [])
            elif right > left:
                ends.append((left, right))
        return rest

    def _object_of(self, character: int) -> int:
        """The address of its text object, or 0."""
        return ctypes.cast(raw.FPDFText_GetTextObject(self._text, character), ctypes.c_void_p).value or 0

    def _origin(self, character: int) -> tuple[float, float]:
        x = ctypes.c_double()
        y = ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._text, character, x, y)
        return x.value, y.value

    def _matrix(self, character: int) -> raw.FS_MATRIX:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._text, character, matrix)
        return matrix

    def _is_upright(self, character: int) -> bool:
        matrix = self._matrix(character)
        return bool(matrix.a > abs(matrix.b))

    def _type_size(self, character: int) -> float:
        """As printed, to half a point."""
        matrix = self._matrix(character)
        size: float = raw.FPDFText_GetFontSize(self._text, character) * math.hypot(matrix.c, matrix.d)
        return round(size * 2) / 2

    def _is_bold(self, character: int) -> bool:
        font_name = ctypes.create_string_buffer(200)
        raw.FPDFText_GetFontInfo(self._text, character, font_name, len(font_name), None)
        return bool(re.search(rb"(?i)bold|black|cmbx|-medi\b", font_name.value))


def _is_beside(line: Line, row: list[_Piece]) -> bool:
    """Whether a piece goes on with the printed line: at about its height, and no further off than a wide space."""
    longest = max((piece.line for piece in row), key=lambda line: len(line.text))
    size = max(line.size, longest.size)
    if size > 2.5 * min(line.size, longest.size):
        return False  # An initial stands beside several lines.
    if abs(line.bottom - longest.bottom) > 0.85 * size:
        return False
    left = min(piece.line.left for piece in row)
    right = max(piece.line.right for piece in row)
    return line.left < right + size and line.right > left - size
