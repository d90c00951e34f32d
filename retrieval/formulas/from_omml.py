"""Word's formulas (OMML) as MathML. Names are matched without their namespace, which Strict files change."""

import re
from collections.abc import Callable

from lxml import etree

from retrieval.formulas.alphabets import styled
from retrieval.formulas.elements import (
    FUNCTION_APPLICATION,
    Element,
    UnreadableFormulaError,
    node,
    row,
    sign,
    spacing_accent,
    token,
)

OMML = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
# Word's element: MathML's element, and Word's names for its parts in MathML's order
_SHAPES = {
    "sSup": ("msup", ["e", "sup"]),
    "sSub": ("msub", ["e", "sub"]),
    "sSubSup": ("msubsup", ["e", "sub", "sup"]),
    "limLow": ("munder", ["e", "lim"]),
    "limUpp": ("mover", ["e", "lim"]),
}
HIDDEN_SIDES = {"hideTop": "top", "hideBot": "bottom", "hideLeft": "left", "hideRight": "right"}
STRIKES = {"strikeH": "horizontalstrike", "strikeBLTR": "updiagonalstrike", "strikeTLBR": "downdiagonalstrike"}
# Word's script and style: MathML's alphabet
ALPHABETS = {
    ("roman", "b"): "bold",
    ("roman", "bi"): "bold-italic",
    ("script", "b"): "bold-script",
    ("script", "bi"): "bold-script",
    ("fraktur", "b"): "bold-fraktur",
    ("fraktur", "bi"): "bold-fraktur",
    ("sans-serif", "b"): "bold-sans-serif",
    ("sans-serif", "bi"): "sans-serif-bold-italic",
}
_DELETED = ("del", "moveFrom")
_UNREADABLE = {"drawing": "a picture", "pict": "a picture", "object": "an embedded object", "sym": "an unknown symbol"}
_OFF = ("0", "off", "false")
_PIECES = re.compile(r"(?P<mn>\d+(?:\.\d+)?)|(?P<mi>[^\W\d_]+)|(?P<mtext>\s+)|(?P<mo>.)")
_ALIGNMENT_MARK = "&"


def omml_to_mathml(formula: Element) -> Element:
    """A <math> element for an <m:oMath>, with tracked changes accepted. Raises UnreadableFormulaError."""
    math = node("math", _children(formula))
    parent = formula.getparent()
    if parent is not None and _name(parent) == "oMathPara":
        math.set("display", "block")
    return math


def _children(element: Element | None) -> list[Element]:
    converted: list[Element] = []
    if element is None:
        return converted
    for child in element.iterchildren("{*}*"):
        for piece in _convert(child):
            # Word starts a new run wherever the author paused, even inside a number.
            if converted and piece.tag == converted[-1].tag and piece.tag in ("mn", "mtext"):
                converted[-1].text = f"{converted[-1].text}{piece.text}"
            else:
                converted.append(piece)
    return converted


def _convert(element: Element) -> list[Element]:
    name = _name(element)
    if name in _DELETED or name.endswith("Pr"):
        return []
    if name == "r":
        return _run(element)
    if element.find(f"{{*}}{name}Pr/{{*}}ctrlPr/{{*}}del") is not None:
        return _children(element)  # The structure was deleted, but perhaps not all that it held.
    if name in _SHAPES:
        tag, parts = _SHAPES[name]
        return [node(tag, [_part(element, part) for part in parts])]
    if name in _STRUCTURES:
        return [_STRUCTURES[name](element)]
    return _children(element)


def _run(run: Element) -> list[Element]:
    if _is_on(run, "vanish") or run.find("{*}rPr/{*}del") is not None:
        return []
    text = _shown_text(run)
    if not text:
        return []
    if _is_on(run, "nor") or "wordprocessingml" in run.tag:
        return [token("mtext", _with_firm_spaces(text))]
    script = _setting(run, "scr", "roman")
    style = _setting(run, "sty", "i")
    text = styled(text, ALPHABETS.get((script, style), script))
    tokens = []
    for piece in _PIECES.finditer(text):
        tag = str(piece.lastgroup)
        if tag == "mi" and style == "p":
            tokens.append(token("mi", piece[0], mathvariant="normal"))
        elif tag == "mi":
            tokens.extend(token("mi", letter) for letter in piece[0])
        elif piece[0] in "()[]{}|":
            tokens.append(token("mo", piece[0], stretchy="false"))
        else:
            tokens.append(token(tag, _with_firm_spaces(piece[0])))
    return tokens


def _shown_text(element: Element) -> str:
    text = ""
    for child in element.iterchildren("{*}*"):
        name = _name(child)
        if name in _UNREADABLE:
            raise UnreadableFormulaError(f"It holds {_UNREADABLE[name]}.")
        if name == "t":
            text += child.text or ""
        elif name in ("br", "tab"):
            text += " "
        elif name not in _DELETED and not name.endswith("Pr"):
            text += _shown_text(child)
    return text


def _with_firm_spaces(text: str) -> str:
    """Browsers drop ordinary spaces at the ends of a token."""
    return re.sub(r"^ | $", "\xa0", text)


def _fraction(element: Element) -> Element:
    fraction = node("mfrac", [_part(element, "num"), _part(element, "den")])
    if _setting(element, "type", "bar") == "noBar":
        fraction.set("linethickness", "0")
    return fraction


