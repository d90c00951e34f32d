"""CommonMark with tables, footnotes and front matter. A block's origin is the line it ends on."""

from collections import Counter
from collections.abc import Callable

import yaml
from lxml import etree
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from enrich_site.tables import decode
from retrieval.books.structure import Manuscript
from retrieval.readers.blocks import read_blocks
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import parse_html, remove
from retrieval.readers.pictures import Pictures

_ABOUT = {"title": "title", "author": "authors", "subject": "subject", "lang": "language", "language": "language"}
_ABOUT |= {"license": "licence", "licence": "licence", "rights": "licence"}


def read_markdown(data: bytes, name: str, read_file: Callable[[str], bytes]) -> Manuscript:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin).use(front_matter_plugin).use(attrs_plugin, after=("image",))
    notes: dict[str, object] = {}
    tokens = parser.parse(decode(data, name), notes)
    root = parse_html(parser.renderer.render(_with_origins(tokens), parser.options, notes), name)
    for element in root.xpath("//a[@class='footnote-backref']"):
        remove(element)
    for element in root.xpath("//sup[@class='footnote-ref'] | //section[@class='footnotes']"):
        element.set("data-note" if element.tag == "sup" else "data-aside", "")
    for image in root.xpath("//img[@title][not(ancestor::figure)]"):
        figure = etree.Element("figure")
        image.addprevious(figure)
        remove(image)
        figure.append(image)
        etree.SubElement(figure, "figcaption").text = image.get("title")
    pictures, lost = Pictures(read_file), Counter[str]()
    pictures.name_images(root)
    book = manuscript(read_blocks(root, lost), name, "markdown", pictures.read, lost, **_front_matter(tokens))
    book.original = data
    return book


def _with_origins(tokens: list[Token]) -> list[Token]:
    """Wrap each top-level block. Neighbouring raw HTML stays together: it may be one element."""
    wrapped: list[Token] = []
    opener, after_html = None, False
    for token in tokens:
        is_html = token.type == "html_block"
        if token.level == 0 and token.nesting >= 0:
            if not (is_html and after_html):
                wrapped += [Token("div_close", "div", -1)] if opener else []
                wrapped.append(opener := Token("div_open", "div", 1))
            if opener and token.map:
                opener.attrSet("data-origin", token.map[1])
            after_html = is_html
        wrapped.append(token)
        if token.type == "footnote_block_open":
            return wrapped + tokens[tokens.index(token) + 1 :]
    return wrapped


def _front_matter(tokens: list[Token]) -> dict[str, str]:
    if not tokens or tokens[0].type != "front_matter":
        return {}
    try:
        values = yaml.load(tokens[0].content[:20_000], yaml.BaseLoader)  # Builds only texts, lists and dicts.
    except (yaml.YAMLError, RecursionError):
        return {}
    return {
        _ABOUT[key.lower()]: value if isinstance(value, str) else ", ".join(v for v in value if isinstance(v, str))
        for key, value in (values.items() if isinstance(values, dict) else ())
        if key.lower() in _ABOUT and isinstance(value, str | list)
    }
