"""One CNXML module, rewritten in place as HTML."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

from lxml import etree

from retrieval.readers.blocks import BACK_MATTER
from retrieval.readers.markup import Element, classes, remove, words
from retrieval.text.references import LABEL

_RENAMED = {
    **dict.fromkeys(("content", "note", "example", "exercise", "problem", "solution"), "div"),
    **dict.fromkeys(("commentary", "equation", "glossary", "rule", "statement", "proof"), "div"),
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
_EMPHASIS = {"bold": "strong", "strong": "strong", "underline": "u"}
_EMPHASIS |= dict.fromkeys(("normal", "no-emphasis", "smallcaps"), "span")
_NUMBERING = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_END_MATTER = re.compile(
    r"(?i)summary|question|exercise|problem|practice|homework|reference|resources|review|key-?"
    r"(term|equation|concept)|contrib|choice|response|answer|check-|performance|thinking"
    r"|application|further|^concept$"
)
_NOTES_ASIDE = {"learning-objectives", "chapter-objectives", "try", "lab", "be-prepared"}

# (module or "" for this one, element id or "") -> what to call it, and its key if it is a figure
Describe = Callable[[str, str], tuple[str, str]]


def key_terms(module: Element) -> list[str]:
    listed = "//table[contains(@class, 'section-key-terms')]//entry | //glossary/definition/term"
    return [term for element in module.xpath(listed) if (term := words(element))]


def teachers_notes(module: Element) -> list[Element]:
    return [note for note in module.iter("note") if re.search("os.teacher", note.get("class", ""))]


def to_html(module: Element, key: str, folder: str, describe: Describe) -> Element:
    body = etree.Element("div")
    body.extend(module.xpath("metadata/abstract | content | glossary"))
    _set_aside(body)
    for title in list(body.iter("title")):
        _title(title, key)
    for table in body.iter("table"):
        _table(table)
    etree.strip_elements(body, "label", "colspec", "param", with_tail=False)
    etree.strip_tags(body, "tgroup")
    _move_footnotes(body)
    for element in list(body.iter("link", "media")):
        if element.tag == "link":
            _link(element, describe)
        else:
            _media(element, folder)
    for element in body.iter(*_RENAMED, "emphasis", "term", "list", "caption", "figure"):
        _rename(element, key)
    return body


def _set_aside(body: Element) -> None:
    aside = list(body.iter("abstract", "glossary", "exercise"))
    aside += [note for note in body.iter("note") if _NOTES_ASIDE.intersection(classes(note))]
    for section in body.iter("section"):
        if "learning-objectives" in classes(section):
            # Some books go on with the lead text inside this section, after the list.
            objectives = next(section.iter("list"), None)
            for child in section:
                aside.append(child)
                if objectives is not None and objectives in child.iter("list"):
                    break
        elif (
            BACK_MATTER.fullmatch(words(section.find("title")))
            or any(map(_END_MATTER.search, classes(section)))
            or section.xpath("table[contains(@class, 'section-key-terms')][not(../para | ../section)]")
        ):
            aside.append(section)
    for element in aside:
        element.set("data-aside", "")


def _title(title: Element, key: str) -> None:
    holder = next(title.iterancestors())
    if holder.tag == "section":
        around = holder.xpath("count(ancestor::section[title or h3 or h4 or h5 or h6])")
        title.tag = f"h{min(6, 3 + int(around))}"
        title.set("data-key", f"{key}/{holder.get('id')}" if holder.get("id") else "")
    elif holder.tag in ("table", "figure", "subfigure"):
        if (caption := holder.find("caption")) is None:
            caption = etree.SubElement(holder, "caption")
        title.tag, title.tail, caption.text = "strong", f" {caption.text or ''}", None
        caption.insert(0, title)
    else:
        title.tag = "h6"
        if holder.tag == "list":
            title.tail = None
            holder.addprevious(title)


def _move_footnotes(body: Element) -> None:
    if footnotes := list(body.iter("footnote")):
        notes = etree.SubElement(body, "ol", {"data-aside": ""})
        for number, footnote in enumerate(footnotes, 1):
            mark = etree.Element("sup", {"data-note": ""})
            mark.text = f"[{number}]"
            footnote.addprevious(mark)
            remove(footnote)
            footnote.tag = "li"
            notes.append(footnote)


def _table(table: Element) -> None:
    caption = table.find("caption")
    if number := table.get("data-number"):
        caption = etree.Element("caption") if caption is None else caption
        caption.text = f"{number} {caption.text or ''}"
    if caption is not None:
        table.insert(0, caption)
    columns = {name: at for at, name in enumerate(table.xpath("tgroup/colspec/@colname"))}
    for cell in table.iter("entry"):
        cell.tag = "th" if next(cell.iterancestors("thead"), None) is not None else "td"
        first, last = cell.get("namest"), cell.get("nameend")
        if first in columns and last in columns:
            cell.set("colspan", str(columns[last] - columns[first] + 1))
        if re.fullmatch("[0-9]{1,3}", below := cell.get("morerows", "")):
            cell.set("rowspan", str(int(below) + 1))


def _link(link: Element, describe: Describe) -> None:
    link.tag = "a"
    if url := link.get("url"):
        link.set("href", url)
        return
    name, figure = describe(link.get("document", ""), link.get("target-id", ""))
    if not (written := words(link)):
        link.text = name
    if figure and (not written or LABEL.match(written)):
        link.tag = "span"
        link.set("data-figure", figure)


def _media(media: Element, folder: str) -> None:
    images = media.findall("image")
    if not images:
        return
    image = next((each for each in images if each.get("for") != "pdf"), images[0])
    media[:] = []
    media.tag, media.text = "img", None
    media.set("src", posixpath.normpath(posixpath.join(folder, unquote(image.get("src", "")))))
    if next(media.iterancestors("figure"), None) is None:
        media.set("data-aside", "")  # A calculator key or a sketch, rather than an illustration.


def _rename(element: Element, key: str) -> None:
    tag, holder = element.tag, next(element.iterancestors())
    if tag == "emphasis":
        element.tag = _EMPHASIS.get(element.get("effect", "bold"), "em")
    elif tag == "term" and holder.tag == "dl":
        element.tag = "dt"
    elif tag == "term":
        element.tag = "dfn" if "no-emphasis" in classes(element) else "strong"
    elif tag == "list":
        element.tag = "ol" if element.get("list-type") == "enumerated" else "ul"
        for old, new in ("number-style", "type"), ("start-value", "start"):
            if (value := element.get(old, "")) in _NUMBERING or value.isdecimal():
                element.set(new, _NUMBERING.get(value, value))
    elif tag == "caption":
        element.tag = "figcaption" if holder.tag == "figure" else "caption"
    elif tag == "figure":
        element.set("data-key", f"{key}/{element.get('id', '')}")
    else:
        element.tag = _RENAMED[tag]
        if tag == "equation" and (math := element.find("math")) is not None:
            math.set("display", "block")
