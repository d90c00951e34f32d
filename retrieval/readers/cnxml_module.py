"""One CNXML module, rewritten in place as HTML."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

from lxml import etree

from retrieval.readers.blocks import BACK_MATTER
from retrieval.readers.cnxml_labels import LinkTarget, link_text
from retrieval.readers.markup import Element, classes, is_inside, note_mark, remove, replace, words
from retrieval.readers.omissions import Omissions
from retrieval.text.references import LABEL
from retrieval.text.words import BookWords

_RENAMED = {
    "content": "div",
    "note": "div",
    "example": "div",
    "exercise": "div",
    "problem": "div",
    "solution": "div",
    "commentary": "div",
    "equation": "div",
    "glossary": "div",
    "rule": "div",
    "statement": "div",
    "proof": "div",
    "para": "p",
    "item": "li",
    "row": "tr",
    "quote": "blockquote",
    "newline": "br",
    "subfigure": "figure",
    "preformat": "pre",
    "cite-title": "em",
    "foreign": "em",
    "definition": "dl",
    "meaning": "dd",
}
_EMPHASIS = {
    "bold": "strong",
    "strong": "strong",
    "underline": "u",
    "normal": "span",
    "no-emphasis": "span",
    "smallcaps": "span",
}
_NUMBERING = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_END_MATTER = re.compile(
    r"(?i)summary|question|exercise|problem|practice|homework|reference|resources|review|key-?"
    r"(term|equation|concept)|contrib|choice|response|answer|check-|performance|thinking"
    r"|application|further|^concept$"
)
_NOTES_ASIDE = {"learning-objectives", "chapter-objectives", "try", "lab", "be-prepared"}

FindTarget = Callable[[str, str], LinkTarget]  # by a module or "" for this one, and an element's id or ""


def key_terms(module: Element) -> list[str]:
    listed = "//table[contains(@class, 'section-key-terms')]//entry | //glossary/definition/term"
    terms = [words(element) for element in module.xpath(listed)]
    return [term for term in terms if term]


def teachers_notes(module: Element) -> list[Element]:
    return [note for note in module.iter("note") if re.search("os.teacher", note.get("class", ""))]


def to_html(
    module: Element, key: str, folder: str, find_target: FindTarget, book_words: BookWords, lost: Omissions
) -> Element:
    """The module's content as HTML. `key` is the module's, and `folder` is where its pictures are named from."""
    body = etree.Element("div")
    body.extend(module.xpath("metadata/abstract | content | glossary"))
    _set_aside(body)
    for title in list(body.iter("title")):
        _title(title, key)
    for table in body.iter("table"):
        _table(table)
    for label in list(body.iter("label")):
        _label(label, key, lost)
    etree.strip_elements(body, "colspec", "param", with_tail=False)
    etree.strip_tags(body, "tgroup")
    _move_footnotes(body, key)
    for element in list(body.iter("link", "media")):
        if element.tag == "link":
            _link(element, find_target, book_words)
        else:
            _media(element, folder)
    for element in body.iter(*_RENAMED, "emphasis", "term", "list", "caption", "figure"):
        _rename(element, key)
    return body


def _set_aside(body: Element) -> None:
    """Mark what is not teaching text."""
    aside = list(body.iter("abstract", "glossary", "exercise"))
    aside += [note for note in body.iter("note") if _NOTES_ASIDE.intersection(classes(note))]
    for section in body.iter("section"):
        if "learning-objectives" in classes(section):
            aside += _objectives(section)
        elif _is_end_matter(section):
            aside.append(section)
    for element in aside:
        element.set("data-aside", "")


def _objectives(section: Element) -> list[Element]:
    """The section's children up to its first list. Some books go on with the lead text after that."""
    children = []
    for child in section:
        children.append(child)
        if next(child.iter("list"), None) is not None:
            break
    return children


def _is_end_matter(section: Element) -> bool:
    if BACK_MATTER.fullmatch(words(section.find("title"))):
        return True
    if any(_END_MATTER.search(name) for name in classes(section)):
        return True
    only_key_terms = "table[contains(@class, 'section-key-terms')][not(../para | ../section)]"
    return bool(section.xpath(only_key_terms))


