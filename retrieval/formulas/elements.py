"""Making MathML elements, and what every converter needs to know about them."""

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

TOKENS = frozenset(["mi", "mn", "mo", "ms", "mtext"])
UNSHOWN = frozenset(["annotation", "annotation-xml", "none", "mprescripts"])
PART_COUNTS = {
    "mfrac": 2,
    "mroot": 2,
    "msub": 2,
    "msup": 2,
    "munder": 2,
    "mover": 2,
    "msubsup": 3,
    "munderover": 3,
}
TEX_ENCODING = "application/x-tex"
FUNCTION_APPLICATION = "\u2061"
LARGE_OPERATORS = frozenset("∑∏∐∫∬∭∮∯∰⋀⋁⋂⋃⨀⨁⨂⨄⨆")
RELATIONS = frozenset("=≠<>≤≥≈≡∼≃≅∝→⇒⇔∈")
OPENING_BRACKETS = frozenset("([{⟨〈⌊⌈⟦|‖")
CLOSING_BRACKETS = frozenset(")]}⟩〉⌋⌉⟧|‖")
BRACES = frozenset("⏞⏟︷︸⏜⏝⎴⎵")
BAR = "\u0305"
# Each accent as a combining character, with the signs that stand for it. MathML gets the first of them.
_ACCENT_SIGNS = {
    "\u0300": "`",
    "\u0301": "´",
    "\u0302": "^ˆ",
    "\u0303": "~˜∼",
    BAR: "¯‾_―—–−-ˉ\u0304\u0332",
    "\u0306": "˘",
    "\u0307": "˙.",
    "\u0308": "¨",
    "\u030a": "˚",
    "\u030c": "ˇ",
    "\u20d6": "←",
    "\u20d7": "→⟶",
    "\u20db": "\u20db",
    "\u20e1": "↔",
}
_INVISIBLE = re.compile("[\u2061-\u2064\u200b\ufe00\ufe01]")
_ROWS = frozenset(["mrow", "mstyle", "mpadded"])


class UnreadableFormulaError(ValueError):
    """A formula that cannot be converted. The message says why, for the import's report."""


class Scripts(NamedTuple):
    below: Element
    above: Element


def token(tag: str, text: str, **attributes: str) -> Element:
    """A number (mn), a name (mi), an operator (mo) or words (mtext)."""
    element = etree.Element(tag, attributes)
    element.text = text
    return element


def node(tag: str, children: Iterable[Element], **attributes: str) -> Element:
    element = etree.Element(tag, attributes)
    element.extend(children)
    return element


def row(children: list[Element]) -> Element:
    """The elements as one."""
    return children[0] if len(children) == 1 else node("mrow", children)


def unwrapped(element: Element) -> Element:
    """The element without the rows around it that hold nothing else."""
    while element.tag in _ROWS and len(element) == 1:
        element = element[0]
    return element


def visible(text: str | None) -> str:
    return _INVISIBLE.sub("", text or "")


def sign(element: Element) -> str:
    """The text of a lone token, and "" for anything larger."""
    element = unwrapped(element)
    return visible(element.text).strip() if element.tag in TOKENS else ""


def is_whole(element: Element) -> bool:
    """Whether this is a fraction, a root or a script with the right number of parts."""
    return PART_COUNTS.get(element.tag) == len(element)


def is_upright_name(element: Element) -> bool:
    """Whether a token is a name, such as sin or a unit, that is not set in italics as a variable is."""
    text = sign(element)
    if element.tag == "mo":
        return text.isalpha()
    return element.tag == "mi" and (len(text) > 1 or element.get("mathvariant") == "normal")


def has_no_line(fraction: Element) -> bool:
    """As in a binomial coefficient."""
    return re.fullmatch(r"[0.]+[a-z%]*", fraction.get("linethickness", "")) is not None


def cells_of(table_row: Element) -> list[Element]:
    """Anything but a row that stands in a table counts as a row with one cell."""
    return list(table_row) if table_row.tag == "mtr" else [table_row]


def column_alignment(table: Element, column: int) -> str:
    """How a column is aligned, going by the first row: "left", "center" or "right"."""
    cells = table[0][column : column + 1]
    stated = cells[0].get("columnalign", "") if cells else ""
    by_column = (stated or table.get("columnalign", "")).split()
    alignment = by_column[min(column, len(by_column) - 1)] if by_column else ""
    return alignment if alignment in ("left", "right") else "center"


def combining_accent(mark: str) -> str:
    """The combining character for a sign that is set over a letter, or "" if it is no accent."""
    if len(mark) != 1:
        return ""
    for combining, signs in _ACCENT_SIGNS.items():
        if mark == combining or mark in signs:
            return combining
    return ""


def spacing_accent(mark: str) -> str:
    """The form of an accent that browsers can draw on its own."""
    combining = combining_accent(mark)
    return _ACCENT_SIGNS[combining][0] if combining else mark


def scripts_around(multiscripts: Element) -> tuple[list[Scripts], list[Scripts]]:
    """The scripts before and after the base of an <mmultiscripts>."""
    before: list[Element] = []
    after: list[Element] = []
    side = after
    for child in multiscripts[1:]:
        if child.tag == "mprescripts":
            side = before
        else:
            side.append(child)
    return _in_pairs(before), _in_pairs(after)


def _in_pairs(scripts: list[Element]) -> list[Scripts]:
    if len(scripts) % 2:
        scripts.append(etree.Element("none"))
    return [Scripts(below, above) for below, above in zip(scripts[::2], scripts[1::2], strict=True)]
