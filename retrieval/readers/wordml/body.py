"""The paragraphs and tables of a Word file's body, or of a cell, a note or a text box, as HTML."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass

from lxml import etree

from retrieval.readers.markup import Element, contains, words
from retrieval.readers.wordml.headings import named_level
from retrieval.readers.wordml.line import ParagraphLine
from retrieval.readers.wordml.lists import OpenLists
from retrieval.readers.wordml.names import M, W, is_on
from retrieval.readers.wordml.notes import Notes
from retrieval.readers.wordml.numbering import Numbering
from retrieval.readers.wordml.report import WordReport
from retrieval.readers.wordml.runs import RunReader
from retrieval.readers.wordml.styles import Styles, WordStyle
from retrieval.readers.wordml.tables import table_html

_TAGS_BY_STYLE = {
    "title": "h1",
    "caption": "figcaption",
    "image caption": "figcaption",
    "quote": "blockquote",
    "source code": "pre",
}
_ASIDE_STYLES = {"title", "subtitle", "table of figures", "bibliography", "author", "date"}
_ASIDE_PREFIXES = ("toc", "index")


@dataclass
class BodyReader:
    styles: Styles
    numbering: Numbering
    runs: RunReader
    notes: Notes
    report: WordReport
    heading_levels: dict[Element, int]
    origins: dict[Element, int]  # of the body's own paragraphs and tables

    def read(self, holder: Element, parent: Element, origin: str = "") -> None:
        """Add the HTML of what `holder` holds to `parent`. A text box is given the `origin` of its anchor."""
        lists = OpenLists(parent)
        for block in _blocks(holder):
            if block in self.origins:
                origin = str(self.origins[block])
            if block.tag == f"{W}p":
                self._read_paragraph(block, parent, lists, origin)
            elif block.tag == f"{W}tbl":
                lists.close()
                parent.append(table_html(block, self.read))
                _set_origin(parent[-1], origin)
            else:
                self.report.leave_out("file inserted in another format (open and save the document in Word)", block)

    def _read_paragraph(self, paragraph: Element, parent: Element, lists: OpenLists, origin: str) -> None:
        style = self.styles.of_paragraph(paragraph)
        settings = self.styles.paragraph_settings(paragraph)
        item = self.numbering.next_item(paragraph, settings, style)
        html = self._empty_html(paragraph, style)
        is_plain = html.tag == "p" and not html.attrib
        line = ParagraphLine(html, style, shows_style=is_plain)
        self.runs.read(paragraph, line)
        line.finish()
        if "sectPr" in settings:
            self.notes.end_section()
        if is_on(settings.get("bidi")):
            html.set("dir", "rtl")

        if _has_content(html):
            if _is_only_a_lost_picture(html):
                html.set("data-aside", "")
            if item and item.label and not (is_plain and item.tag):
                html.text = f"{item.label} {html.text or ''}"
            if item and is_plain:
                lists.add(html, item)
            else:
                lists.close()
                _add_paragraph(parent, html)
            _set_origin(parent[-1], origin)
        for box in line.boxes:
            lists.close()
            self.read(box, parent, origin)

    def _empty_html(self, paragraph: Element, style: WordStyle) -> Element:
        level = self.heading_levels.get(paragraph) or named_level(style)
        if level:
            return etree.Element(f"h{level}")
        html = etree.Element(_TAGS_BY_STYLE.get(style.name, "p"))
        if style.name == "title":
            html.set("class", "title")
        if style.name in _ASIDE_STYLES or style.name.startswith(_ASIDE_PREFIXES):
            html.set("data-aside", "")
        return html


def _blocks(holder: Element) -> Iterator[Element]:
    """Content controls and other wrappers are read through."""
    for child in holder:
        if child.tag in (f"{W}p", f"{W}tbl", f"{W}altChunk"):
            yield child
        elif child.tag in (f"{M}oMathPara", f"{M}oMath", f"{W}r"):
            paragraph = etree.Element(f"{W}p")  # Some programs write these outside any paragraph.
            paragraph.append(deepcopy(child))
            yield paragraph
        elif not child.tag.endswith("Pr"):
            yield from _blocks(child)


def _has_content(html: Element) -> bool:
    if html.tag == "pre" or (html.text or "").strip():
        return True
    return bool(words(html)) or contains(html, "img", "math")


def _is_only_a_lost_picture(html: Element) -> bool:
    return len(html) == 1 and html[0].tag == "span" and words(html) == "[picture]"


def _add_paragraph(parent: Element, html: Element) -> None:
    """Quoted paragraphs that follow each other are one quotation, and lines of code one listing."""
    last = next(parent.iterchildren(reversed=True), None)
    if html.tag not in ("blockquote", "pre"):
        parent.append(html)
        return
    if last is None or last.tag != html.tag:
        last = etree.SubElement(parent, html.tag)
    elif html.tag == "pre":
        etree.SubElement(last, "br")
    html.tag = "p" if html.tag == "blockquote" else "font"  # The sanitiser keeps only a font's content.
    last.append(html)


def _set_origin(html: Element, origin: str) -> None:
    if origin:
        html.set("data-origin", origin)
