"""The numbers that Word puts before paragraphs. It stores none, but counts as it goes."""

import re
from dataclasses import dataclass

from retrieval.readers.markup import Element
from retrieval.readers.wordml.names import NAMESPACES, VAL, W, is_on, value, whole_number
from retrieval.readers.wordml.numerals import numeral
from retrieval.readers.wordml.report import WordReport
from retrieval.readers.wordml.shown import choose_alternatives
from retrieval.readers.wordml.styles import Settings, Styles, WordStyle

LONGEST_PATTERN = 200
_HTML_TYPES = {"decimal": "1", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_LIST_STYLE = re.compile(r"list (?:bullet|number) ([2-5])")


@dataclass(frozen=True)
class ListLevel:
    format: str
    pattern: str  # such as "%1.%2)"
    start: int
    restarts_after: int  # An item of this level or a higher one restarts it. The highest is 1, and 0 means never.
    style_id: str
    is_all_decimal: bool


@dataclass
class ListDefinition:
    levels: dict[int, ListLevel]
    counts: dict[int, int]  # the last number of each level, shared by the lists that number on from each other
    restarts: set[int]  # the levels that start again at this list's first item


@dataclass(frozen=True)
class ListItem:
    depth: int
    number: int
    label: str  # as Word shows it, and "" for a bullet
    tag: str  # "ul" or "ol", or "" where HTML's lists cannot show the label, as with "2.1" or "Step 3:"
    type: str = ""  # of an <ol>


class Numbering:
    def __init__(self, root: Element, styles: Styles, report: WordReport) -> None:
        choose_alternatives(root)
        self._styles = styles
        self._report = report
        self._shapes = {shape.get(f"{W}abstractNumId"): shape for shape in root.iter(f"{W}abstractNum")}
        self._lists = {element.get(f"{W}numId", ""): element for element in root.iter(f"{W}num")}
        self._definitions: dict[str, ListDefinition] = {}
        self._counts: dict[Element | None, dict[int, int]] = {}

    def next_item(self, paragraph: Element, settings: Settings, style: WordStyle) -> ListItem | None:
        """Count the paragraph, if it is in a list. Paragraphs must come in reading order."""
        list_id = settings["numId"].get(VAL, "") if "numId" in settings else ""
        if list_id not in self._lists:
            return None
        if list_id not in self._definitions:
            self._definitions[list_id] = self._define(self._lists[list_id])
        definition = self._definitions[list_id]
        index = _level_index(paragraph, settings, style, definition)
        if index not in definition.levels:
            return None
        number = _count(definition, index)
        level = definition.levels[index]
        nested_style = _LIST_STYLE.fullmatch(style.name)  # Each of these is a list of its own, set further in.
        depth = max(index, int(nested_style[1]) - 1) if nested_style else index
        if level.format == "bullet":
            return ListItem(depth, number, "", "ul")
        label = self._label(definition, level, paragraph)
        if _suits_html(level, index, number):
            return ListItem(depth, number, label, "ol", _HTML_TYPES[level.format])
        return ListItem(depth, number, label, "")

    def _define(self, word_list: Element) -> ListDefinition:
        shape = self._shape(word_list)
        elements = {}
        if shape is not None:
            for element in shape.iterchildren(f"{W}lvl"):
                elements[whole_number(element.get(f"{W}ilvl"), 0)] = element
        starts = {}
        for override in word_list.iterchildren(f"{W}lvlOverride"):
            index = whole_number(override.get(f"{W}ilvl"), 0)
            for element in override.iterchildren(f"{W}lvl"):
                elements[index] = element
            if value(override, "w:startOverride"):
                starts[index] = value(override, "w:startOverride")
        levels = {index: _level(element, index, starts.get(index)) for index, element in elements.items()}
        return ListDefinition(levels, self._counts.setdefault(shape, {}), set(starts))

    def _shape(self, word_list: Element) -> Element | None:
        """A list's levels may be kept by a list style, which names another list."""
        shape = self._shapes.get(value(word_list, "w:abstractNumId"))
        if shape is None:
            return None
        linked = self._styles.by_id(value(shape, "w:numStyleLink")).paragraph.get("numId")
        if linked is None or linked.get(VAL) not in self._lists:
            return shape
        return self._shapes.get(value(self._lists[linked.get(VAL, "")], "w:abstractNumId"))

    def _label(self, definition: ListDefinition, level: ListLevel, paragraph: Element) -> str:
        def written(placeholder: re.Match[str]) -> str:
            index = int(placeholder[1]) - 1
            if index not in definition.levels:
                return ""
            number = definition.counts.get(index, definition.levels[index].start)
            text = numeral(number, "decimal" if level.is_all_decimal else definition.levels[index].format)
            if text is None:
                self._report.mention("look of a list's number (it is written in digits)", paragraph)
                return str(number)
            return text

        return re.sub("%([1-9])", written, level.pattern).strip()


def _level(element: Element, index: int, start: str | None) -> ListLevel:
    has_pattern = element.find(f"{W}lvlText") is not None
    return ListLevel(
        format=value(element, "w:numFmt") or "decimal",
        pattern=value(element, "w:lvlText")[:LONGEST_PATTERN] if has_pattern else f"%{index + 1}.",
        start=whole_number(start or value(element, "w:start"), 1),
        restarts_after=whole_number(value(element, "w:lvlRestart"), index),
        style_id=value(element, "w:pStyle"),
        is_all_decimal=is_on(element.find(f"{W}isLgl")),
    )


def _level_index(paragraph: Element, settings: Settings, style: WordStyle, definition: ListDefinition) -> int:
    """The paragraph's own level, or else the level that names its style, or else its style's."""
    if paragraph.find("w:pPr/w:numPr/w:ilvl", NAMESPACES) is None:
        for style_id in style.ids:
            for index, level in definition.levels.items():
                if style_id and level.style_id == style_id:
                    return index
    return whole_number(settings["ilvl"].get(VAL), 0) if "ilvl" in settings else 0


def _count(definition: ListDefinition, index: int) -> int:
    counts = definition.counts
    if index in definition.restarts:
        definition.restarts.remove(index)
        counts.pop(index, None)
    for other, level in definition.levels.items():
        if other < index:
            counts.setdefault(other, level.start)  # After a list opens with 1.1, Word goes on with 2.
        elif other > index and index < level.restarts_after:
            counts.pop(other, None)
    counts[index] = counts[index] + 1 if index in counts else definition.levels[index].start
    return counts[index]


def _suits_html(level: ListLevel, index: int, number: int) -> bool:
    if level.format not in _HTML_TYPES or level.is_all_decimal:
        return False
    if level.format.endswith("Letter") and number > 26:
        return False  # Word goes on with aa and bb, browsers with aa and ab.
    return level.pattern.strip("(). ") == f"%{index + 1}"
