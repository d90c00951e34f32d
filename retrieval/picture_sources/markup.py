"""The pictures of a Wikipedia article, in the markup of either of its parsers."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from lxml import html

MIN_SHOWN_WIDTH = 60  # below this it is a flag or an icon
FURNITURE = "navbox ambox hatnote sidebar side-box metadata reference mwe-math-element noviewer"
# From the picture to its caption: thumbnail, gallery, multiple image or old markup, infobox.
CAPTION = (
    "ancestor::figure[1]/figcaption"
    " | ancestor::li[contains(@class, 'gallerybox')][1]//div[contains(@class, 'gallerytext')]"
    " | ancestor::div[contains(@class, 'tsingle') or contains(@class, 'thumbinner')][1]"
    "/div[contains(@class, 'thumbcaption')]"
    " | ancestor::td[1]//div[contains(@class, 'infobox-caption')]"
)


@dataclass(frozen=True)
class Shown:
    """A file as an article shows it. The name has no "File:", which each language translates."""

    name: str
    caption: str = ""
    alt: str = ""


def file_name(title: str) -> str:
    """One spelling for "./File:A_b.jpg", "/wiki/Datei:A_b.jpg" and "File:A b.jpg"."""
    return title.partition(":")[2].replace("_", " ")


def plain_text(markup: str) -> str:
    return _text(html.fragment_fromstring(re.sub(r"[\0-\x1f]", " ", markup), create_parent="div"))


def shown_pictures(article: bytes) -> list[Shown]:
    root = html.document_fromstring(article or b"<p>", html.HTMLParser(encoding="utf-8"))
    for name in FURNITURE.split():
        for element in root.find_class(name):
            element.drop_tree()
    found: dict[str, Shown] = {}
    for img in root.iter("img"):
        link = img.getparent()
        describes = {"mw-file-description", "image"} & set(link.classes)
        target = img.get("resource") or (link.get("href", "") if describes else "")
        name = file_name(unquote(target.partition("?")[0].rpartition("/")[2]))
        width = img.get("width", "")
        if name and not (width.isdecimal() and int(width) < MIN_SHOWN_WIDTH):
            caption = " ".join(map(_text, img.xpath(CAPTION)[:1]))
            if name not in found or not found[name].caption:
                found[name] = Shown(name, caption, img.get("alt", ""))
    return list(found.values())


def _text(element: html.HtmlElement) -> str:
    for hidden in element.xpath(".//style | .//script | .//*[contains(translate(@style, ' ', ''), 'display:none')]"):
        hidden.drop_tree()
    for block in element.iterdescendants("br", "p", "div", "li", "td", "dd"):
        block.tail = " " + (block.tail or "")
    return " ".join(element.text_content().split())
