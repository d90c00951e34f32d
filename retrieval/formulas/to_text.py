"""MathML on one line, for people who highlight text and for models: (a+b)/2, 3×10⁸, √(x²+1)."""

import re

from retrieval.formulas.alphabets import unstyled
from retrieval.formulas.elements import (
    BAR,
    BRACES,
    FUNCTION_APPLICATION,
    RELATIONS,
    TOKENS,
    UNSHOWN,
    Element,
    cells_of,
    combining_accent,
    has_no_line,
    is_whole,
    scripts_around,
    sign,
    unwrapped,
    visible,
)
from retrieval.text.scripts import lowered, raised

_NUMBER = r"[0-9]+(?:[.,][0-9]+)*"
_LETTER = r"\S[\u0300-\u036f\u20d0-\u20ff]*"
_BRACKETED = r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]|\|[^|]*\|"
_ATOM = re.compile(rf"(?:{_NUMBER}|{_LETTER}|{_BRACKETED})?")
_FACTOR = re.compile(rf"√?{_ATOM.pattern}(?:_\w+)?[⁰¹²³⁴-⁻₀-₋′]*")
_PRODUCT = re.compile(rf"[-−]?[\w.′⁺⁻\u0300-\u036f\u20d0-\u20ff]*(?:{_BRACKETED})?[⁰¹²³⁴-⁻]*")
# A script or a root without brackets, which a letter after it would seem to continue.
_OPEN_END = re.compile(r"[_^√∛∜][\w.]+$")
_FUNCTION_NAME = re.compile(r"(?:(?:arc)?(?:sin|cos|tan)|log|ln|exp)(?![a-z])")
_ENDS_IN_FUNCTION = re.compile(r"\b(?:(?:arc)?(?:sin|cos|tan)|log|ln|exp)$")
_ROOT_SIGNS = {"2": "√", "3": "∛", "4": "∜"}


def mathml_to_text(math: Element) -> str:
    """The formula on one line. Brackets are added wherever the line would be ambiguous without."""
    line = " ".join(_text(math).split())
    return line if line.isascii() else "".join(map(_searchable, line))


def _searchable(character: str) -> str:
    """A bold F is found by a search for F. ℕ is a sign of its own."""
    variant, letter = unstyled(character)
    return character if variant in ("double-struck", "script", "fraktur") else letter


def _text(element: Element) -> str:
    tag = element.tag
    if tag in TOKENS:
        return visible("".join(element.itertext()) if len(element) else element.text)
    if tag in UNSHOWN:
        return ""
    if tag in ("mspace", "mphantom"):
        return " "
    if is_whole(element):
        return _two_or_three_parts(element)
    if tag == "msqrt":
        return "√" + _bracketed(_row(element))
    if tag == "mmultiscripts" and len(element):
        return _multiscripts(element)
    if tag == "mtable":
        lines = [_table_row(table_row) for table_row in element]
        return "; ".join(line for line in lines if line)
    if tag == "menclose" and element.get("notation") == "top":
        return _bracketed(_row(element)) + BAR
    return _row(element)


def _row(element: Element) -> str:
    shown = []
    for child in element:
        text = " " if child.text == FUNCTION_APPLICATION else _text(child)
        if text:
            shown.append((child, text))
    line = ""
    for index, (child, text) in enumerate(shown):
        following = shown[index + 1][1] if index + 1 < len(shown) else ""
        if child.text == FUNCTION_APPLICATION and following.startswith("("):
            continue
        if unwrapped(child).tag == "mfrac":
            text = _fraction_between(line[-1:], text, following[:1])
        if index and _needs_space(shown[index - 1][1][-20:], text):
            line += " "
        line += text
    return line or element.text or ""


def _needs_space(before: str, text: str) -> bool:
    """Whether the text would seem to be part of the script or the name before it."""
    if text[0] == "(":
        return _OPEN_END.search(before) is not None
    if not text[0].isalnum() or not before[-1:].isalnum():
        return False
    return bool(_OPEN_END.search(before) or _FUNCTION_NAME.match(text) or _ENDS_IN_FUNCTION.search(before))


def _fraction_between(before: str, fraction: str, after: str) -> str:
    """Brackets keep a fraction apart from its factors, as in (1/2)mv²."""
    touches_after = after.isalnum() or after in ("(", "[", "√", "/", "÷", "!")
    if before.isdecimal() and not touches_after and re.fullmatch(r"[0-9]+/[0-9]+", fraction):
        return f" {fraction}"  # A mixed number.
    if touches_after or before.isalnum() or before in (")", "]", "/", "÷"):
        return f"({fraction})"
    return fraction


def _two_or_three_parts(element: Element) -> str:
    tag = element.tag
    second = _text(element[1]).strip()
    if tag == "mfrac":
        return _fraction(element, second)
    if tag == "mroot":
        radicand = _bracketed(_text(element[0]))
        if second in _ROOT_SIGNS:
            return _ROOT_SIGNS[second] + radicand
        return f"{radicand}^(1/{_bracketed(second)})"
    if tag in ("mover", "munder"):
        if second in BRACES:
            return _bracketed(_text(element[0]))
        accent = combining_accent(second)
        if accent:
            return _bracketed(_text(element[0])) + ("\u0332" if tag == "munder" and accent == BAR else accent)
    base = _base(element[0])
    if tag in ("msup", "mover"):
        return base + raised(second)
    if tag in ("msub", "munder"):
        return base + lowered(second)
    above = raised(_text(element[2]))
    if not base:  # As TeX writes the numbers before an isotope.
        return above + lowered(second)
    return base + lowered(second) + above


def _fraction(fraction: Element, denominator: str) -> str:
    numerator = _text(fraction[0]).strip()
    if has_no_line(fraction):
        return f"{numerator}; {denominator}"
    if not _PRODUCT.fullmatch(numerator):
        numerator = f"({numerator})"
    if not _FACTOR.fullmatch(denominator) and not sign(fraction[1]).isalpha():
        denominator = f"({denominator})"
    return f"{numerator}/{denominator}"


def _base(element: Element) -> str:
    """What a script is attached to. Authors often put "3×10" or "m/s" there, so a row gets no brackets."""
    text = _text(element).rstrip()
    last = element
    while last.tag in ("mrow", "mstyle") and len(last):
        last = last[-1]
    if last.tag in ("mfrac", "msup", "msqrt", "mroot") and not text.endswith(("′", "'")):
        return f"({text})"
    is_sum = any(child.tag == "mo" and child.text in ("+", "-", "−") for child in unwrapped(element)[1:])
    if is_sum and not text.endswith((")", "]", "|", "}")):
        return f"({text})"
    return text


def _multiscripts(element: Element) -> str:
    before, after = scripts_around(element)
    text = ""
    for scripts in before:
        text += raised(_text(scripts.above)) + lowered(_text(scripts.below))
    if _OPEN_END.search(text):
        text += " "
    text += _base(element[0])
    for scripts in after:
        text += lowered(_text(scripts.below)) + raised(_text(scripts.above))
    return text


def _table_row(table_row: Element) -> str:
    """Commas part the cells of a matrix, but not the two sides of an equation."""
    line = ""
    for cell in cells_of(table_row):
        text = _text(cell).strip()
        if line and text and text[0] not in RELATIONS and line[-1] not in RELATIONS:
            line += " " if line[-1] in ",;:" else ", "
        line += text
    return line


def _bracketed(text: str) -> str:
    text = text.strip()
    return text if _ATOM.fullmatch(text) else f"({text})"
