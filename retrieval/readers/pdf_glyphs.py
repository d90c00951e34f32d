"""From the glyphs of one printed line to its text: in the order of reading, with what is raised or lowered."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import median

from retrieval.text.words import direction, has_right_to_left

# These stand around raised and lowered type until the HTML is made. Unicode keeps them for such internal use.
RAISED = "\ufdd3"
LOWERED = "\ufdd4"
LEVEL = "\ufdd5"

# In parts of the line's type size.
SCRIPT_SIZE = 0.9
RAISED_BY = 0.15
LOWERED_BY = 0.06
_SPACE_WIDTH = 0.2

# These match the glyphs' classes from left to right. `_class_of` has the letters.
_NUMBER = "N+(?:,N+)*%?"
_LATIN = "(?:[^RB]*[Ll]|[^RB]*B[^RB]*[Ll][^RB]*B)*N*"
# A number to the right of a Latin word follows a name ("Apollo 11"), but comes before a unit ("11 km").
_LEFT_TO_RIGHT_RUN = re.compile(rf"N*L{_LATIN}(?:[ ,]{_NUMBER})?|N*l{_LATIN}|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = re.compile("R(?:[^Ll]*R)?")
_PARTNERS = {"(": "()", ")": "()", "[": "[]", "]": "[]", "«": "«»", "»": "«»"}
_ALEF_THEN_LAM = re.compile("([اأإآ])ل")


@dataclass(slots=True)
class Glyph:
    """What is printed in one place: a letter with its vowel signs, a ligature, or a space."""

    text: str
    left: float
    right: float
    baseline: float
    size: float


_SPACE = Glyph(" ", 0, 0, 0, 0)


def is_vowel_sign(character: str) -> bool:
    return unicodedata.category(character) == "Mn"


def joined(parts: list[Glyph]) -> Glyph:
    """One glyph from the characters that it stands for."""
    letters = [part for part in parts if not is_vowel_sign(part.text)]
    signs = "".join(part.text for part in parts if is_vowel_sign(part.text))
    if any(has_right_to_left(letter.text) for letter in letters):
        letters.sort(key=lambda letter: -letter.left)
    text = "".join(letter.text for letter in letters)
    if len(text) == 2:
        text = _ALEF_THEN_LAM.sub(r"ل\1", text)  # They share a glyph only when lam is first.
    left = min(part.left for part in parts)
    right = max(part.right for part in parts)
    return replace(parts[0], text=unicodedata.normalize("NFC", text + signs), left=left, right=right)


def main_size(glyphs: list[Glyph]) -> float:
    sizes = Counter(glyph.size for glyph in glyphs if glyph.text.strip())
    return max(sizes, key=lambda size: (sizes[size], size), default=0)


def with_scripts(glyphs: list[Glyph]) -> str:
    """The glyphs' text, with RAISED or LOWERED before small type that is off the line, and LEVEL after it."""
    size = main_size(glyphs)
    baseline = median([glyph.baseline for glyph in glyphs if glyph.size == size and glyph.text.strip()] or [0])

    def sign_of(glyph: Glyph) -> str:
        if not glyph.text.strip() or glyph.size > size * SCRIPT_SIZE:
            return ""
        if glyph.baseline > baseline + size * RAISED_BY:
            return RAISED
        return LOWERED if glyph.baseline < baseline - size * LOWERED_BY else ""

    signs = [sign_of(glyph) for glyph in glyphs]
    for index in range(1, len(glyphs) - 1):
        if glyphs[index].text == " " and signs[index - 1] == signs[index + 1]:
            signs[index] = signs[index - 1]
    text = ""
    for sign, run in groupby(zip(signs, glyphs, strict=True), itemgetter(0)):
        characters = "".join(glyph.text for _, glyph in run)
        text += f"{sign}{characters}{LEVEL}" if sign else characters
    return " ".join(text.split())


