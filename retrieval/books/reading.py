"""A section as the reading view shows it: with its footnotes, and with formulas in headings and captions.

Paragraph rows have no footnote marks, because raters and Curate would have nowhere to follow them to. The book's
full text has.
"""

import re
from dataclasses import dataclass, field
from html import escape

from retrieval.books.queries import in_reading_order
from retrieval.models.books import Figure, FullText, Paragraph, Section, Subsection
from retrieval.readers.structure import Block
from retrieval.text.plain import one_line

_MARK = re.compile(r'<sup><a role="doc-noteref" href="#(?P<key>[^"]*)">(?P<number>[^<]*)</a></sup>')


@dataclass
class ShownNote:
    """Its ids are made by counting, so that none from a book can clash with those of the page."""

    id: str
    number: str
    html: str
    mark_ids: list[str] = field(default_factory=list)


@dataclass
class ShownPart:
    """A paragraph, or a figure with its caption as `html`."""

    kind: str
    html: str
    figure: Figure | None = None
    place: int | None = None  # of a paragraph: how many stand before it


@dataclass
class ShownSubsection:
    subsection: Subsection
    title_html: str
    parts: list[ShownPart]


class ShownSection:
    def __init__(self, section: Section) -> None:
        """`section` is from `queries.with_text`."""
        self._blocks = FullText.objects.filter(book=section.book_id).values_list("blocks", flat=True).first() or []
        self._note_blocks = {block["key"]: block for block in self._blocks if block["kind"] == "note"}
        self._captions = self._captions_with_markup()
        self._notes_by_key: dict[str, ShownNote] = {}
        self.notes: list[ShownNote] = []
        subsections = list(section.subsections.all())
        self.title_html = self._title_html(section.title, subsections[0]) if subsections else escape(section.title)
        self.subsections = [self._shown_subsection(subsection, section.title) for subsection in subsections]
        for note in self.notes:  # It grows, because a note may have marks too.
            note.html = self._link_marks(note.html)

    def _shown_subsection(self, subsection: Subsection, section_title: str) -> ShownSubsection:
        is_lead = subsection.title == section_title
        title_html = escape(subsection.title) if is_lead else self._title_html(subsection.title, subsection)
        parts = []
        for part in in_reading_order(subsection):
            if isinstance(part, Figure):
                caption = self._captions.get((part.entry.image_id, part.caption), escape(part.caption))
                parts.append(ShownPart("figure", self._link_marks(caption), part))
            else:
                parts.append(ShownPart(part.kind, self._link_marks(self._with_marks(part)), place=part.position))
        return ShownSubsection(subsection, title_html, parts)

    def _captions_with_markup(self) -> dict[tuple[str, str], str]:
        """{(a picture's hash, its caption as plain text): that caption as HTML}"""
        captions = {}
        for block in self._blocks:
            if block["kind"] == "figure" and "<" in block.get("html", ""):
                captions[block.get("sha256", ""), one_line(block["html"])] = block["html"]
        return captions

    def _title_html(self, title: str, subsection: Subsection) -> str:
        """From the heading with this title that stands above the subsection's text."""
        for paragraph in subsection.paragraphs.all()[:1]:
            for heading in self._headings_above(paragraph):
                if one_line(heading.html) == title:
                    return self._link_marks(heading.html)
        return escape(title)

    def _headings_above(self, paragraph: Paragraph) -> list[Block]:
        """Those between it and the teaching text before it, the nearest first."""
        headings = []
        for at in reversed(range(min(paragraph.block, len(self._blocks)))):
            block = Block(**self._blocks[at])
            if block.teaching and block.kind == "heading":
                headings.append(block)
            elif block.teaching and block.kind != "figure":
                break
        return headings

    def _with_marks(self, paragraph: Paragraph) -> str:
        """A paragraph opens with the minor headings above it, which may have marks too."""
        if not self._note_blocks:
            return paragraph.html
        minor_headings = self._headings_above(paragraph)[: paragraph.html.count("<h4>")]
        html = "".join(f"<h4>{heading.html}</h4>" for heading in reversed(minor_headings))
        html += self._blocks[paragraph.block]["html"]
        return html if _MARK.search(html) else paragraph.html

    def _link_marks(self, html: str) -> str:
        return _MARK.sub(self._linked_mark, html)

    def _linked_mark(self, mark: re.Match[str]) -> str:
        key = mark["key"]
        if key not in self._note_blocks:
            return f"<sup>{mark['number']}</sup>"
        if key not in self._notes_by_key:
            block = Block(**self._note_blocks[key])
            self._notes_by_key[key] = ShownNote(f"footnote-{len(self.notes) + 1}", block.number, block.html)
            self.notes.append(self._notes_by_key[key])
        note = self._notes_by_key[key]
        mark_id = f"{note.id}-mark-{len(note.mark_ids) + 1}"
        note.mark_ids.append(mark_id)
        return f'<sup><a role="doc-noteref" id="{mark_id}" href="#{note.id}">{mark["number"]}</a></sup>'
