"""A book's parts as markup that is both HTML and XHTML."""

import re
from collections.abc import Iterable
from html import escape, unescape

from django.utils.encoding import iri_to_uri

from assignment.book_export.edition import CREDITS_TITLE, Illustration, Insertion
from retrieval.books.structure import Block

_MATH = '<math xmlns="http://www.w3.org/1998/Math/MathML"'


def part_html(part: Block | Illustration, folder: str, anchor: str = "") -> str:
    if isinstance(part, Illustration):
        return figure_html(part, folder)
    html = part.html.replace("<br>", "<br/>").replace("&nbsp;", "&#160;").replace("<math", _MATH)
    html = re.sub(r'href="([^"]*)"', lambda link: f'href="{escape(iri_to_uri(unescape(link[1])))}"', html)
    return f'<h{part.level} id="{anchor}">{html}</h{part.level}>' if part.kind == "heading" else html


def figure_html(picture: Illustration, folder: str, tags: tuple[str, str] = ("figure", "figcaption")) -> str:
    """Styled in place, because it may go into a book whose stylesheet we must not touch."""
    figure, caption = tags
    source = escape(iri_to_uri(f"{folder}/{picture.file}"))
    words = f"<strong>{escape(picture.label)}.</strong> " * bool(picture.label) + escape(picture.caption)
    if isinstance(picture, Insertion):
        words += f"<br/><small>Credit: {escape(picture.credit)}</small>"
    return (
        f'<{figure} style="margin: 1.5em 0; text-align: center; page-break-inside: avoid">'
        f'<img src="{source}" alt="{escape(picture.alt)}" style="max-width: 100%; max-height: 32em"/>'
        + f"<{caption}>{words}</{caption}>" * bool(words)
        + f"</{figure}>"
    )


def credits_html(pictures: Iterable[Illustration]) -> str:
    lines = (f"<p><strong>{escape(each.name)}.</strong> {escape(each.full_credit)}</p>" for each in pictures)
    return f"<h1>{CREDITS_TITLE}</h1>\n" + "\n".join(lines)
