"""MathML as Typst's formulas. Importing this module imports lxml."""

import re

from assignment.book_export.formats.pdf_code import NOTHING, array, call, joined, string
from retrieval.formulas import mathml_to_text
from retrieval.formulas.elements import (
    BAR,
    CLOSING_BRACKETS,
    FUNCTION_APPLICATION,
    LARGE_OPERATORS,
    OPENING_BRACKETS,
    TOKENS,
    UNSHOWN,
    Element,
    cells_of,
    column_alignment,
    combining_accent,
    has_no_line,
    is_upright_name,
    is_whole,
    scripts_around,
    sign,
    unwrapped,
    visible,
)

_DEEPEST = 40  # Typst refuses a book that is nested much deeper.
_TALL = ("mtable", "mfrac", "munderover")
_BARS = ("|", "‖")
_KEYBOARD_SIGNS = {"-": "−", "'": "′", "*": "∗"}
_SCRIPT_PLACES = {
    "msub": ["br"],
    "msup": ["tr"],
    "msubsup": ["br", "tr"],
    "munder": ["b"],
    "mover": ["t"],
    "munderover": ["b", "t"],
}
_BRACES = {"⏞": "overbrace", "︷": "overbrace", "⏟": "underbrace", "︸": "underbrace"}
_EMS_IN_UNIT = {"em": 1, "ex": 0.45, "pt": 0.1, "px": 0.075, "mu": 1 / 18}
_WIDEST_SPACE_EMS = 10
_FUNCTION_NAME = re.compile(r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|log|ln|exp|lim|det")


def formula(math: Element) -> str:
    """The code of a <math> element, within a line or on one of its own."""
    spoken = string(mathml_to_text(math))
    if _is_too_deep(math):
        return spoken
    if math.get("display") == "block":
        return call("displayed", call("math.equation", _convert(math), block="true", alt=spoken))
    equation = call("math.equation", _convert(math), alt=spoken)
    cannot_break = math.find(".//mtable") is not None or math.find(".//mfrac") is not None
    return call("within-line", equation) if cannot_break else equation


def _is_too_deep(math: Element) -> bool:
    level = list(math)
    for _ in range(_DEEPEST):
        level = [child for element in level for child in element]
    return bool(level)


def _convert(element: Element) -> str:
    tag = element.tag
    if tag in TOKENS:
        return _token(element)
    if tag in UNSHOWN:
        return NOTHING
    if tag == "mspace":
        return _space(element.get("width", ""))
    if is_whole(element):
        return _two_or_three_parts(element)
    if tag == "mmultiscripts" and len(element):
        return _multiscripts(element)
    if tag == "mtable" and len(element):
        return _matrix(element)
    inside = _row(list(element)) if len(element) else joined([string((element.text or "").strip())])
    if tag == "msqrt":
        return call("math.sqrt", inside)
    if tag == "mphantom":
        return call("hide", inside)
    if tag == "menclose":
        return _enclosed(inside, element.get("notation", ""))
    if element.get("displaystyle") == "true":
        return call("math.display", inside)
    return inside


def _row(children: list[Element]) -> str:
    """Brackets grow only around something tall."""
    parts: list[str] = []
    opened: list[tuple[int, int]] = []  # where each open bracket is among the children, and among the parts
    for index, child in enumerate(children):
        mark = sign(child)
        parts.append(_convert(child))
        is_open_bar = bool(opened) and sign(children[opened[-1][0]]) == mark
        closes = is_open_bar if mark in _BARS else mark in CLOSING_BRACKETS and bool(opened)
        if closes or _is_list_of_cases(children, index, opened):
            first_child, first_part = opened.pop()
            if any(_is_tall(inner) for inner in children[first_child : index + 1]):
                parts[first_part:] = [call("math.lr", joined(parts[first_part:]))]
        elif mark in OPENING_BRACKETS and len(opened) < _DEEPEST // 4:
            opened.append((index, len(parts) - 1))
    return parts[0] if len(parts) == 1 else joined(parts)


def _is_list_of_cases(children: list[Element], index: int, opened: list[tuple[int, int]]) -> bool:
    """Whether this child is a table after a bracket that is not closed."""
    if not opened or opened[-1][0] != index - 1 or unwrapped(children[index]).tag != "mtable":
        return False
    return not any(sign(following) in CLOSING_BRACKETS for following in children[index + 1 : index + 2])


def _is_tall(element: Element) -> bool:
    return any(inner.tag in _TALL or inner.text in LARGE_OPERATORS for inner in element.iter())


def _two_or_three_parts(element: Element) -> str:
    tag = element.tag
    base, *others = [_convert(child) for child in element]
    if tag == "mfrac" and has_no_line(element):
        return call("math.vec", base, others[0], delim="none")
    if tag == "mfrac":
        return call("math.frac", base, others[0])
    if tag == "mroot":
        return call("math.root", others[0], base)
    mark = sign(element[1]) if tag in ("mover", "munder") else ""
    accent = combining_accent(mark)
    if mark in _BRACES:
        return call(f"math.{_BRACES[mark]}", base)
    if accent == BAR:
        return call("math.overline" if tag == "mover" else "math.underline", base)
    if accent and tag == "mover":
        return call("math.accent", base, string(accent))
    if tag in ("munder", "mover", "munderover"):
        base = call("math.limits", base)
    return call("math.attach", base, **dict(zip(_SCRIPT_PLACES[tag], others, strict=True)))


def _multiscripts(element: Element) -> str:
    before, after = scripts_around(element)
    places = {}
    for side, pairs in (("l", before), ("r", after)):
        if pairs:
            places[f"b{side}"] = joined(_convert(scripts.below) for scripts in pairs)
            places[f"t{side}"] = joined(_convert(scripts.above) for scripts in pairs)
    return call("math.attach", _convert(element[0]), **places)


def _matrix(table: Element) -> str:
    """A table that is the whole formula holds the lines of a derivation, which keep their full size."""
    holder = next(table.iterancestors("math"), table)
    is_derivation = holder.get("display") == "block" and _first_shown(holder) is table
    rows = []
    for table_row in table:
        cells = []
        for column, cell in enumerate(cells_of(table_row)):
            code = _convert(cell)
            if is_derivation or table.get("displaystyle") == "true":
                code = call("math.display", code)
            cells.append(_aligned(code, column_alignment(table, column)))
        rows.append(array(cells or [NOTHING]))
    return call("math.mat", *rows, delim="none", row_gap="0.5em")


def _first_shown(element: Element) -> Element:
    while len(element) and element.tag in ("math", "semantics", "mrow", "mstyle"):
        element = element[0]
    return element


def _aligned(cell: str, alignment: str) -> str:
    if alignment == "left":
        return joined(["align-point", cell])
    if alignment == "right":
        return joined([cell, "align-point"])
    return cell


def _enclosed(inside: str, notation: str) -> str:
    if "strike" in notation:
        return call("math.cancel", inside, inverted="true" if "down" in notation else "false")
    if notation in ("top", "longdiv", ""):
        return call("math.overline", inside)
    if notation == "bottom":
        return call("math.underline", inside)
    return call("box", call("math.equation", inside), stroke="0.5pt", inset="(x: 0.2em)", outset="(y: 0.35em)")


def _space(width: str) -> str:
    found = re.fullmatch(r"([0-9]{0,4}\.?[0-9]{1,6})(em|ex|pt|px|mu)", width.strip())
    ems = float(found[1]) * _EMS_IN_UNIT[found[2]] if found else 0.17
    return call("h", f"{min(ems, _WIDEST_SPACE_EMS):.2f}em")


def _token(element: Element) -> str:
    text = visible("".join(element.itertext()))
    if element.tag in ("mtext", "ms") and not _FUNCTION_NAME.fullmatch(text):
        return joined([string(re.sub(r"[ \t\r\n]+", " ", text))])
    text = " ".join(text.split())
    if len(text) == 1 and element.tag != "mn":
        character = call("sign", string(_KEYBOARD_SIGNS.get(text, text)))
        return call("math.upright", character) if is_upright_name(element) else character
    following = element.getnext()
    is_applied = following is not None and following.text == FUNCTION_APPLICATION
    if text.isalpha() and (is_applied or element.tag == "mo" or _FUNCTION_NAME.fullmatch(text)):
        return call("math.op", string(text))
    return joined([string(text)])
