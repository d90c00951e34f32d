"""CommonMark with tables, footnotes and front matter. A block's origin is the line it ends on."""

import re
from collections import Counter
from html import escape
from itertools import pairwise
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
from retrieval.readers.markup import Element, parse_html, remove
from retrieval.readers.pictures import PictureFiles
from retrieval.readers.structure import BookFile, Manuscript

# {key in the front matter: field of a manuscript}
_ABOUT = {
    "title": "title",
    "author": "authors",
    "subject": "subject",
    "lang": "language",
    "language": "language",
    "license": "licence",
    "licence": "licence",
    "rights": "licence",
}
# What Pandoc, Quarto, Hugo, GitHub and Obsidian add to Markdown.
_TOML = re.compile(r"\A\+\+\+\n(.*?)\n\+\+\+(?=\n)", re.DOTALL)
_DIVISION = re.compile(r"(?m)^:{3,} *+(?:\{.*\}|[\w-]+)?[ :]*$")
_ATTRIBUTES = re.compile(r"(?<=[)\]])\{(?:[#.]|[\w-]+=)[^{}]*\}")
_HEADING_ATTRIBUTES = re.compile(r"\s\{(?:-|(?:[#.]|[\w-]+=)[^{}]*)\}$")
_ALERT = re.compile(r"^\[!(\w+)\]")
_EMBEDDED = re.compile(r"(?i)!\[\[([^\[\]|]+\.(?:png|jpe?g|gif|webp|svg))(?:\|[^\[\]]*)?\]\]")
_PLAIN = re.compile(r"[^\n\\`*_\[<&~$]*")


def read(file: BookFile) -> Manuscript:
    html, about = _to_html(decode(file.data, file.name, file.encoding))
    root = parse_html(html, file.name)
    apply_conventions(root)
    _caption_titled_pictures(root)
    pictures = PictureFiles(file.read_beside)
    pictures.name_images(root)
    lost: Counter[str] = Counter()
    blocks = read_blocks(root, lost)
    return manuscript(blocks, file.name, "markdown", pictures.read, lost, original=file.data, **about)


def _caption_titled_pictures(root: Element) -> None:
    """In `![alt](file "title")`, the title is the caption."""
    for image in root.xpath("//img[@title][not(ancestor::figure)]"):
        figure = etree.Element("figure")
        image.addprevious(figure)
        remove(image)
        figure.append(image)
        etree.SubElement(figure, "figcaption").text = image.get("title")


def _to_html(text: str) -> tuple[str, dict[str, str]]:
    """The HTML, and what the front matter says about the book."""
    text = re.sub(r"\r\n?", "\n", text)
    text = _TOML.sub(_toml_as_yaml, text)
    parser = _parser()
    footnotes: dict[str, object] = {}
    tokens = parser.parse(text, footnotes)
    html = parser.renderer.render(_with_origins(tokens), parser.options, footnotes)
    return html, _front_matter(tokens)


def _toml_as_yaml(front_matter: re.Match[str]) -> str:
    lines = re.sub(r"(?m)^(\w+) *= *", r"\1: ", front_matter[1])
    return f"---\n{lines}\n---"


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100})
    parser.enable(["table", "strikethrough"])
    parser.use(footnote_plugin)
    parser.use(front_matter_plugin)
    parser.use(deflist_plugin)
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_blank_lines=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
    )
    for token_type in ["math_inline", "math_inline_double", "math_block"]:
        parser.add_render_rule(token_type, _render_formula)
    parser.core.ruler.at("inline", _render_paragraphs)
    return parser


def _render_formula(renderer: object, tokens: list[Token], index: int, options: object, env: object) -> str:
    """A formula stays as it was typed."""
    formula = tokens[index]
    signs = "$" if formula.type == "math_inline" else "$$"
    return signs + escape(formula.content) + signs


def _render_paragraphs(state: StateCore) -> None:
    """Each paragraph becomes HTML at once: its tokens would take many times the memory."""
    for opener, token in pairwise(state.tokens):
        if token.type != "inline":
            continue
        extensions = _HEADING_ATTRIBUTES if opener.type == "heading_open" else _DIVISION
        text = extensions.sub("", token.content).strip()
        token.content = ""
        token.children = [Token("html_inline", "", 0, content=_inline_html(text, state))]


def _inline_html(text: str, state: StateCore) -> str:
    if _PLAIN.fullmatch(text):
        return escape(text, False)
    text = _ALERT.sub(lambda alert: f"{alert[1].capitalize()}:", text)
    text = _EMBEDDED.sub(lambda picture: f"![]({quote(picture[1])})", text)
    if "![" in text:
        text = _ATTRIBUTES.sub("", text)
    tokens = state.md.inline.parse(text, state.md, state.env, [])
    for token in tokens:
        for piece in [token, *(token.children or [])]:  # A picture's children are its alt text.
            piece.type = piece.type.removesuffix("_special")  # An escaped character.
    html: str = state.md.renderer.render(tokens, state.md.options, state.env)
    return html


def _with_origins(tokens: list[Token]) -> list[Token]:
    """Wrap each top-level block. Neighbouring raw HTML stays together: it may be one element."""
    wrapped: list[Token] = []
    wrapper = None
    after_html = False
    for index, token in enumerate(tokens):
        opens_block = token.level == 0 and token.nesting >= 0
        if opens_block:
            is_html = token.type == "html_block"
            if not (is_html and after_html):
                if wrapper:
                    wrapped.append(Token("div_close", "div", -1))
                wrapper = Token("div_open", "div", 1)
                wrapped.append(wrapper)
            if wrapper and token.map:
                wrapper.attrSet("data-origin", token.map[1])
            after_html = is_html
        if token.type == "footnote_block_open":
            return wrapped + tokens[index:]
        wrapped.append(token)
    return wrapped


def _front_matter(tokens: list[Token]) -> dict[str, str]:
    if not tokens or tokens[0].type != "front_matter":
        return {}
    try:
        values = yaml.load(tokens[0].content[:20_000], yaml.BaseLoader)  # Builds only texts, lists and dicts.
    except (yaml.YAMLError, RecursionError):
        return {}
    if not isinstance(values, dict):
        return {}
    return {_ABOUT[key.lower()]: _as_text(value) for key, value in values.items() if key.lower() in _ABOUT}


def _as_text(value: object) -> str:
    """The value may be a text, or a list of texts or of people with a `name`."""
    items = value if isinstance(value, list) else [value]
    names = []
    for item in items:
        name = item.get("name") if isinstance(item, dict) else item
        if isinstance(name, str):
            names.append(name)
    return ", ".join(names)