def _root(element: Element) -> Element:
    degree = _optional_part(element, "deg")
    if degree is None:
        return node("msqrt", [_part(element, "e")])
    return node("mroot", [_part(element, "e"), degree])


def _prescripts(element: Element) -> Element:
    parts = [_part(element, "e"), etree.Element("mprescripts"), _part(element, "sub"), _part(element, "sup")]
    return node("mmultiscripts", parts)


def _large_operator(element: Element) -> Element:
    """A sum, a product or an integral."""
    symbol = _setting(element, "chr", "∫")
    usual_place = "subSup" if symbol in "∫∬∭∮∯∰" else "undOvr"
    is_stacked = _setting(element, "limLoc", usual_place) == "undOvr"
    operator = token("mo", symbol)
    below = _optional_part(element, "sub")
    above = _optional_part(element, "sup")
    if below is not None and above is not None:
        operator = node("munderover" if is_stacked else "msubsup", [operator, below, above])
    elif below is not None:
        operator = node("munder" if is_stacked else "msub", [operator, below])
    elif above is not None:
        operator = node("mover" if is_stacked else "msup", [operator, above])
    return node("mrow", [operator, _part(element, "e")])


def _function(element: Element) -> Element:
    application = token("mo", FUNCTION_APPLICATION)
    argument = _part(element, "e")
    parts = [_part(element, "fName"), application, argument]
    if not "".join(argument.itertext()).startswith("("):
        parts.insert(2, etree.Element("mspace", width="0.1667em"))
    return node("mrow", parts)


def _accent(element: Element) -> Element:
    mark = spacing_accent(_setting(element, "chr", "^"))
    return node("mover", [_part(element, "e"), token("mo", mark)], accent="true")


def _bar(element: Element) -> Element:
    if _setting(element, "pos", "bot") == "top":
        return node("mover", [_part(element, "e"), token("mo", "¯")], accent="true")
    return node("munder", [_part(element, "e"), token("mo", "_")])


def _brace(element: Element) -> Element:
    tag = "mover" if _setting(element, "pos", "bot") == "top" else "munder"
    return node(tag, [_part(element, "e"), token("mo", _setting(element, "chr", "⏟"))])


def _brackets(element: Element) -> Element:
    parts = [token("mo", _setting(element, "begChr", "("))]
    for index, inside in enumerate(element.iterfind("{*}e")):
        if index:
            parts.append(token("mo", _setting(element, "sepChr", "|")))
        parts.append(row(_children(inside)))
    parts.append(token("mo", _setting(element, "endChr", ")")))
    return node("mrow", [part for part in parts if part.text != ""])


def _matrix(element: Element) -> Element:
    table = etree.Element("mtable")
    for matrix_row in element.iterfind("{*}mr"):
        table.append(node("mtr", [node("mtd", _children(cell)) for cell in matrix_row.iterfind("{*}e")]))
    return table


def _equations(element: Element) -> Element:
    """Equations under each other. An ampersand marks where they line up, and is not shown."""
    table = etree.Element("mtable")
    for equation in element.iterfind("{*}e"):
        table_row = etree.SubElement(table, "mtr")
        cell = etree.SubElement(table_row, "mtd")
        for piece in _children(equation):
            if sign(piece) == _ALIGNMENT_MARK:
                cell = etree.SubElement(table_row, "mtd")
            else:
                cell.append(piece)
        if len(table_row) > 1:
            for index, aligned in enumerate(table_row):
                aligned.set("columnalign", "left" if index % 2 else "right")
    return table


def _box(element: Element) -> Element:
    sides = [side for name, side in HIDDEN_SIDES.items() if not _is_on(element, name)]
    notations = ["box"] if len(sides) == len(HIDDEN_SIDES) else sides
    notations += [notation for name, notation in STRIKES.items() if _is_on(element, name)]
    return node("menclose", [_part(element, "e")], notation=" ".join(notations))


def _phantom(element: Element) -> Element:
    is_hidden = _setting(element, "show", "1") in _OFF
    return node("mphantom" if is_hidden else "mrow", [_part(element, "e")])


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _part(element: Element, name: str) -> Element:
    return row(_children(element.find(f"{{*}}{name}")))


def _optional_part(element: Element, name: str) -> Element | None:
    children = _children(element.find(f"{{*}}{name}"))
    if not children or _is_on(element, f"{name}Hide"):
        return None
    return row(children)


def _setting(element: Element, name: str, default: str) -> str:
    """The value of one of the element's properties. One that is named without a value gives ""."""
    stated = element.find(f"{{*}}{_name(element)}Pr/{{*}}{name}")
    if stated is None:
        return default
    return stated.get(stated.tag.removesuffix(name) + "val", "")


def _is_on(element: Element, name: str) -> bool:
    return _setting(element, name, "off") not in _OFF


_STRUCTURES: dict[str, Callable[[Element], Element]] = {
    "f": _fraction,
    "rad": _root,
    "sPre": _prescripts,
    "nary": _large_operator,
    "func": _function,
    "acc": _accent,
    "bar": _bar,
    "groupChr": _brace,
    "d": _brackets,
    "m": _matrix,
    "eqArr": _equations,
    "borderBox": _box,
    "phant": _phantom,
}