def _title(title: Element, key: str) -> None:
    holder = next(title.iterancestors())
    if holder.tag == "section":
        depth = int(holder.xpath("count(ancestor::section[title or h3 or h4 or h5 or h6])"))
        title.tag = f"h{min(6, 3 + depth)}"
        title.set("data-key", f"{key}/{holder.get('id')}" if holder.get("id") else "")
    elif holder.tag in ("table", "figure", "subfigure"):
        # It becomes the bold start of the caption.
        caption = holder.find("caption")
        if caption is None:
            caption = etree.SubElement(holder, "caption")
        title.tag = "strong"
        title.tail = f" {caption.text or ''}"
        caption.text = None
        caption.insert(0, title)
    else:
        title.tag = "h6"
        if holder.tag == "list":
            title.tail = None
            holder.addprevious(title)


def _label(label: Element, key: str, lost: Omissions) -> None:
    """A box's label, such as "Link to Learning", is printed above it, but teaches nothing."""
    holder = next(label.iterancestors())
    name = words(label)
    if name and holder.tag in ("note", "example", "exercise"):
        line = etree.Element("p", {"data-aside": ""})
        etree.SubElement(line, "strong").text = name
        holder.addprevious(line)
    elif name and holder.tag == "item":
        label.tail = f"{name} {label.tail or ''}"
    elif name:
        lost.add("label that stands for a number", key, label)
    remove(label)


def _move_footnotes(body: Element, key: str) -> None:
    module_key = re.sub(r"[^\w.-]", "-", key)
    for number, footnote in enumerate(list(body.iter("footnote")), 1):
        note_key = f"note-{module_key}-{number}"
        replace(footnote, note_mark(note_key, str(number)))
        footnote.tag = "aside"
        footnote.set("role", "doc-footnote")
        footnote.set("id", note_key)
        footnote.set("data-number", str(number))
        body.append(footnote)


def _table(table: Element) -> None:
    caption = table.find("caption")
    number = table.get("data-number")
    if number:
        if caption is None:
            caption = etree.Element("caption")
        caption.text = f"{number} {caption.text or ''}"
    if caption is not None:
        table.insert(0, caption)
    columns = {name: index for index, name in enumerate(table.xpath("tgroup/colspec/@colname"))}
    for cell in table.iter("entry"):
        cell.tag = "th" if is_inside(cell, "thead") else "td"
        first = cell.get("namest")
        last = cell.get("nameend")
        if first in columns and last in columns:
            cell.set("colspan", str(columns[last] - columns[first] + 1))
        more_rows = cell.get("morerows", "")
        if re.fullmatch("[0-9]{1,3}", more_rows):
            cell.set("rowspan", str(int(more_rows) + 1))


def _link(link: Element, find_target: FindTarget, book_words: BookWords) -> None:
    link.tag = "a"
    url = link.get("url")
    if url:
        link.set("href", url)
        return
    target = find_target(link.get("document", ""), link.get("target-id", ""))
    written = words(link)
    if not written:
        link.text = link_text(link, target, book_words)
    if target.figure_key and (not written or LABEL.match(written)):
        link.tag = "span"
        link.set("data-figure", target.figure_key)


def _media(media: Element, folder: str) -> None:
    images = media.findall("image")
    if not images:
        return
    for_screens = [image for image in images if image.get("for") != "pdf"]
    path = unquote((for_screens or images)[0].get("src", ""))
    media[:] = []
    media.tag = "img"
    media.text = None
    media.set("src", posixpath.normpath(posixpath.join(folder, path)))
    if not is_inside(media, "figure"):
        media.set("data-aside", "")  # A calculator key or a sketch, rather than an illustration.


def _rename(element: Element, key: str) -> None:
    tag = element.tag
    holder = next(element.iterancestors())
    if tag == "emphasis":
        element.tag = _EMPHASIS.get(element.get("effect", "bold"), "em")
    elif tag == "term" and holder.tag == "dl":
        element.tag = "dt"
    elif tag == "term":
        element.tag = "dfn" if "no-emphasis" in classes(element) else "strong"
    elif tag == "list":
        _list(element)
    elif tag == "caption":
        element.tag = "figcaption" if holder.tag == "figure" else "caption"
    elif tag == "figure":
        element.set("data-key", f"{key}/{element.get('id', '')}")
    else:
        element.tag = _RENAMED[tag]
    if tag == "equation":
        for math in element.xpath("math[1]"):
            math.set("display", "block")


def _list(element: Element) -> None:
    element.tag = "ol" if element.get("list-type") == "enumerated" else "ul"
    for cnxml_name, html_name in [("number-style", "type"), ("start-value", "start")]:
        value = element.get(cnxml_name, "")
        if value in _NUMBERING or value.isdecimal():
            element.set(html_name, _NUMBERING.get(value, value))
