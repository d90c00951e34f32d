"""Which paragraphs of a Word file are headings: by outline level, or failing that by the size of their type."""

import re
from collections import Counter
from functools import cache

from lxml import etree

from retrieval.readers.markup import Element
from retrieval.text.references import LABEL

NAMESPACES = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
W = f"{{{NAMESPACES['w']}}}"
LONGEST_HEADING = 120


def mark_headings(document: Element, styles: Element) -> None:
    """Gives each the style EnrichHeading1 to 6."""
    by_id = {style.get(f"{W}styleId"): style for style in styles.iter(f"{W}style")}
    usual = next((key for key, style in by_id.items() if style.get(f"{W}default") and _is_for_paragraphs(style)), "")

    @cache
    def inherited(key: str | None, path: str, depth: int = 0) -> str:
        if (style := by_id.get(key)) is None or depth > 10:
            return _value(styles, f"w:docDefaults/*/{path}")
        return _value(style, path) or inherited(_value(style, "w:basedOn"), path, depth + 1)

    def style_says(paragraph: Element, path: str) -> str:
        return inherited(_value(paragraph, "w:pPr/w:pStyle") or usual, path)

    def size(paragraph: Element) -> int:
        """Of its smallest type, so that one large word makes no heading."""
        runs = (run for run in paragraph.iter(f"{W}r") if _text(run).strip())
        sizes = (_value(run, "w:rPr/w:sz") or style_says(paragraph, "w:rPr/w:sz") for run in runs)
        return min((int(each) if re.fullmatch("[0-9]{1,4}", each) else 20 for each in sizes), default=0)

    levels, others = {}, []
    for paragraph in document.xpath("w:body/w:p | w:body/w:sdt/w:sdtContent/w:p", namespaces=NAMESPACES):
        name = style_says(paragraph, "w:name").lower()
        level = _value(paragraph, "w:pPr/w:outlineLvl") or style_says(paragraph, "w:pPr/w:outlineLvl")
        if name.startswith(("title", "subtitle", "toc")):
            continue
        if named := re.fullmatch("heading ([1-6])", name):
            levels[paragraph] = int(named[1])
        elif re.fullmatch("[0-5]", level) and len(_text(paragraph)) <= 2 * LONGEST_HEADING:
            levels[paragraph] = int(level) + 1
        else:
            others.append(paragraph)
    if len(levels) < 2:
        levels |= _by_size({paragraph: size(paragraph) for paragraph in others}, above=int(1 in levels.values()))
    for paragraph, number in levels.items():
        etree.strip_elements(paragraph, f"{W}pPr")
        paragraph.insert(0, etree.Element(f"{W}pPr"))
        etree.SubElement(paragraph[0], f"{W}pStyle", {f"{W}val": f"EnrichHeading{number}"})


def _by_size(sizes: dict[Element, int], above: int) -> dict[Element, int]:
    letters: Counter[int] = Counter()
    for paragraph, size in sizes.items():
        letters[size] += len(_text(paragraph))
    body = max(letters, key=letters.__getitem__, default=0)
    larger = {each: size for each, size in sizes.items() if size > body * 1.1 and _could_head(_text(each).strip())}
    ranks = sorted(set(larger.values()), reverse=True)
    return {paragraph: min(6, above + ranks.index(size) + 1) for paragraph, size in larger.items()}


def _could_head(text: str) -> bool:
    return len(text) <= LONGEST_HEADING and not text.endswith((".", ",")) and not LABEL.match(text)


def _is_for_paragraphs(style: Element) -> bool:
    return style.get(f"{W}type") == "paragraph"


def _text(element: Element) -> str:
    return "".join(each.text or "" for each in element.iter(f"{W}t"))


def _value(element: Element, path: str) -> str:
    found = element.find(path, NAMESPACES)
    return "" if found is None else found.get(f"{W}val", "")
