"""Mermaid and draw.io write their labels as HTML, which the renderer would leave out. They become SVG text."""

import re
import textwrap
from copy import deepcopy
from typing import NamedTuple, TypeAlias

from lxml import etree

from enrich_site.errors import InputError
from retrieval.text.plain import plain

Element: TypeAlias = etree._Element
Style = dict[str, str]

DEFAULT_SIZE = 16
_NARROWING = 0.9  # Our font is wider than those that the labels were fitted to.
_LETTER_WIDTH = 0.48  # of those fonts, on average, in parts of the size
_ASCENT = 0.35  # from the middle of a line down to its baseline, in parts of the size
_LENGTH = re.compile(r"(-?\d{1,6}(?:\.\d+)?)(px|pt|%)?")
_COLOUR = re.compile(r"#[0-9a-f]{3,8}|rgba?\([\d\s.,%]+\)|^(?!inherit)[a-z]+$")
_NOT_TEXT = ("{*}img", "{*}canvas", "{*}video", "{*}iframe", "{*}object", "{*}svg", "{*}math")
# {a value of text-align or align-items: how far along the box the label stands}
_SHARES = {"center": 0.5, "right": 1.0, "end": 1.0, "flex-end": 1.0}
_ANCHORS = {0.0: "start", 0.5: "middle", 1.0: "end"}


class LabelBox(NamedTuple):
    left: float
    top: float
    width: float
    height: float


def draw_labels(root: Element) -> None:
    """Replace each foreignObject of an SVG with its words. Raises InputError if one holds more than words."""
    for foreign in list(root.iter("{*}foreignObject")):
        parent = next(foreign.iterancestors())
        if next(foreign.iter(*_NOT_TEXT), None) is not None:
            if etree.QName(parent).localname != "switch":
                raise InputError("an SVG with pictures or formulas in its HTML labels; save it as PNG")
            parent.remove(foreign)  # The drawing has something to show in its place.
        elif _lines(foreign):
            parent.replace(foreign, _as_text(foreign, root))
    for element in root.iter("{*}g"):
        # Otherwise draw.io's "Text is not SVG - cannot display" would show.
        if not len(element) and element.get("requiredFeatures", "").endswith("#Extensibility"):
            del element.attrib["requiredFeatures"]


def _as_text(foreign: Element, root: Element) -> Element:
    style = _style(foreign)
    box = _box(foreign, style, root)
    size = _length(style.get("font-size", ""), DEFAULT_SIZE) or DEFAULT_SIZE
    step = _line_height(style, size)
    lines = _lines(foreign)
    is_unwrapped = style.get("white-space") == "nowrap"
    if not is_unwrapped and box.width > size:
        lines = _wrapped(lines, int(box.width / (size * _LETTER_WIDTH)))
    # A box around unwrapped words is as wide as they are.
    across = _SHARES.get(style.get("text-align", "center" if is_unwrapped else ""), 0.0)
    down = _SHARES.get(style.get("align-items", ""), 0.0)
    top = box.top + down * (box.height - step * len(lines))

    namespace = etree.QName(foreign).namespace
    group = etree.Element(etree.QName(namespace, "g"))
    group.set("transform", foreign.get("transform", "translate(0)"))
    look = _look(style, size, _ANCHORS[across])
    for index, line in enumerate(lines):
        text = etree.SubElement(group, etree.QName(namespace, "text"), style=look)
        text.set("x", str(box.left + across * box.width))
        text.set("y", str(top + (index + 0.5) * step + _ASCENT * size))
        text.text = line
    return group


def _lines(foreign: Element) -> list[str]:
    html = deepcopy(foreign)
    etree.strip_elements(html, "{*}style", "{*}script", with_tail=False)
    for element in html.iter(etree.Element):
        name = etree.QName(element).localname
        element.tag = "p" if name == "div" else name
        element.attrib.clear()
    etree.cleanup_namespaces(html)
    markup = etree.tostring(html, method="html", encoding="unicode", with_tail=False)
    return plain(" ".join(markup.split())).splitlines()


def _wrapped(lines: list[str], letters: int) -> list[str]:
    wrapped = []
    for line in lines:
        wrapped += textwrap.wrap(line, max(1, letters), break_long_words=False)
    return wrapped


def _style(foreign: Element) -> Style:
    """The inline styles from the outside in, as far as the first words."""
    style: Style = {}
    for element in foreign.iter(etree.Element):
        for declaration in element.get("style", "").lower().split(";"):
            name, _, value = declaration.partition(":")
            style[name.strip()] = value.replace("!important", "").replace("unsafe", "").strip()
        if element.get("color"):
            style["color"] = element.get("color", "").lower()
        if (element.text or "").strip():
            break
    return style


def _box(foreign: Element, style: Style, root: Element) -> LabelBox:
    """draw.io gives each label the whole drawing, and places it by its margin and padding."""
    view = root.get("viewBox", "").replace(",", " ").split()[2:]
    whole_width, whole_height = view if len(view) == 2 else (root.get("width", ""), root.get("height", ""))
    width = _length(foreign.get("width", ""), _length(whole_width))
    height = _length(foreign.get("height", ""), _length(whole_height))
    return LabelBox(
        left=_length(foreign.get("x", "")) + _length(style.get("margin-left", "")),
        top=_length(foreign.get("y", "")) + _length(style.get("padding-top", "")),
        width=_length(style.get("width", ""), width) or width,
        height=_length(style.get("height", ""), height) or height,
    )


def _line_height(style: Style, size: float) -> float:
    written = style.get("line-height", "")
    times = _length(written) if written[-1:].isdigit() else _length(written, size) / size
    return size * (times or 1.2)


def _look(style: Style, size: float, anchor: str) -> str:
    colour = _COLOUR.search(style.get("color", ""))
    fill = colour[0] if colour else "currentColor"
    return f"font-family:sans-serif;font-size:{size * _NARROWING}px;text-anchor:{anchor};fill:{fill};stroke:none"


def _length(written: str, whole: float = 0) -> float:
    """In pixels, or 0 if it cannot be read. A percentage is one of `whole`."""
    found = _LENGTH.fullmatch(written.strip())
    if not found:
        return 0
    pixels_in_unit = {"pt": 4 / 3, "%": whole / 100}
    return float(found[1]) * pixels_in_unit.get(found[2], 1)
