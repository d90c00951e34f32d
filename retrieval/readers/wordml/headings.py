"""Which paragraphs of a Word file are headings: by outline level, or failing that by the size of their type."""

import re
from collections import Counter

from retrieval.readers.markup import Element
from retrieval.readers.wordml.names import NAMESPACES, VAL, W, text_of, whole_number
from retrieval.readers.wordml.styles import Styles, WordStyle, settings_in, strongest
from retrieval.text.references import LABEL

LONGEST_HEADING = 120
DEFAULT_SIZE = 20  # half points


def heading_levels(document: Element, styles: Styles) -> dict[Element, int]:
    """The headings among the body's own paragraphs, each with its level from 1 to 6."""
    levels = {}
    others = []
    for paragraph in document.xpath("w:body/w:p | w:body/w:sdt/w:sdtContent/w:p", namespaces=NAMESPACES):
        style = styles.of_paragraph(paragraph)
        if style.name.startswith(("title", "subtitle", "toc")):
            continue
        level = named_level(style) or _outline_level(paragraph, styles)
        if level:
            levels[paragraph] = level
        else:
            others.append(paragraph)
    if len(levels) < 2:
        sizes = {paragraph: _type_size(paragraph, styles) for paragraph in others}
        levels.update(_levels_by_size(sizes, top_level=2 if 1 in levels.values() else 1))
    return levels


def named_level(style: WordStyle) -> int:
    """From 1 to 6 for Word's own heading styles, and 0 for any other."""
    named = re.fullmatch("heading ?([1-6])?", style.name)
    return int(named[1] or 1) if named else 0


def _outline_level(paragraph: Element, styles: Styles) -> int:
    setting = styles.paragraph_settings(paragraph).get("outlineLvl")
    if setting is None or len(text_of(paragraph)) > 2 * LONGEST_HEADING:
        return 0
    level = whole_number(setting.get(VAL), -1) + 1
    return level if 1 <= level <= 6 else 0


def _type_size(paragraph: Element, styles: Styles) -> int:
    """Of its smallest type, so that one large word makes no heading."""
    style = styles.of_paragraph(paragraph)
    sizes = []
    for run in paragraph.iter(f"{W}r"):
        if text_of(run).strip():
            size = strongest(styles.run_layers(settings_in(run.find(f"{W}rPr")), style), "sz")
            sizes.append(DEFAULT_SIZE if size is None else whole_number(size.get(VAL), DEFAULT_SIZE))
    return min(sizes, default=0)


def _levels_by_size(sizes: dict[Element, int], top_level: int) -> dict[Element, int]:
    """Short paragraphs in larger type than the body's are headings. The largest get `top_level`."""
    letters: Counter[int] = Counter()
    for paragraph, size in sizes.items():
        letters[size] += len(text_of(paragraph))
    body_size = max(letters, key=lambda size: letters[size], default=0)
    headings = {}
    for paragraph, size in sizes.items():
        if size > body_size * 1.1 and _could_head(text_of(paragraph).strip()):
            headings[paragraph] = size
    ranks = sorted(set(headings.values()), reverse=True)
    return {paragraph: min(6, top_level + ranks.index(size)) for paragraph, size in headings.items()}


def _could_head(text: str) -> bool:
    return len(text) <= LONGEST_HEADING and not text.endswith((".", ",")) and not LABEL.match(text)
