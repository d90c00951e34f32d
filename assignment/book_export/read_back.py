"""What a newly written book holds, read with none of the code that wrote it. Importing this module imports lxml."""

import posixpath
import zipfile
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

from lxml import etree
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from retrieval.formulas import UnreadableFormulaError, tex_to_mathml
from retrieval.readers.audit.contents import Contents
from retrieval.readers.audit.trees import count_tree
from retrieval.readers.audit.word import count_part
from retrieval.readers.markup import Element, remove

_WORD_PARTS = ("word/document.xml", "word/footnotes.xml")


def read_html(path: Path) -> Contents:
    return _count_html(path.read_bytes(), path.parent)


def read_markdown(path: Path) -> Contents:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False)
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    for token_type in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(token_type, _render_formula)
    return _count_html(parser.render(path.read_text(encoding="utf-8")).encode(), path.parent)


def read_epub(path: Path) -> Contents:
    """The pages that the spine lists."""
    contents = Contents()
    with zipfile.ZipFile(path) as archive:
        names = set(archive.namelist())
        package = _parse(archive.read("EPUB/package.opf"))
        files = {item.get("id"): item.get("href") for item in package.iter("{*}item")}
        for page in package.iter("{*}itemref"):
            root = _parse(archive.read(f"EPUB/{files[page.get('idref')]}"))
            contents.extend(_count_page(root, lambda link: f"EPUB/{link}" in names))
    return contents


def read_word(path: Path) -> Contents:
    contents = Contents()
    with zipfile.ZipFile(path) as archive:
        names = set(archive.namelist())
        picture_names = {}
        for link in _parse(archive.read("word/_rels/document.xml.rels")):
            target = link.get("Target", "")
            if f"word/{target}" in names:
                picture_names[link.get("Id", "")] = posixpath.basename(target)
        for name in _WORD_PARTS:
            if name in names:
                contents.extend(count_part(_parse(archive.read(name)), "paragraph", picture_names))
    contents.pictures = [picture for picture in contents.pictures if picture.text]
    return contents


def _render_formula(renderer: object, tokens: list[Token], index: int, options: object, env: object) -> str:
    try:
        math = tex_to_mathml(tokens[index].content, display=True)
    except UnreadableFormulaError:
        return ""
    return etree.tostring(math, encoding="unicode", method="html")


def _count_html(html: bytes, folder: Path) -> Contents:
    root = etree.fromstring(html, etree.HTMLParser(encoding="utf-8", huge_tree=True))
    return _count_page(root, lambda link: (folder / link).is_file())


def _count_page(root: Element, has_file: Callable[[str], bool]) -> Contents:
    for image in list(root.iter("{*}img")):
        if not has_file(unquote(image.get("src", ""))):
            remove(image)
    return count_tree(root)


def _parse(xml: bytes) -> Element:
    """Without the limits for strangers' files, which a long book may pass."""
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))
