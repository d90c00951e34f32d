"""Cells of code that a tool would run. Nothing is run: the pictures are those that a cell names or has saved."""

import posixpath
import re
from contextlib import suppress
from html import escape
from urllib.parse import quote

from markdown_it.token import Token

from retrieval.readers.dialects.attributes import QUOTED, parse_attributes, unquoted
from retrieval.readers.dialects.cross_references import KINDS, kind_of
from retrieval.readers.dialects.includes import included_blocks, included_file
from retrieval.readers.dialects.labels import label_of_next
from retrieval.readers.dialects.page import MarkdownPage, listing, markup
from retrieval.readers.settings_text import Settings, as_text, is_off, mapping, parse_settings, sequence

_OPTION_LINES = re.compile(r"\A\n*(?:(?:#|//|%%|--) ?\|.*\n?)+")
_OPTION_MARK = re.compile(r"(?m)^(?:#|//|%%|--) ?\| ?")
_ARGUMENTS = rf"(?:{QUOTED}|[^()]|\((?:[^()]|\([^()]*+\))*+\)){{0,2000}}+"
_PICTURE_CALL = re.compile(rf"(?m)^[^#\n]{{0,200}}?\b(?:include_graphics|Image)\(({_ARGUMENTS})\)")
_PATH_CALL = re.compile(r"\b(here|file\.path|paste0)\(([^()]*)\)")
_PICTURE_FILE = re.compile(r"(?i)\.(?:png|jpe?g|gif|svg|webp|pdf|tiff?|bmp|avif)$")
_DRAWS = re.compile(r"\b(?:include_graphics|ggplot|plot|hist|plt\.show)\(")
_DEFAULTS = re.compile(r"opts_chunk\$set\(([^()]*)")
_TAB_CHOICE = re.compile(r"(?m)^(?:%%tab|#@tab|%load_ext d2lbook|tab\.interact_select).*\n?")
_PROSE_ENGINES = {"block", "block2", "asis", "proof", *KINDS.values()} - {"figure", "table"}
_DIAGRAM_ENGINES = ("mermaid", "dot", "tikz", "graphviz")


def chunk(page: MarkdownPage, head: str, code: str) -> list[Token]:
    """An R Markdown or Quarto chunk, whose head is such as `{r leaf, echo=FALSE}`."""
    attributes = parse_attributes(head)
    engine, *names = attributes.words or [""]
    options: Settings = {"label": unquoted(names[0]) if names else ""}
    options |= attributes.values
    options, code = with_option_lines(options, code)
    if engine in _PROSE_ENGINES:
        kind = "" if engine in ("block", "block2", "asis") else engine
        label = label_of_next(as_text(options.get("label")))
        opening = markup(f'{label}<div data-division="{engine}" data-kind="{kind}"><header>')
        title = page.inline(as_text(options.get("name")))
        return [opening, title, markup("</header>"), *page.blocks(code), markup("</div>")]
    if "child" in options:
        tokens = []
        for link in _texts(options["child"]):
            tokens += included_blocks(page, *included_file(page, link))
        return tokens
    if engine in _DIAGRAM_ENGINES:
        return drawn_figure(page, as_text(options.get("label")), as_text(options.get("fig-cap")), code)
    if engine in ("css", "js"):
        options["echo"] = "false"
    return cell(page, options, code)


def with_option_lines(options: Settings, code: str) -> tuple[Settings, str]:
    """The options, with those of the code's opening `#|` lines, and the code without these lines."""
    lines = _OPTION_LINES.match(code)
    if lines:
        text = _OPTION_MARK.sub("", lines[0])
        stated: Settings = {}
        with suppress(ValueError):
            stated = parse_settings(text)
        options = options | (stated or parse_attributes(text).values)  # knitr takes R's syntax here too.
        code = code[lines.end() :]
    return {key.replace(".", "-"): value for key, value in options.items()}, code


