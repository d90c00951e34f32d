"""Leaving an element out of a book, so that the import report names it with its place."""

from lxml import etree

from retrieval.readers.markup import HEADINGS, Element, remove
from retrieval.readers.omissions import Omissions

_IS_HEADING = " or ".join(f"self::{tag}" for tag in HEADINGS)


def leave_out(element: Element, what: str, even_if_empty: bool = False) -> None:
    """Mark the element for `remove_left_out`. `what` is its kind in the report, in the singular."""
    element.set("data-left-out", what)
    if even_if_empty:
        element.set("data-even-if-empty", "")


def note_loss(element: Element, what: str) -> None:
    """Report something about an element that itself stays."""
    marker = etree.Element("font")
    leave_out(marker, what, even_if_empty=True)
    element.addprevious(marker)


def is_visible(element: Element) -> bool:
    return bool(element.xpath("normalize-space() or descendant-or-self::*[self::img or self::svg or self::iframe]"))


def is_left_out(element: Element) -> bool:
    return bool(element.xpath("ancestor-or-self::*[@data-left-out]"))


def remove_left_out(root: Element, lost: Omissions) -> None:
    """A place is the `data-place` of an element around, such as a file's name, and the heading above."""
    if not root.xpath(".//@data-left-out"):
        return
    heading = ""
    found = []
    outermost = f".//*[@data-left-out or {_IS_HEADING}][not(ancestor::*[@data-left-out])]"
    for element in root.xpath(outermost):
        if element.get("data-left-out") is None:
            heading = _own_words(element)
        else:
            found.append((element, _place(element, heading)))
    for element, place in found:
        what = element.attrib.pop("data-left-out")[:80]
        remove(element)
        if is_visible(element) or element.get("data-even-if-empty") is not None:
            lost.add(what, place, element)


def _own_words(heading: Element) -> str:
    texts = heading.xpath(".//text()[not(ancestor::*[@data-left-out or @role='doc-noteref'] | ancestor::annotation)]")
    return " ".join("".join(texts).split())[:60]


def _place(element: Element, heading: str) -> str:
    part = element.xpath("string(ancestor::*[@data-place][1]/@data-place)")
    if not heading:
        return str(part or "before the first heading")
    return f"{part}, under “{heading}”" if part else f"under “{heading}”"
