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
    """Rewrite a <math> element in place, and put its linear form in `alttext`."""
    etree.strip_elements(math, "annotation", "annotation-xml", with_tail=False)
    for fenced in list(math.iter("mfenced")):
        _write_fences(fenced)
    # Angle brackets inside an attribute would hide the end of the tag from simple patterns.
    line = " ".join(linear(math).split()).replace("<", "＜").replace(">", "＞")
    math.set("alttext", line)


def linear(element: Element) -> str:
    """The formula on one line, such as "(a+b)/2"."""
    parts = [linear(child) for child in element]
    shape = _SHAPES.get(element.tag)
    if shape and shape.count("{}") == len(parts):
        return shape.format(*[_grouped(part) for part in parts])
    if element.tag == "msqrt":
        return "√" + _grouped("".join(parts))
    if element.tag == "mspace":
        return " "
    if element.tag == "mtable":
        return "; ".join(parts)
    if element.tag == "mtr":
        return " ".join(parts)
    if parts:
        return "".join(parts)
    return element.text or ""


def token(tag: str, text: str) -> Element:
    """A number (mn), a name (mi) or an operator (mo)."""
    element = etree.Element(tag)
    element.text = text
    return element


def _grouped(part: str) -> str:
    part = part.strip()
    return part if re.fullmatch(r".?|[\w.]+|\([^()]*\)", part) else f"({part})"


def _write_fences(fenced: Element) -> None:
    """Browsers dropped <mfenced>, and draw no brackets for it."""
    separator = fenced.get("separators", ",").strip()[:1]
    if separator:
        for child in fenced[1:]:
            child.addprevious(token("mo", separator))
    fenced.insert(0, token("mo", fenced.get("open", "(")))
    fenced.append(token("mo", fenced.get("close", ")")))
    fenced.tag = "mrow"
