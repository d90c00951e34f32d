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
class ShownPicture:
    """A file as an article shows it. The name has no "File:", which each language translates."""

    name: str
    caption: str = ""
    alt: str = ""


def file_name(title: str) -> str:
    """One spelling for "./File:A_b.jpg", "/wiki/Datei:A_b.jpg" and "File:A b.jpg"."""
    return title.partition(":")[2].replace("_", " ")


def last_part(address: str) -> str:
    """What follows an address's last slash, decoded and without the query."""
    path = address.partition("?")[0]
    return unquote(path.rpartition("/")[2])


def plain_text(markup: str) -> str:
    without_controls = re.sub(r"[\0-\x1f]", " ", markup)
    return _text(html.fragment_fromstring(without_controls, create_parent="div"))


def shown_pictures(article: bytes) -> list[ShownPicture]:
    """The pictures in an article's own content, without icons and navigation boxes."""
    # The parser refuses a page without any element.
    root = html.document_fromstring(article + b"<p>", html.HTMLParser(encoding="utf-8"))
    for class_name in FURNITURE.split():
        for element in root.find_class(class_name):
            element.drop_tree()
    pictures = []
    for img in root.iter("img"):
        name = _file_shown_by(img)
        width = img.get("width", "")
        is_icon = width.isdecimal() and int(width) < MIN_SHOWN_WIDTH
        if name and not is_icon:
            captions = img.xpath(CAPTION)
            caption = _text(captions[0]) if captions else ""
            pictures.append(ShownPicture(name, caption, img.get("alt", "")))
    return once_each(pictures)


def once_each(pictures: list[ShownPicture]) -> list[ShownPicture]:
    """Each named file once, with the first caption that it was given."""
    found: dict[str, ShownPicture] = {}
    for picture in pictures:
        has_caption = picture.name in found and found[picture.name].caption
        if picture.name and not has_caption:
            found[picture.name] = picture
    return list(found.values())


def _file_shown_by(img: html.HtmlElement) -> str:
    target = img.get("resource", "")
    link = img.getparent()
    if not target and {"mw-file-description", "image"} & set(link.classes):
        target = link.get("href", "")
    return file_name(last_part(target))


def _text(element: html.HtmlElement) -> str:
    for hidden in element.xpath(".//style | .//script | .//*[contains(translate(@style, ' ', ''), 'display:none')]"):
        hidden.drop_tree()
    for block in element.iterdescendants("br", "p", "div", "li", "td", "dd"):
        block.tail = " " + (block.tail or "")
    return " ".join(element.text_content().split())
