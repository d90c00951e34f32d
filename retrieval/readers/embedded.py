"""Widgets, films and the like. A book can hold only what is shown in their place, or that there was one."""

import re

from lxml import etree

from retrieval.readers.leaving_out import is_left_out, leave_out
from retrieval.readers.markup import Element, contains, is_within_sentence, remove, unread_mark, words

LONGEST_NOTICE = 30  # words

_PLAYERS = ("video", "audio", "iframe")
_NOTICE = re.compile(r"(?i)browser|reading system|e-?reader|plug-?in|javascript|navegador|navigateur|not support")


def choose_alternatives(root: Element) -> None:
    """Where a page has the same thing twice, for readers that can and cannot show it, keep what we can read."""
    for switch in root.xpath(".//switch[default]"):
        switch.tag = "font"  # The sanitiser would take it for SVG's, and drop its content.
        formulas = switch.xpath("case[.//math]")
        chosen = formulas[0] if formulas else switch.find("default")
        for branch in switch.iterchildren("case", "default"):
            if branch is not chosen:
                leave_out(branch, "second form of the same content")
    for fallback in root.xpath(".//noscript[.//img]"):
        before = fallback.getprevious()
        if before is not None and before.tag == "img":
            leave_out(before, "second form of the same content")  # A script would load the picture into it.
        if not fallback.xpath(".//img[@width='1']"):
            fallback.tag = "font"
    for picture in root.xpath(".//object[starts-with(@type, 'image/')][@data][not(.//img)]"):
        _object_as_picture(picture)


def _object_as_picture(element: Element) -> None:
    image = etree.Element("img", src=element.get("data", ""), alt=words(element))
    element.addprevious(image)
    remove(element)


def mark_embedded(root: Element) -> None:
    """Leave out each embedded thing, and put its fallback content after it."""
    for element in list(root.iter("object", "embed", "canvas", "svg", "noscript", *_PLAYERS)):
        if is_left_out(element):
            continue
        if element.tag == "noscript":
            leave_out(element, "notice for browsers without scripts")
            continue
        # The HTML parser takes what follows an <embed> for its content.
        if element.tag == "embed" or _has_fallback(element):
            _move_content_out(element)
        elif element.tag in ("svg", "object", "canvas") and is_within_sentence(element):
            element.addprevious(unread_mark("picture"))
        leave_out(element, f"embedded {element.tag}", even_if_empty=True)
        for figure in element.xpath("ancestor::figure[1][not(.//img)]"):
            figure.set("data-aside", "")  # Only its caption is left.


def _has_fallback(element: Element) -> bool:
    if element.tag == "svg":
        return False
    if contains(element, "img", "math", "table"):
        return True
    text = words(element)
    if len(text.split()) > LONGEST_NOTICE:
        return element.tag != "iframe"  # Its content is markup as text.
    return bool(text) and element.tag not in _PLAYERS and not _NOTICE.search(text)


def _move_content_out(element: Element) -> None:
    content = etree.Element("font")  # The sanitiser keeps only a font's content.
    content.text = element.text
    content.extend(list(element))
    content.tail = element.tail
    element.text = None
    element.tail = None
    element.addnext(content)
