"""The contents of a Word file, with its tracked changes accepted."""

import hashlib
import posixpath
import re

from lxml import etree

from enrich_site.sources import Source
from retrieval.readers.audit.contents import Contents, Shown
from retrieval.readers.markup import Element, open_package, parse_xml
from retrieval.readers.structure import BookFile

# {the start of a part's name: what its places are called}
_PARTS = {
    "document": "paragraph",
    "footnotes": "footnotes, paragraph",
    "endnotes": "endnotes, paragraph",
    "header": "page header, paragraph",
    "footer": "page footer, paragraph",
}
_PART = re.compile(rf"[^/]+/({'|'.join(_PARTS)})\d*\.xml")
_PICTURES = ("{*}blip", "{*}imagedata", "{*}chart", "{*}relIds", "{*}wsp", "{*}altChunk")
# A run that is hidden or has a style may be left out alone, so it stays apart.
_PLAIN_RUN = "local-name()='r' and not(*/*[local-name()='vanish' or local-name()='rStyle'])"
_FOLLOWS_PLAIN_TEXT = etree.XPath(
    f"self::*[not(preceding-sibling::*[local-name()!='rPr'])]/parent::*[{_PLAIN_RUN}]"
    f"/preceding-sibling::*[*][1][{_PLAIN_RUN}]/*[last()][local-name()='t']"
)
_SYMBOL_FONT = re.compile(r"(?i)symbol|w[ie][nb]g?dings.*|mt extra")


def count_word(file: BookFile) -> Contents:
    archive = open_package(file.data, file.name)
    symbol_styles = _symbol_styles(archive)
    contents = Contents()
    for name in archive.names:
        part = _PART.fullmatch(name)
        if part:
            root = parse_xml(archive.read(name), name)
            _empty_symbols(root, symbol_styles)
            contents.extend(count_part(root, _PARTS[part[1]], _picture_names(archive, name)))
    return contents


def count_part(root: Element, place_name: str, picture_names: dict[str, str]) -> Contents:
    """The contents of an element, which is changed on the way. `picture_names` are by relationship id."""
    _remove_deleted(root)
    contents = Contents()
    for formula in root.iter("{*}oMath"):
        for text in formula.iter("{*}t"):
            text.tag = "in-formula"
    paragraphs = 0
    for element in root.iter("{*}p", "{*}t", "{*}oMath", *_PICTURES):
        tag = element.tag.rpartition("}")[2]
        place = f"{place_name} {max(1, paragraphs)}"
        if tag == "p":
            paragraphs += 1
        elif tag == "t":
            _add_run(contents.runs, element, place)
        elif tag == "oMath":
            characters = "".join(text.text or "" for text in element.iter("in-formula"))
            contents.formulas.append(Shown(characters, place))
        elif element.find(".//{*}txbx") is None:  # A text box is its text.
            names = [picture_names[value] for value in element.values() if value in picture_names]
            contents.pictures.append(Shown(names[0] if names else "", place))
    return contents


def _add_run(runs: list[Shown], text: Element, place: str) -> None:
    """Word cuts its runs anywhere, so the halves of a word are put together again."""
    letters = text.text or ""
    is_mid_word = bool(runs) and runs[-1].text[-1:].isalnum() and letters[:1].isalnum()
    if is_mid_word and _FOLLOWS_PLAIN_TEXT(text):
        runs[-1] = Shown(runs[-1].text + letters, place)
    else:
        runs.append(Shown(letters, place))


def _remove_deleted(root: Element) -> None:
    for mark in root.findall(".//{*}trPr/{*}del"):
        next(mark.iterancestors("{*}tr"), mark).clear()
    # A fallback repeats, for older programs, what stands before it.
    etree.strip_elements(root, "{*}del", "{*}moveFrom", "{*}Fallback")


def _symbol_styles(archive: Source) -> set[str]:
    """The ids of the styles that set a symbol font, or are based on one that does."""
    if not archive.find("word/styles.xml"):
        return set()
    waiting = []
    heirs: dict[str, list[str]] = {}
    for style in parse_xml(archive.read("word/styles.xml"), "styles.xml").iter("{*}style"):
        style_id = style.xpath("string(@*[local-name()='styleId'])")
        if any(_is_symbol_font(fonts) for fonts in style.iter("{*}rFonts")):
            waiting.append(style_id)
        for base in style.iter("{*}basedOn"):
            heirs.setdefault("".join(base.values()), []).append(style_id)
    ids = set()
    while waiting:
        style_id = waiting.pop()
        ids.add(style_id)
        waiting += heirs.pop(style_id, [])
    return ids


def _is_symbol_font(fonts: Element) -> bool:
    return any(_SYMBOL_FONT.fullmatch(name) for name in fonts.values())


def _empty_symbols(root: Element, symbol_styles: set[str]) -> None:
    """The letters of a symbol font show as other signs, so they cannot be looked for."""
    looks = [fonts for fonts in root.iterfind(".//{*}r/{*}rPr/{*}rFonts") if _is_symbol_font(fonts)]
    looks += [style for style in root.iter("{*}rStyle", "{*}pStyle") if symbol_styles.intersection(style.values())]
    for look in looks:
        for text in look.xpath("../..//*[local-name()='t']"):
            text.text = ""


def _picture_names(archive: Source, part: str) -> dict[str, str]:
    """What the pictures of a part are called once they are embedded in a manuscript, by relationship id."""
    folder, name = posixpath.split(part)
    path = f"{folder}/_rels/{name}.rels"
    if not archive.find(path):
        return {}
    names = {}
    for relationship in parse_xml(archive.read(path), path).iter("{*}Relationship"):
        target = archive.find(posixpath.join(folder, relationship.get("Target", "")))
        if target and relationship.get("Type", "").endswith("/image"):
            digest = hashlib.sha256(archive.read(target)).hexdigest()
            names[relationship.get("Id", "")] = f"embedded-{digest[:12]}"
    return names
