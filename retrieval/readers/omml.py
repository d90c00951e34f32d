"""Word's formulas and MathML: the shapes that the two share."""

import re

from lxml import etree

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
    row = etree.Element("mrow")
    if element is None:
        return row
    kind = element.tag.removeprefix(OMML)

    def sign(name: str, usual: str) -> Element:
        stated = element.find(f"{OMML}{kind}Pr/{OMML}{name}")
        return _token("mo", usual if stated is None else stated.get(f"{OMML}val", ""))

    def parts(*names: str) -> list[Element]:
        return [to_mathml(element.find(OMML + name)) for name in names]

    if kind == "t":
        for number, letters, other in re.findall(r"(\d+(?:\.\d+)?)|([^\W\d_]+)|(\S)", element.text or ""):
            row.append(_token("mn" if number else "mi" if letters else "mo", number or letters or other))
    elif kind in _FROM_WORD:
        row.tag = _FROM_WORD[kind][0]
        row.extend(parts(*_FROM_WORD[kind][1]))
        if kind == "rad" and not "".join(row[1].itertext()):
            row.tag = "msqrt"
    elif kind == "nary":
        etree.SubElement(row, "msubsup").extend([sign("chr", "∫"), *parts("sub", "sup")])
        row.extend(parts("e"))
    elif kind in ("acc", "bar"):
        row.tag = "mover"
        row.extend([*parts("e"), sign("chr", "^" if kind == "acc" else "¯")])
    elif kind == "d":
        for inside in element.findall(f"{OMML}e"):
            row.extend([sign("sepChr", "|") if len(row) else sign("begChr", "("), to_mathml(inside)])
        row.append(sign("endChr", ")"))
    else:
        row.tag = _ROWS.get(kind, "mrow")
        for child in element.iterchildren("{*}*"):
            if not child.tag.endswith("Pr"):
                holder = etree.SubElement(row, "mtr") if kind == "eqArr" else row
                (etree.SubElement(holder, "mtd") if holder.tag == "mtr" else holder).append(to_mathml(child))
    return row[0] if row.tag == "mrow" and len(row) == 1 else row


def _token(tag: str, text: str) -> Element:
    token = etree.Element(tag)
    token.text = text
    return token
