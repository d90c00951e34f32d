"""The contents of HTML, EPUB and CNXML: every text node, formula and picture, whatever element holds it."""

import posixpath
from collections.abc import Callable
from urllib.parse import unquote

from lxml import etree

from enrich_site.errors import InputError
from enrich_site.tables import decode
from retrieval.readers.audit.contents import Contents, Shown, picture_name
from retrieval.readers.markup import Element, open_package, parse_html, parse_xml
from retrieval.readers.structure import BookFile

_NEVER_SHOWN = ("{*}head", "{*}script", "{*}style", "{*}template", "{*}noscript", "{*}rp")
_PICTURES = ("{*}img", "{*}image", "{*}svg", "{*}media", "{*}video", "{*}audio", "{*}iframe", "{*}canvas", "{*}embed")
_HIDDEN = etree.XPath(".//*[@hidden or contains(translate(@style, ' ', ''), 'display:none')]")
_TWINS_OF_FORMULAS = etree.XPath(".//*[@aria-hidden='true']")
_TEXT_NODES = etree.XPath(".//text()[normalize-space()]")
_ADDRESSES = etree.XPath("descendant-or-self::*[not(@for='pdf')]/@*[name()='src' or local-name()='href']")


def count_html(file: BookFile) -> Contents:
    return count_tree(parse_html(decode(file.data, file.name, file.encoding), file.name))


def count_epub(file: BookFile) -> Contents:
    """Every page in the archive, listed or not, except the table of contents."""
    archive = open_package(file.data, file.name)
    tables_of_contents = set()
    pages = {name for name in archive.names if name.lower().endswith((".xhtml", ".html", ".htm"))}
    for package in [name for name in archive.names if name.endswith(".opf")]:
        for item in _parse_page(archive.read(package), package).iter("{*}item"):
            path = posixpath.join(posixpath.dirname(package), item.get("href", ""))
            name = archive.find(unquote(path))
            if name and item.get("media-type") == "application/xhtml+xml":
                pages.add(name)
            if "nav" in item.get("properties", "").split():
                tables_of_contents.add(name)
    contents = Contents()
    for name in sorted(pages - tables_of_contents):
        contents.extend(count_tree(_parse_page(archive.read(name), name), name))
    return contents


def _parse_page(data: bytes, name: str) -> Element:
    try:
        return parse_xml(data, name)
    except InputError:
        # Many pages have an author's unclosed <br>.
        return parse_html(data.decode(errors="replace"), name)


def count_cnxml(name: str, read: Callable[[str], bytes]) -> Contents:
    """The titles of the parts in the collection file `name`, and the modules that it lists."""
    collection = parse_xml(read(name), name)
    contents = Contents()
    for title in collection.iterfind(".//{*}subcollection/{*}title"):
        contents.extend(count_tree(title, posixpath.basename(name)))
    folder = posixpath.dirname(name)
    if posixpath.basename(folder) == "collections":
        folder = posixpath.join(posixpath.dirname(folder), "modules")
    for listed in collection.iter("{*}module"):
        key = listed.get("document", "")
        path = posixpath.join(folder, key, "index.cnxml")
        module = parse_xml(read(path), path)
        for about in module.iterfind("{*}metadata/*"):
            if etree.QName(about).localname != "abstract":
                about.clear()
        contents.extend(count_tree(module, key))
    return contents


def count_tree(root: Element, file_name: str = "") -> Contents:
    """The contents of an element, which is emptied on the way. Places are lines of the file."""
    prefix = f"{file_name}, line " if file_name else "line "
    contents = Contents()
    _empty_unseen(root)
    for formula in list(root.iter("{*}math")):
        contents.tex += [annotation.text or "" for annotation in formula.iter("{*}annotation")]
        etree.strip_elements(formula, "{*}annotation", "{*}annotation-xml", with_tail=False)
        if len(formula) or formula.text:
            contents.formulas.append(Shown("".join(formula.itertext()), f"{prefix}{formula.sourceline}"))
        formula.clear(keep_tail=True)
    pictures = [element for element in root.iter(*_PICTURES) if _is_whole_picture(element)]
    for picture in pictures:
        addresses = _ADDRESSES(picture) or [""]
        address = picture.get("data-src") or addresses[0]
        contents.pictures.append(Shown(picture_name(address), f"{prefix}{picture.sourceline}", picture.get("alt", "")))
        if picture.tag != "embed":  # The HTML parser puts what follows an <embed> inside it.
            picture.clear(keep_tail=True)
    for text in _TEXT_NODES(root):
        contents.runs.append(Shown(str(text), f"{prefix}{text.getparent().sourceline}"))
    return contents


def _is_whole_picture(element: Element) -> bool:
    return next(element.iterancestors("{*}svg", "{*}media", "{*}video"), None) is None


def _empty_unseen(root: Element) -> None:
    """A formula is often hidden behind a picture of itself. The two count as the formula."""
    unseen = [element for element in root.iter(*_NEVER_SHOWN) if "math/tex" not in element.get("type", "")]
    unseen += [element for element in _HIDDEN(root) if element.find(".//{*}math") is None]
    unseen += [element for element in _TWINS_OF_FORMULAS(root) if element.getparent().find(".//{*}math") is not None]
    for element in unseen:
        element.clear(keep_tail=True)
        element.tag = "unseen"
