"""Where a picture's file is, and which of its words are its caption."""

import posixpath
from urllib.parse import unquote

from lxml import etree

from enrich_site.errors import InputError
from retrieval.readers.captions import reads_as_caption
from retrieval.readers.dialects.page import MarkdownPage
from retrieval.readers.markup import Element, parse_html, remove, words

_LIKELY_SUFFIXES = (".png", ".svg", ".jpg", ".jpeg", ".gif")


def find_picture(image: Element, page: MarkdownPage) -> None:
    """A path with a slash before it starts at the project's folder, as does every path in bookdown."""
    src = image.get("src", "")
    if not page.tool or not src or src.startswith(("//", "embedded-")) or ":" in src:
        return
    if src.startswith("/") or page.tool == "bookdown":
        src = posixpath.join(page.project.root, src.lstrip("/"))
    stem, suffix = posixpath.splitext(src)
    if suffix in ("", ".*", ".pdf"):
        src = _for_the_web(stem, page) or src
    image.set("src", src)


def _for_the_web(stem: str, page: MarkdownPage) -> str:
    """Authors keep one file for print and one for the web, and let their tool choose."""
    for suffix in _LIKELY_SUFFIXES:
        try:
            page.file.read_beside(unquote(stem) + suffix)
        except InputError:
            continue
        return stem + suffix
    return ""


def caption_picture(image: Element, page: MarkdownPage) -> None:
    """In `![words](file "title")` the caption is the title. In Pandoc and d2l, a lone picture's words come first."""
    if image.xpath("ancestor::figure"):
        return
    described = image.get("data-caption", "")
    if described and (image.get("data-labels") or _is_implicit_figure(image, page)):
        caption = parse_html(f"<figcaption>{described}</figcaption>", page.file.name).findall(".//figcaption")[0]
    elif image.get("title"):
        caption = etree.Element("figcaption")
        caption.text = image.get("title")
    else:
        return
    figure = etree.Element("figure")
    image.addprevious(figure)
    remove(image)
    figure.extend([image, caption])


def _is_implicit_figure(image: Element, page: MarkdownPage) -> bool:
    """It is alone in its paragraph, and no caption is typed below it."""
    if not (page.is_pandoc or page.tool == "d2l"):
        return False
    holder = next(image.iterancestors("p", "li", "td", "div"), image)
    below = image.xpath("ancestor::div[@data-origin][1]/following-sibling::*[1]")
    has_typed_caption = bool(below) and reads_as_caption(words(below[0]))
    return not words(holder) and not has_typed_caption
