"""MathML as browsers draw it, with a linear form for plain text."""

import re

from lxml import etree

from retrieval.readers.markup import Element

_SHAPES = {
    "mfrac": "{}/{}",
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munderover": "{}_{}^{}",
    "mroot": "{}^(1/{})",
}


def prepare(math: Element) -> None:
    etree.strip_elements(math, "annotation", "annotation-xml", with_tail=False)
    for fenced in list(math.iter("mfenced")):
        _write_fences(fenced)
    # Angle brackets inside an attribute would hide the end of the tag from simple patterns.
    line = " ".join(linear(math).split()).replace("<", "＜").replace(">", "＞")
    math.set("alttext", line)


def linear(element: Element) -> str:
    parts = [linear(child) for child in element]
    if (shape := _SHAPES.get(element.tag)) and shape.count("{}") == len(parts):
        return shape.format(*map(_grouped, parts))
    if element.tag == "msqrt":
        return "√" + _grouped("".join(parts))
    if element.tag == "mspace":
        return " "
    if element.tag in ("mtable", "mtr"):
        return ("; " if element.tag == "mtable" else " ").join(parts)
    return "".join(parts) if parts else element.text or ""


def _grouped(part: str) -> str:
    part = part.strip()
    return part if re.fullmatch(r".?|[\w.]+|\([^()]*\)", part) else f"({part})"


def _write_fences(fenced: Element) -> None:
    """Browsers dropped <mfenced>, and draw no brackets for it."""

    def operator(sign: str) -> Element:
        element = etree.Element("mo")
        element.text = sign
        return element

    if separator := fenced.get("separators", ",").strip()[:1]:
        for child in fenced[1:]:
            child.addprevious(operator(separator))
    fenced.insert(0, operator(fenced.get("open", "(")))
    fenced.append(operator(fenced.get("close", ")")))
    fenced.tag = "mrow"