def runs_right_to_left(glyphs: list[Glyph], page_direction: str) -> bool:
    """Most of a line's letters decide. On a right-to-left page, one such letter at either end is enough."""
    letters = [glyph.text for glyph in sorted(glyphs, key=_middle) if glyph.text[0].isalpha()]
    ends = "".join(letters[:1] + letters[-1:])
    return direction("".join(letters)) == "rtl" or (page_direction == "rtl" and has_right_to_left(ends))


def in_reading_order(glyphs: list[Glyph], line_is_right_to_left: bool) -> list[Glyph]:
    """Order a line by the glyphs' places alone. Programs store right-to-left text in every order imaginable."""
    printed = _from_left_to_right(glyphs)
    if line_is_right_to_left:
        return _turn_brackets(_read_from_the_right(printed))
    for run in _RIGHT_TO_LEFT_RUN.finditer(_classes(printed)):
        printed[run.start() : run.end()] = _read_from_the_right(printed[run.start() : run.end()])
    return _turn_brackets(printed)


def _from_left_to_right(glyphs: list[Glyph]) -> list[Glyph]:
    """The glyphs as they stand, with a space in each gap, and each loose vowel sign on the nearest letter."""
    printed = [glyph for glyph in glyphs if not is_vowel_sign(glyph.text[0])]
    if not printed:
        return glyphs
    for sign in glyphs:
        if is_vowel_sign(sign.text[0]):
            _nearest(printed, sign).text += sign.text
    printed.sort(key=_middle)
    spaced = printed[:1]
    for before, glyph in pairwise(printed):
        if glyph.left - before.right > _SPACE_WIDTH * max(glyph.size, before.size):
            spaced.append(_SPACE)
        spaced.append(glyph)
    return spaced


def _nearest(glyphs: list[Glyph], sign: Glyph) -> Glyph:
    return min(glyphs, key=lambda glyph: max(glyph.left - _middle(sign), _middle(sign) - glyph.right))


def _middle(glyph: Glyph) -> float:
    return (glyph.left + glyph.right) / 2


def _read_from_the_right(printed: list[Glyph]) -> list[Glyph]:
    """Numbers and Latin words keep their own direction."""
    ordered = list(printed)
    for run in _LEFT_TO_RIGHT_RUN.finditer(_classes(printed)):
        ordered[run.start() : run.end()] = reversed(printed[run.start() : run.end()])
    return ordered[::-1]


def _classes(glyphs: list[Glyph]) -> str:
    """One letter a glyph. Among Arabic, a dash parts two numbers; among Hebrew, it joins them."""
    is_arabic = any(unicodedata.bidirectional(glyph.text[0]) == "AL" for glyph in glyphs)
    return "".join(_class_of(glyph.text[0], is_arabic) for glyph in glyphs)


def _class_of(character: str, is_arabic: bool) -> str:
    """R: right to left. L, l: a capital or other letter. N: a digit. B: a bracket. ",": it may join digits."""
    kind = unicodedata.bidirectional(character)
    if kind in ("R", "AL"):
        return "R"
    if kind == "L":
        return "L" if character.isupper() else "l"
    if kind in ("EN", "AN"):
        return "N"
    if kind == "CS" or (kind == "ES" and not is_arabic):
        return ","
    if character in _PARTNERS:
        return "B"
    return character if character in " %" else "?"


def _turn_brackets(glyphs: list[Glyph]) -> list[Glyph]:
    """Right-to-left brackets are mirrored, and may be stored either way. The side with a word is the inside."""
    padded = [_SPACE, *glyphs, _SPACE]
    for before, glyph, after in zip(padded, glyphs, padded[2:], strict=False):
        if glyph.text not in _PARTNERS:
            continue
        opens = after.text[0].isalnum() or (before.text == " " and after.text != " ")
        glyph.text = _PARTNERS[glyph.text][0 if opens else 1]
    return glyphs
