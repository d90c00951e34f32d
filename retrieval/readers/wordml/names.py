"""WordprocessingML's namespaces, and its ways of stating a value."""

import re

from retrieval.readers.markup import Element

NAMESPACES = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
W = f"{{{NAMESPACES['w']}}}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
VAL = f"{W}val"


def value(element: Element, path: str) -> str:
    """The `w:val` of the element at a path such as "w:pPr/w:pStyle", or "" if there is none."""
    found = element.find(path, NAMESPACES)
    return "" if found is None else found.get(VAL, "")


def is_on(switch: Element | None) -> bool:
    """Whether a setting such as <w:b/> is there, and does not switch itself off."""
    return switch is not None and switch.get(VAL) not in ("0", "false", "off", "none")


def whole_number(text: str | None, usual: int) -> int:
    """The number that an attribute states, or `usual` if it states none that Word would take."""
    return int(text) if text and re.fullmatch("-?[0-9]{1,5}", text) else usual


def text_of(element: Element) -> str:
    """The typed text in an element, with that of its formulas."""
    return "".join(each.text or "" for each in element.iter(f"{W}t", f"{M}t"))
