"""CommonMark with tables, footnotes and front matter. A block's origin is the line it ends on."""

import re
from collections import Counter
from collections.abc import Callable
from html import escape
from itertools import chain, pairwise
from urllib.parse import quote

import yaml
from lxml import etree
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from enrich_site.tables import decode
from retrieval.readers.blocks import read_blocks
from retrieval.readers.conventions import apply_conventions
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import parse_html, remove
from retrieval.readers.pictures import Pictures
from retrieval.readers.structure import Manuscript

_ABOUT = {"title": "title", "author": "authors", "subject": "subject", "lang": "language", "language": "language"}
_ABOUT |= {"license": "licence", "licence": "licence", "rights": "licence"}
# What Pandoc, Quarto, Hugo, GitHub and Obsidian add to Markdown.
_TOML = re.compile(r"\A\+\+\+\n(.*?)\n\+\+\+(?=\n)", re.DOTALL)
_DIVISION = re.compile(r"(?m)^:{3,} *+(?:\{.*\}|[\w-]+)?[ :]*$")
_ATTRIBUTES = re.compile(r"(?<=[)\]])\{(?:[#.]|[\w-]+=)[^{}]*\}")
_HEADING_ATTRIBUTES = re.compile(r"\s\{(?:-|(?:[#.]|[\w-]+=)[^{}]*)\}$")
_ALERT = re.compile(r"^\[!(\w+)\]")
_EMBEDDED = re.compile(r"(?i)!\[\[([^\[\]|]+\.(?:png|jpe?g|gif|webp|svg))(?:\|[^\[\]]*)?\]\]")
_PLAIN = re.compile(r"[^\n\\`*_\[<&~$]*")


def read_markdown(data: bytes, name: str, read_file: Callable[[str], bytes], encoding: str = "") -> Manuscript:
    html, about = _to_html(decode(data, name, encoding))
    root = parse_html(html, name)
    apply_conventions(root)
    for image in root.xpath("//img[@title][not(ancestor::figure)]"):
        figure = etree.Element("figure")
        image.addprevious(figure)
        remove(image)
        figure.append(image)
        etree.SubElement(figure, "figcaption").text = image.get("title")
    pictures, lost = Pictures(read_file), Counter[str]()
    pictures.name_images(root)
    book = manuscript(read_blocks(root, lost), name, "markdown", pictures.read, lost, **about)
    book.original = data
    return book


def _to_html(text: str) -> tuple[str, dict[str, str]]:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin).use(front_matter_plugin).use(deflist_plugin)
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_blank_lines=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
    )
    for kind, signs in ("math_inline", "$"), ("math_inline_double", "$$"), ("math_block", "$$"):
        parser.add_render_rule(kind, lambda _, tokens, at, *rest, s=signs: s + escape(tokens[at].content) + s)
    parser.core.ruler.at("inline", _render_words)
    text = re.sub(r"\r\n?", "\n", text)
    text = _TOML.sub(lambda toml: "---\n" + re.sub(r"(?m)^(\w+) *= *", r"\1: ", toml[1]) + "\n---", text)
    notes: dict[str, object] = {}
    tokens = parser.parse(text, notes)
    return parser.renderer.render(_with_origins(tokens), parser.options, notes), _front_matter(tokens)


def _render_words(state: StateCore) -> None:
    """Each paragraph becomes HTML at once: its tokens would take many times the memory."""
    for opener, token in pairwise(state.tokens):
        if token.type != "inline":
            continue
        text = (_HEADING_ATTRIBUTES if opener.type == "heading_open" else _DIVISION).sub("", token.content).strip()
        if _PLAIN.fullmatch(text):
            html = escape(text, False)
        else:
            text = _ALERT.sub(lambda alert: f"{alert[1].capitalize()}:", text)
            text = _EMBEDDED.sub(lambda picture: f"![]({quote(picture[1])})", text)
            words = state.md.inline.parse(_ATTRIBUTES.sub("", text) if "![" in text else text, state.md, state.env, [])
            for word in chain(words, *(image.children or () for image in words)):
                word.type = word.type.removesuffix("_special")  # An escaped character.
            html = state.md.renderer.render(words, state.md.options, state.env)
        token.content, token.children = "", [Token("html_inline", "", 0, content=html)]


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
    listed = values.items() if isinstance(values, dict) else ()
    return {_ABOUT[key.lower()]: _names(value) for key, value in listed if key.lower() in _ABOUT}


def _names(value: object) -> str:
    """A text, or a list of texts or of people with a `name`."""
    names = (
        each.get("name") if isinstance(each, dict) else each for each in (value if isinstance(value, list) else [value])
    )
    return ", ".join(name for name in names if isinstance(name, str))
