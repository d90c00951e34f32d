"""Sanitised HTML as Markdown. Importing this module imports markdownify and lxml."""

import re
from typing import Any

from markdownify import ATX, MarkdownConverter

from assignment.book_export.edition import Illustration
from assignment.book_export.footnotes import as_text, footnotes_of, marks_in
from assignment.book_export.xhtml import NoteLinks
from retrieval.formulas import mathml_to_tex
from retrieval.readers.markup import parse_html
from retrieval.readers.structure import Block

# Markdown has no way to say these, but takes them as HTML.
_NEEDS_HTML = re.compile(
    r"<dl\b|<ol[^>]* type=|<li[^>]* value=|colspan|rowspan|<caption>"
    r"|<t[dh]\b[^>]*>(?:(?!</t[dh]>).)*?(?:<[uo]l|<table|<pre|</p><p\b)"
)
_INDENT = "    "


class MarkdownBlocks:
    """Converts the parts of one book. A note that is marked inside raw HTML is written as HTML too."""

    def __init__(self, parts: list[Block | Illustration]) -> None:
        footnotes = footnotes_of(parts)
        html_notes = {}
        for part in parts:
            if isinstance(part, Block) and _NEEDS_HTML.search(part.html):
                html_notes.update({key: "" for key in marks_in(part) if key in footnotes})
        self._html_notes = html_notes
        self._links = NoteLinks(html_notes)
        keys = [key for key in footnotes if key not in html_notes]
        self._labels = {key: str(number) for number, key in enumerate(keys, 1)}
        self._converter = _Converter(self._labels, set(html_notes))

    def block(self, block: Block) -> str:
        if block.kind == "heading":
            return self.inline(f"<h{block.level}>{block.html}</h{block.level}>")
        if block.kind == "note":
            return self._note(block)
        if _NEEDS_HTML.search(block.html):
            return _without_blank_lines(self._links.link_marks(block.html))
        return self._converter.convert(block.html).strip("\n")

    def inline(self, html: str) -> str:
        return self._converter.convert(html).strip()

    def _note(self, note: Block) -> str:
        if note.key in self._html_notes:
            return _without_blank_lines(self._links.note(note, self._links.link_marks(note.html)))
        if note.key not in self._labels:
            return self.block(as_text(note))
        text = self.block(Block("text", note.html))
        indented = re.sub(r"\n(?=.)", f"\n{_INDENT}", text)
        return f"[^{self._labels[note.key]}]: {indented}"


def _without_blank_lines(html: str) -> str:
    """A blank line would end the raw HTML."""
    return re.sub(r"\n(?=[ \t]*\n)", "&#10;", html)


class _Converter(MarkdownConverter):
    """`labels` has the footnotes' labels by key, and `html_notes` the keys of those that are written as HTML."""

    def __init__(self, labels: dict[str, str], html_notes: set[str]) -> None:
        super().__init__(heading_style=ATX, escape_misc=True, sub_symbol="<sub>", table_infer_header=True, bullets="-")
        self._labels = labels
        self._html_notes = html_notes

    def escape(self, text: str, parent_tags: Any) -> str:
        escaped: str = super().escape(text, parent_tags)  # type: ignore[misc]  # The library's stubs lack it.
        return re.sub(r"[$^{@]", r"\\\g<0>", escaped)  # Signs of formulas, and of pandoc's additions.

    def convert_math(self, element: Any, text: str, parent_tags: Any) -> str:
        math = next(parse_html(str(element), "The book").iter("math"))
        tex = " ".join(mathml_to_tex(math).split())
        if not tex:
            return ""
        if tex.endswith("\\"):  # It ended with a space, which cannot stand before the dollar sign.
            tex += " {}"
        if parent_tags & {"td", "th"}:  # A bar would end the cell.
            tex = tex.replace(r"\|", r"\Vert{}").replace("|", r"\vert{}")
        signs = "$$" if math.get("display") == "block" else "$"
        has_twin = len(element.parent.find_all("math", display="block", recursive=False)) > 1
        if signs == "$$" and has_twin and "_inline" not in parent_tags:  # On one line, they would read as one.
            return f"\n\n$${tex}$$\n\n"
        before = "<!-- -->" if _touches(element.previous_sibling, -1) else ""
        after = "<!-- -->" if _touches(element.next_sibling, 0) else ""
        return f"{before}{signs}{tex}{signs}{after}"

    def convert_sup(self, element: Any, text: str, parent_tags: Any) -> str:
        mark = element.find("a", role="doc-noteref", recursive=False)
        if mark is None:
            return _as_html("sup", text)
        key = mark["href"].removeprefix("#")
        if key in self._html_notes:
            return str(element)
        if key not in self._labels:
            return _as_html("sup", self.escape(mark.text, parent_tags))
        would_read_as_link = str(element.next_sibling or "").startswith(("(", ":"))
        return f"[^{self._labels[key]}]" + ("<!-- -->" if would_read_as_link else "")

    def convert_strong(self, element: Any, text: str, parent_tags: Any) -> str:
        return _emphasis("strong", "**", element, text, parent_tags)

    def convert_em(self, element: Any, text: str, parent_tags: Any) -> str:
        return _emphasis("em", "*", element, text, parent_tags)

    def convert_u(self, element: Any, text: str, parent_tags: Any) -> str:
        return _as_html("u", text)

    def convert_ruby(self, element: Any, text: str, parent_tags: Any) -> str:
        return _as_html("ruby", text)

    def convert_rt(self, element: Any, text: str, parent_tags: Any) -> str:
        return _as_html("rt", text)


def _as_html(tag: str, text: str) -> str:
    return f"<{tag}>{text}</{tag}>" if text.strip() else text


def _emphasis(tag: str, stars: str, element: Any, text: str, parent_tags: Any) -> str:
    """With stars where Markdown is sure to take them, which it is not beside a sign that touches a word."""
    inner = text.strip()
    if not inner or "_noformat" in parent_tags:
        return text
    opens = inner[0].isalnum() or text[0].isspace() or _is_gap(element.previous_sibling, -1)
    closes = inner[-1].isalnum() or text[-1].isspace() or _is_gap(element.next_sibling, 0)
    neighbours = [getattr(node, "name", "") for node in (element.previous_sibling, element.next_sibling)]
    if opens and closes and not {"em", "strong"}.intersection(neighbours):
        return text.replace(inner, f"{stars}{inner}{stars}", 1)
    return _as_html(tag, text)


def _is_gap(neighbour: Any, end: int) -> bool:
    """Whether nothing but a space stands at this end of the node beside an element."""
    return neighbour is None or not neighbour.text or neighbour.text[end].isspace()


def _touches(neighbour: Any, end: int) -> bool:
    """Whether a digit or a formula is at this end of the node beside a formula. Its dollar sign would not count."""
    if neighbour is None:
        return False
    return neighbour.name == "math" or (bool(neighbour.text) and neighbour.text[end].isdigit())
