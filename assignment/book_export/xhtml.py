"""A book's parts as markup that is both HTML and XHTML."""

import re
from collections.abc import Iterable
from html import escape, unescape
from typing import Any

from django.template.loader import render_to_string
from django.utils.encoding import iri_to_uri

from assignment.book_export.edition import CREDITS_TITLE, Illustration, Insertion
from retrieval.models.books import Book
from retrieval.readers.structure import Block

_MATH = '<math xmlns="http://www.w3.org/1998/Math/MathML"'


def part_html(part: Block | Illustration, folder: str, anchor: str = "") -> str:
    if isinstance(part, Illustration):
        return figure_html(part, folder)
    html = part.html.replace("<br>", "<br/>")
    html = html.replace("&nbsp;", "&#160;")
    html = html.replace("<math", _MATH)
    html = re.sub(r'href="([^"]*)"', _ascii_link, html)
    if part.kind == "heading":
        return f'<h{part.level} id="{anchor}">{html}</h{part.level}>'
    return html


def _ascii_link(link: re.Match[str]) -> str:
    address = iri_to_uri(unescape(link[1]))
    return f'href="{escape(address)}"'


def figure_html(picture: Illustration, folder: str, tags: tuple[str, str] = ("figure", "figcaption")) -> str:
    """Styled in place, because it may go into a book whose stylesheet we must not touch."""
    figure_tag, caption_tag = tags
    source = escape(iri_to_uri(f"{folder}/{picture.file}"))
    image = f'<img src="{source}" alt="{escape(picture.alt)}" style="max-width: 100%; max-height: 32em"/>'
    words = escape(picture.caption)
    if picture.label:
        words = f"<strong>{escape(picture.label)}.</strong> {words}"
    if isinstance(picture, Insertion):
        words += f"<br/><small>Credit: {escape(picture.credit)}</small>"
    caption = f"<{caption_tag}>{words}</{caption_tag}>" if words else ""
    style = "margin: 1.5em 0; text-align: center; page-break-inside: avoid"
    return f'<{figure_tag} style="{style}">{image}{caption}</{figure_tag}>'


def credits_html(pictures: Iterable[Illustration]) -> str:
    lines = [f"<p><strong>{escape(picture.name)}.</strong> {escape(picture.full_credit)}</p>" for picture in pictures]
    return f"<h1>{CREDITS_TITLE}</h1>\n" + "\n".join(lines)


def render_file(template: str, book: Book, **context: Any) -> bytes:
    """One file of an exported book, from its template."""
    context["book"] = book
    return render_to_string(f"assignment/book_export/{template}", context).encode()