def cell(page: MarkdownPage, options: Settings, code: str, saved_pictures: list[str] | None = None) -> list[Token]:
    """The code, if the book shows it, and the cell's figure. `saved_pictures` are a notebook's outputs."""
    options = page.project.cell_options | page.cell_options | options
    for defaults in _DEFAULTS.findall(code):
        if "echo" in parse_attributes(defaults).values:
            page.project.cell_options["echo"] = parse_attributes(defaults).values["echo"]
    is_removed = has_tag(options, "remove-cell") or is_off(options.get("include"))
    shows_code = not (is_removed or has_tag(options, "remove-input") or is_off(options.get("echo")))
    shows_output = not (is_removed or has_tag(options, "remove-output") or is_off(options.get("eval")))
    named_pictures = _named_pictures(page, code) if shows_output else []
    pictures = (saved_pictures or named_pictures) if shows_output else []

    tokens = []
    if shows_code:
        # A picture's file name would give Gold away.
        tokens += listing(without_tab_choice(page, code), teaching=not named_pictures)
    elif code.strip():
        page.omit("cell of code that the book hides", code)
    label = as_text(options.get("label") or options.get("name"))
    caption = " ".join(_texts(options.get("fig-cap") or options.get("caption")))
    if pictures:
        is_numbered = bool(caption) or kind_of(label) == "figure" or page.tool == "myst"
        alt = as_text(options.get("fig-alt") or options.get("alt"))
        tokens += figure(page, label if is_numbered else "", pictures, [page.inline(caption)], alt)
    elif shows_output and (caption or kind_of(label) == "figure" or _DRAWS.search(code)):
        tokens += drawn_figure(page, label, caption)
    elif shows_output and (kind_of(label) == "table" or "kable(" in code):
        page.omit("table that code makes when the book is built")
        tokens.append(markup(f'{label_of_next(label)}<div data-division data-kind="table" data-aside><header>'))
        tokens += [page.inline(as_text(options.get("tbl-cap"))), markup("</header></div>")]
    return tokens


def figure(page: MarkdownPage, label: str, pictures: list[str], caption: list[Token], alt: str = "") -> list[Token]:
    aside = "" if pictures else " data-aside"
    images = "".join(f'<img src="{escape(picture)}" alt="{escape(alt)}">' for picture in pictures)
    opening = markup(f"{label_of_next(label)}<figure{aside}>{images}<figcaption>")
    return [opening, *caption, markup("</figcaption></figure>")]


def drawn_figure(page: MarkdownPage, label: str, caption: str, code: str = "") -> list[Token]:
    """Its code and its caption are kept, but not as teaching text."""
    page.omit("figure that code draws when the book is built")
    return listing(code, teaching=False) + figure(page, label, [], [page.inline(caption)])


def figure_options(metadata: Settings) -> Settings:
    """The caption, label and alt text that Jupyter Book keeps under `mystnb`."""
    stated = mapping(metadata.get("mystnb") or metadata.get("render"))
    return mapping(stated.get("image")) | mapping(stated.get("figure"))


def has_tag(options: Settings, tag: str) -> bool:
    return tag in as_text(options.get("tags")).replace("_", "-")


def without_tab_choice(page: MarkdownPage, code: str) -> str:
    """d2l marks the framework that a cell is for."""
    for line in _TAB_CHOICE.findall(code):
        page.omit("line that chooses a tab", line)
    return _TAB_CHOICE.sub("", code)


def _named_pictures(page: MarkdownPage, code: str) -> list[str]:
    def joined(call: re.Match[str]) -> str:
        parts = [unquoted(part) for part in re.findall(QUOTED, call[2])]
        if call[1] == "paste0":
            return f'"{"".join(parts)}"'
        start = page.project.root if call[1] == "here" and page.tool != "bookdown" else ""
        return f'"{posixpath.join(start, *parts)}"'

    pictures = []
    for arguments in _PICTURE_CALL.findall(code):
        for text in re.findall(QUOTED, _PATH_CALL.sub(joined, arguments)):
            if _PICTURE_FILE.search(unquoted(text)):
                pictures.append(quote(unquoted(text), safe="/:"))
    return pictures


def _texts(value: object) -> list[str]:
    """An option may be one text, a list in YAML, or a vector in R."""
    if isinstance(value, str) and value.startswith("c("):
        return [unquoted(text) for text in re.findall(QUOTED, value)]
    return [as_text(item) for item in sequence(value)]
