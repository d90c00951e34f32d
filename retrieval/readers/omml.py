"""Word's formulas and MathML: the shapes that the two share."""

import re

from lxml import etree

from retrieval.formulas.elements import token
from retrieval.readers.markup import Element

OMML = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
# MathML element: Word's element, and its parts in MathML's order
SHAPES = {
    "mfrac": ("f", ("num", "den")),
    "msup": ("sSup", ("e", "sup")),
    "msub": ("sSub", ("e", "sub")),
    "msubsup": ("sSubSup", ("e", "sub", "sup")),
    "mroot": ("rad", ("e", "deg")),
    "munder": ("limLow", ("e", "lim")),
    "mover": ("limUpp", ("e", "lim")),
}
_FROM_WORD = {word: (tag, parts) for tag, (word, parts) in SHAPES.items()}
_ROWS = {"m": "mtable", "eqArr": "mtable", "mr": "mtr"}


def to_mathml(element: Element | None) -> Element:
    """The MathML for any element of a Word formula. A missing part gives an empty row."""
    result = etree.Element("mrow")
    if element is None:
        return result
    kind = element.tag.removeprefix(OMML)
    if kind == "t":
        result.extend(_tokens(element.text or ""))
    elif kind in _FROM_WORD:
        tag, part_names = _FROM_WORD[kind]
        result.extend([_part(element, name) for name in part_names])
        is_square_root = kind == "rad" and not "".join(result[1].itertext())
        result.tag = "msqrt" if is_square_root else tag
    elif kind == "nary":  # A sum or an integral.
        operator = etree.SubElement(result, "msubsup")
        operator.extend([_sign(element, "chr", "∫"), _part(element, "sub"), _part(element, "sup")])
        result.append(_part(element, "e"))
    elif kind in ("acc", "bar"):
        result.tag = "mover"
        result.extend([_part(element, "e"), _sign(element, "chr", "^" if kind == "acc" else "¯")])
    elif kind == "d":  # Brackets.
        for inside in element.findall(f"{OMML}e"):
            result.append(_sign(element, "sepChr", "|") if len(result) else _sign(element, "begChr", "("))
            result.append(to_mathml(inside))
        result.append(_sign(element, "endChr", ")"))
    else:
        result.tag = _ROWS.get(kind, "mrow")
        _add_children(result, element, one_on_each_row=kind == "eqArr")
    if result.tag == "mrow" and len(result) == 1:
        return result[0]
    return result


def _tokens(text: str) -> list[Element]:
    tokens = []
    for number, letters, other in re.findall(r"(\d+(?:\.\d+)?)|([^\W\d_]+)|(\S)", text):
        if number:
            tokens.append(token("mn", number))
        elif letters:
            tokens.append(token("mi", letters))
        else:
            tokens.append(token("mo", other))
    return tokens


def _part(element: Element, name: str) -> Element:
    return to_mathml(element.find(OMML + name))


def _sign(element: Element, name: str, default: str) -> Element:
    """The operator that the element's properties give under this name."""
    stated = element.find(f"{element.tag}Pr/{OMML}{name}")
    return token("mo", default if stated is None else stated.get(f"{OMML}val", ""))


def _add_children(result: Element, element: Element, one_on_each_row: bool) -> None:
    for child in element.iterchildren("{*}*"):
        if child.tag.endswith("Pr"):
            continue
        holder = result
        if one_on_each_row:
            holder = etree.SubElement(holder, "mtr")
        if holder.tag == "mtr":
            holder = etree.SubElement(holder, "mtd")
        holder.append(to_mathml(child))
