"""Which paragraphs of a Word file are headings: by outline level, or failing that by the size of their type."""

import re
from collections import Counter

from lxml import etree

from retrieval.readers.markup import Element
from retrieval.text.references import LABEL

NAMESPACES = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
W = f"{{{NAMESPACES['w']}}}"
LONGEST_HEADING = 120
DEFAULT_SIZE = 20  # half points


class _Styles:
    """What a paragraph's style says, with what that inherits."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._by_id = {style.get(f"{W}styleId"): style for style in root.iter(f"{W}style")}
        defaults = [key for key, style in self._by_id.items() if style.get(f"{W}default") and _is_for_paragraphs(style)]
        self._default_id = defaults[0] if defaults else ""
        self._known: dict[tuple[str | None, str], str] = {}

    def value(self, paragraph: Element, path: str) -> str:
        style_id = _value(paragraph, "w:pPr/w:pStyle") or self._default_id
        if (style_id, path) not in self._known:
            self._known[style_id, path] = self._inherited(style_id, path)
        return self._known[style_id, path]

    def _inherited(self, style_id: str | None, path: str) -> str:
        for _ in range(11):  # Styles may be based on each other in a circle.
            style = self._by_id.get(style_id)
            if style is None:
                break
            value = _value(style, path)
            if value:
                return value
            style_id = _value(style, "w:basedOn")
        return _value(self._root, f"w:docDefaults/*/{path}")


def mark_headings(document: Element, styles_part: Element) -> None:
    """Give each heading the style EnrichHeading1 to 6."""
    styles = _Styles(styles_part)
    levels = {}
    others = []
    for paragraph in document.xpath("w:body/w:p | w:body/w:sdt/w:sdtContent/w:p", namespaces=NAMESPACES):
        style_name = styles.value(paragraph, "w:name").lower()
        if style_name.startswith(("title", "subtitle", "toc")):
            continue
        level = _stated_level(paragraph, style_name, styles)
        if level:
            levels[paragraph] = level
        else:
            others.append(paragraph)
    if len(levels) < 2:
        sizes = {paragraph: _type_size(paragraph, styles) for paragraph in others}
        levels.update(_levels_by_size(sizes, top_level=2 if 1 in levels.values() else 1))
    for paragraph, level in levels.items():
        etree.strip_elements(paragraph, f"{W}pPr")
        properties = etree.Element(f"{W}pPr")
        paragraph.insert(0, properties)
        etree.SubElement(properties, f"{W}pStyle", {f"{W}val": f"EnrichHeading{level}"})


def _stated_level(paragraph: Element, style_name: str, styles: _Styles) -> int:
    """From 1 to 6 by its style's name or its outline level, and 0 if it is no heading."""
    named = re.fullmatch("heading ([1-6])", style_name)
    if named:
        return int(named[1])
    outline_level = _value(paragraph, "w:pPr/w:outlineLvl") or styles.value(paragraph, "w:pPr/w:outlineLvl")
    if re.fullmatch("[0-5]", outline_level) and len(_text(paragraph)) <= 2 * LONGEST_HEADING:
        return int(outline_level) + 1
    return 0


def _type_size(paragraph: Element, styles: _Styles) -> int:
    """Of its smallest type, so that one large word makes no heading."""
    sizes = []
    for run in paragraph.iter(f"{W}r"):
        if _text(run).strip():
            size = _value(run, "w:rPr/w:sz") or styles.value(paragraph, "w:rPr/w:sz")
            sizes.append(int(size) if re.fullmatch("[0-9]{1,4}", size) else DEFAULT_SIZE)
    return min(sizes, default=0)


def _levels_by_size(sizes: dict[Element, int], top_level: int) -> dict[Element, int]:
    """Short paragraphs in larger type than the body's are headings. The largest get `top_level`."""
    letters: Counter[int] = Counter()
    for paragraph, size in sizes.items():
        letters[size] += len(_text(paragraph))
    body_size = max(letters, key=lambda size: letters[size], default=0)
    headings = {}
    for paragraph, size in sizes.items():
        if size > body_size * 1.1 and _could_head(_text(paragraph).strip()):
            headings[paragraph] = size
    ranks = sorted(set(headings.values()), reverse=True)
    return {paragraph: min(6, top_level + ranks.index(size)) for paragraph, size in headings.items()}


def _could_head(text: str) -> bool:
    return len(text) <= LONGEST_HEADING and not text.endswith((".", ",")) and not LABEL.match(text)


def _is_for_paragraphs(style: Element) -> bool:
    return style.get(f"{W}type") == "paragraph"


def _text(element: Element) -> str:
    return "".join(each.text or "" for each in element.iter(f"{W}t"))


def _value(element: Element, path: str) -> str:
    found = element.find(path, NAMESPACES)
    return "" if found is None else found.get(f"{W}val", "")
