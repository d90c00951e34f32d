"""From a page's tokens to its HTML: paragraphs, pictures, formulas and footnotes."""

import re
from html import escape
from itertools import pairwise
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markdown_it.utils import OptionsDict
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from retrieval.readers.dialects import tex
from retrieval.readers.dialects.attributes import ATTRIBUTES, parse_attributes
from retrieval.readers.dialects.block_rules import add_block_rules, expand
from retrieval.readers.dialects.inline_rules import add_inline_rules
from retrieval.readers.dialects.labels import label_of_previous
from retrieval.readers.dialects.page import MarkdownPage
from retrieval.readers.structure import BookFile

_HEADING_ATTRIBUTES = re.compile(rf"(?<![\])`]){ATTRIBUTES}$|(?<=\s){ATTRIBUTES}$")
# GitHub's alerts, and Obsidian's pictures.
_ALERT = re.compile(r"^\[!(\w+)\]")
_EMBEDDED = re.compile(r"(?i)!\[\[([^\[\]|]+\.(?:png|jpe?g|gif|webp|svg))(?:\|[^\[\]]*)?\]\]")
_TEXT_REFERENCE = re.compile(r"\(ref:[\w/-]+\)")
# d2l takes what is in (**…**) for its slides too, and what is in (~~…~~) for them alone.
_FOR_SLIDES = re.compile(r"(?s)[(\[](\*\*|~~)(.{1,1000}?)\1[)\]]")
_PLAIN = re.compile(r"[^\n\\`*_\[<&~$@{^]*")


def new_page(file: BookFile) -> MarkdownPage:
    parser = MarkdownIt("commonmark", {"maxNesting": 100})
    parser.enable(["table", "strikethrough"])
    parser.use(footnote_plugin)
    parser.use(deflist_plugin)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    parser.disable("math_block")
    add_block_rules(parser)
    add_inline_rules(parser)
    parser.core.ruler.at("inline", _render_paragraphs)
    parser.core.ruler.enableOnly(["inline", "footnote_tail"])  # The page has parsed its blocks already.
    parser.add_render_rule("math_inline", _render_formula)
    parser.add_render_rule("math_inline_double", _render_formula)
    parser.add_render_rule("image", _render_picture)
    for part in ("ref", "block_open", "block_close", "open", "close", "anchor"):
        parser.add_render_rule(f"footnote_{part}", _render_footnote)
    return MarkdownPage(file, parser, expand)


def render(page: MarkdownPage, tokens: list[Token]) -> str:
    state = StateCore("", page.parser, page.environment, tokens)
    page.parser.core.process(state)
    html: str = page.parser.renderer.render(state.tokens, page.parser.options, page.environment)
    return html


def _render_paragraphs(state: StateCore) -> None:
    """Each paragraph becomes HTML at once: its tokens would take many times the memory."""
    page: MarkdownPage = state.env["page"]
    for opener, token in pairwise(state.tokens):
        if token.type != "inline":
            continue
        page.place = token.meta["place"]
        text = token.content.strip()
        attributes = _HEADING_ATTRIBUTES.search(text) if opener.type == "heading_open" else None
        if attributes:
            text = text[: attributes.start()].rstrip()
        html = _paragraph_html(page, text)
        if attributes:
            html += label_of_previous(parse_attributes(attributes[0]).label)
        token.content = ""
        token.children = [Token("html_inline", "", 0, content=html)]
    _report_unused_footnotes(page, state.tokens)


def _paragraph_html(page: MarkdownPage, text: str) -> str:
    def referenced_text(name: re.Match[str]) -> str:
        return page.variable(name[0]) if name[0] in page.project.variables else name[0]

    def book_text(marked: re.Match[str]) -> str:
        if marked[1] == "**":
            return marked[2]
        page.omit("text for slides only", marked[2])
        return ""

    if page.project.variables:
        text = _TEXT_REFERENCE.sub(referenced_text, text)
    if _PLAIN.fullmatch(text):
        return escape(text, False)
    if page.tool == "d2l":
        text = _FOR_SLIDES.sub(book_text, text)
    text = _ALERT.sub(lambda alert: f"{alert[1].capitalize()}:", text)
    text = _EMBEDDED.sub(lambda picture: f"![]({quote(picture[1])})", text)
    return page.inline_html(text)


def _report_unused_footnotes(page: MarkdownPage, tokens: list[Token]) -> None:
    footnotes: Any = page.environment.get("footnotes", {})
    for token in tokens:
        if token.type == "footnote_reference_open" and footnotes["refs"][f":{token.meta['label']}"] < 0:
            page.lost.add("footnote that nothing refers to", f"[^{token.meta['label']}]")


def _render_formula(renderer: RendererHTML, tokens: list[Token], index: int, options: OptionsDict, env: Any) -> str:
    return tex.formula(env["page"], tokens[index].content, display=tokens[index].type != "math_inline")


def _render_picture(renderer: RendererHTML, tokens: list[Token], index: int, options: OptionsDict, env: Any) -> str:
    """Its words go along with their markup, since they may turn out to be its caption."""
    picture = tokens[index]
    words = picture.children or []
    picture.attrSet("alt", picture.meta.get("alt") or renderer.renderInlineAsText(words, options, env))
    picture.attrSet("data-caption", renderer.renderInline(words, options, env))
    return renderer.renderToken(tokens, index, options, env)


def _render_footnote(renderer: RendererHTML, tokens: list[Token], index: int, options: OptionsDict, env: Any) -> str:
    """Marks and notes as `blocks` takes them, without the list around them and the links back."""
    token = tokens[index]
    if token.type == "footnote_close":
        return "</aside>"
    if token.type not in ("footnote_ref", "footnote_open"):
        return ""
    number = token.meta["id"] + 1
    if token.type == "footnote_ref":
        return f'<sup><a role="doc-noteref" href="#note-{number}">{number}</a></sup>'
    return f'<aside role="doc-footnote" id="note-{number}" data-number="{number}">'
