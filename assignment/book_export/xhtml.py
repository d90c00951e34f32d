"""A book's parts as markup that is both HTML and XHTML."""

import re
from collections.abc import Iterable
from html import escape, unescape
from typing import Any

from django.template.loader import render_to_string
from django.utils.encoding import iri_to_uri

from assignment.book_export.credits import Credit
from assignment.book_export.edition import Edition, Illustration, Insertion
from assignment.book_export.footnotes import MARK, opened_with
from assignment.book_export.sequence import END_OF_WRAP
from assignment.book_export.text_direction import part_direction
from retrieval.books.own_export.marks import CLEARING_STYLE
from retrieval.readers.structure import Block
from retrieval.text.plain import one_line

CLEARING = f'<div style="{CLEARING_STYLE}"></div>'
_WEB_ADDRESS = re.compile(r'https?://[\w.-]+(?:[/?#][^\s<>"]*)?')
_MATH = '<math xmlns="http://www.w3.org/1998/Math/MathML"'
_ATTRIBUTE_VALUE = re.compile(r' alttext="[^"]*"')


class NoteLinks:
    """Links between marks and notes. `pages` has, by a note's key, the file that it is in, or "" for this one."""

    def __init__(self, pages: dict[str, str], for_epub: bool = False) -> None:
        self._pages = pages
        self._for_epub = for_epub
        self._marked: set[str] = set()

    def link_marks(self, html: str) -> str:
        return MARK.sub(self._mark, html)

    def note(self, note: Block, html: str) -> str:
        """A note around its `html`, with a link back to its first mark."""
        key = escape(note.key)
        number = escape(note.number)
        opening = f"<sup>{number}</sup>"
        kind = ""  # An e-reader hides a footnote until its mark is pressed, so one without a mark is not declared.
        if note.key in self._marked:
            opening = f'<a role="doc-backlink" href="#mark-{key}">{number}.</a>'
            kind = ' epub:type="footnote"' if self._for_epub else ""
        return (
            f'<aside role="doc-footnote"{kind} id="{key}" data-number="{number}">{opened_with(html, opening)}</aside>'
        )

    def _mark(self, mark: re.Match[str]) -> str:
        key = mark["key"]
        if key not in self._pages:
            return f"<sup>{mark['number']}</sup>"
        attributes = f'role="doc-noteref" href="{self._pages[key]}#{key}"'
        if self._for_epub:
            attributes += ' epub:type="noteref"'
        if key not in self._marked:
            attributes += f' id="mark-{key}"'
        self._marked.add(key)
        return f"<sup><a {attributes}>{mark['number']}</a></sup>"


def part_html(part: Block | Illustration, folder: str, anchor: str, notes: NoteLinks, direction: str) -> str:
    """`folder` holds the pictures, `anchor` is a heading's id, and `direction` is the book's."""
    if isinstance(part, Illustration):
        return notes.link_marks(figure_html(part, folder, direction))
    if part.kind == END_OF_WRAP:
        return CLEARING
    from retrieval.readers.valid import valid_html  # imports lxml

    html = part.html if part.kind == "heading" else valid_html(part.html)
    html = notes.link_marks(_as_xhtml(html))
    if part.kind == "heading":
        html = f'<h{part.level} id="{anchor}">{html}</h{part.level}>'
    own_direction = "ltr" if part.kind == "code" else part_direction(one_line(part.html), direction)
    if own_direction != direction:
        html = re.sub(r"^<(\w+)\b(?![^>]* dir=)", rf'<\1 dir="{own_direction}"', html)
    return notes.note(part, html) if part.kind == "note" else html


def _as_xhtml(html: str) -> str:
    html = _ATTRIBUTE_VALUE.sub(lambda value: value[0].replace("<", "&lt;").replace(">", "&gt;"), html)
    html = html.replace("<br>", "<br/>")
    html = html.replace("&nbsp;", "&#160;")
    html = html.replace("<math", _MATH)
    return re.sub(r'href="([^"#][^"]*)"', _ascii_link, html)


def _ascii_link(link: re.Match[str]) -> str:
    return f'href="{escape(web_link(unescape(link[1])))}"'


def web_link(address: str) -> str:
    """An address as strict readers take it: in ASCII, with no stray percent sign, bracket or second "#"."""
    address = re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", iri_to_uri(address))
    page, sign, fragment = address.partition("#")
    address = page + sign + fragment.replace("#", "%23")
    return address.replace("[", "%5B").replace("]", "%5D")


def figure_html(
    picture: Illustration, folder: str, direction: str, tags: tuple[str, str] = ("figure", "figcaption")
) -> str:
    """Styled in place, because it may go into a book whose stylesheet we must not touch."""
    figure_tag, caption_tag = tags
    source = escape(iri_to_uri(f"{folder}/{picture.file}"))
    figure_style, image_style = _styles(picture, direction)
    image = f'<img src="{source}" alt="{escape(picture.alt)}" style="{image_style}"/>'
    words = _as_xhtml(picture.caption_html) or escape(picture.caption)
    if picture.label:
        words = f"<strong>{escape(picture.label)}.</strong> {words}"
    if isinstance(picture, Insertion):
        words += f"<br/><small>{escape(picture.credit_line)}</small>"
    own_direction = part_direction(f"{picture.label} {picture.caption}", direction)
    directed = f' dir="{own_direction}"' if "rtl" in (direction, own_direction) else ""
    caption = f"<{caption_tag}{directed}>{words}</{caption_tag}>" if words else ""
    style = f"{figure_style}; text-align: center; page-break-inside: avoid"
    return f'<{figure_tag} style="{style}">{image}{caption}</{figure_tag}>'


def _styles(picture: Illustration, direction: str) -> tuple[str, str]:
    """Of the figure, and of the picture in it."""
    if not isinstance(picture, Insertion):
        return "margin: 1.5em 0", "max-width: 100%; max-height: 32em"
    if not picture.is_wrapped:
        return "margin: 1.5em 0", f"width: {picture.layout.share:.0%}"
    side = "float: left; margin: 0.3em 1em 0.6em 0" if direction == "rtl" else "float: right; margin: 0.3em 0 0.6em 1em"
    figure_style = f"{side}; width: {picture.frame_share:.0%}; font-size: 0.9em; line-height: 1.3"
    return figure_style, f"width: {picture.layout.share / picture.frame_share:.0%}"


def credits_html(title: str, credits: Iterable[Credit]) -> str:
    lines = []
    for credit in credits:
        words = f"<strong>{escape(credit.name)}.</strong> {with_links(credit.full_credit)}"
        lines.append(f'<p style="margin: 0.3em 0; font-size: 0.8em; line-height: 1.3">{words}</p>')
    return f"<h1>{escape(title)}</h1>\n" + "\n".join(lines)


def with_links(text: str) -> str:
    """Plain text as HTML in which each web address is a link."""
    html = ""
    copied = 0
    for found in _WEB_ADDRESS.finditer(text):
        address = found[0].rstrip(".,;:")
        while address.endswith(")") and address.count(")") > address.count("("):
            address = address[:-1].rstrip(".,;:")
        html += escape(text[copied : found.start()])
        html += f'<a href="{escape(web_link(address))}">{escape(address)}</a>'
        copied = found.start() + len(address)
    return html + escape(text[copied:])


def render_file(template: str, edition: Edition, **context: Any) -> bytes:
    """One file of an exported book, from its template."""
    context["book"] = edition.book
    context["words"] = edition.words
    return render_to_string(f"assignment/book_export/{template}", context).encode()
