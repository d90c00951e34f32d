"""MyST's directives: a fence of backticks or colons that opens with `{name}`."""

import csv
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from html import escape

from markdown_it.token import Token

from retrieval.readers.dialects import cells, tex
from retrieval.readers.dialects.cross_references import KINDS
from retrieval.readers.dialects.includes import included_blocks, included_file
from retrieval.readers.dialects.labels import label_of_next, label_of_previous
from retrieval.readers.dialects.page import MarkdownPage, listing, markup
from retrieval.readers.settings_text import Settings, as_text, parse_settings
from retrieval.text.plain import word_set

HEAD = re.compile(r"\{([A-Za-z][\w:-]*)\}(.*)")
_YAML_OPTIONS = re.compile(r"\A\n*---\n(.*?\n)?---+ *(?:\n|\Z)", re.DOTALL)
# Only words run on over several lines. After another option, an indented line is the body.
_OPTION_LINES = re.compile(r"\A\n*+(?: *:(?:alt|caption):.*\n(?: +[^\s:].*\n)*| *:[\w-]+:(?: .*)?(?:\n|\Z))+")
_OPTION = re.compile(r"(?m)^ *:([\w-]+):(.*(?:\n +[^\s:].*)*)")
# What follows their name is their first words, and not a title.
_ADMONITIONS = word_set("note tip hint important warning caution attention danger error seealso")
_TITLED = word_set("admonition dropdown margin sidebar aside topic card grid-item-card tab-item tabbed rubric proof")
_CONTAINERS = word_set(
    "div container grid grid-item tab-set toggle epigraph pull-quote blockquote glossary panels only card-carousel"
)
_NAVIGATION = word_set("toctree toc tableofcontents contents index")
_UNREAD = word_set("raw eval-rst bibliography footbibliography iframe video youtube embed glue glue:any")


@dataclass
class Directive:
    name: str
    argument: str
    options: Settings
    body: str
    lines_before: int | None  # of its body in the file, if that is known

    @property
    def label(self) -> str:
        return as_text(self.options.get("label") or self.options.get("name"))


def is_known(name: str) -> bool:
    """Otherwise, `{name}` may as well open a Quarto cell in some language."""
    is_prose = name in _ADMONITIONS | _TITLED | _CONTAINERS or name in KINDS.values()
    return is_prose or name in _READERS or name in _NAVIGATION | _UNREAD or ":" in name or "-" in name


def read_directive(page: MarkdownPage, head: re.Match[str], fence: Token) -> list[Token]:
    options, body = _split_options(fence.content)
    lines_before = fence.meta.get("lines_before")
    if lines_before is not None:
        lines_before += 1 + fence.content.count("\n") - body.count("\n")
    directive = Directive(head[1].lower(), head[2].strip(), options, body, lines_before)
    if directive.name in _NAVIGATION:
        page.omit("list of contents or entry for the index", f"{directive.argument}\n{fence.content}")
        return []
    if directive.name in _UNREAD:
        page.omit(f"{directive.name} directive", body)
        return []
    return _READERS.get(directive.name, _prose)(page, directive)


def _split_options(content: str) -> tuple[Settings, str]:
    options: Settings = {}
    as_yaml = _YAML_OPTIONS.match(content)
    if as_yaml:
        with suppress(ValueError):
            options = parse_settings(as_yaml[1] or "")
        return options, content[as_yaml.end() :]
    lines = _OPTION_LINES.match(content)
    if not lines:
        return options, content
    for key, value in _OPTION.findall(lines[0]):
        options[key] = " ".join(value.split())
    return options, content[lines.end() :]


def _prose(page: MarkdownPage, directive: Directive) -> list[Token]:
    """An admonition or the like, whose text is kept. So is that of a directive that we do not know."""
    name = directive.name.removeprefix("prf:").removesuffix("-start").removesuffix("-end")
    kind = name if name in KINDS.values() and name != "note" else ""
    if name == "only" and "html" not in directive.argument:
        page.omit("text for print only", directive.body)
        return []
    is_titled = name in _ADMONITIONS | _TITLED or (kind and name != "solution") or directive.name.startswith("prf:")
    aside = ""
    if not (is_titled or kind or name in _CONTAINERS):
        page.omit(f"meaning of the directive “{directive.name}”", directive.argument)
        aside = "" if re.search(r"\w[.!?。](?:\s|$)", directive.body) else " data-aside"  # It holds no sentence.
    if kind and directive.name.endswith("-end"):
        return [markup("<div data-division data-gate='end'></div>")]
    gate = " data-gate='start'" if kind and directive.name.endswith("-start") else ""
    label = label_of_next(directive.label)
    opening = markup(f'{label}<div data-division="{escape(name)}" data-kind="{kind}"{aside}{gate}><header>')
    title = page.inline(directive.argument if is_titled else "")
    body = page.blocks(directive.body, directive.lines_before)
    return [opening, title, markup("</header>"), *body, markup("</div>")]


def _figure(page: MarkdownPage, directive: Directive) -> list[Token]:
    if not directive.argument:  # Its panels are in its body.
        opening = markup(f'{label_of_next(directive.label)}<div data-division data-kind="figure">')
        return [opening, *page.blocks(directive.body), markup("</div>")]
    pictures = [directive.argument]
    if directive.name == "glue:figure" or directive.argument.startswith("#"):
        page.omit("figure that shows the output of a cell elsewhere")
        pictures = []
    alt = as_text(directive.options.get("alt"))
    return cells.figure(page, directive.label, pictures, page.blocks(directive.body), alt)


def _figure_in_markdown(page: MarkdownPage, directive: Directive) -> list[Token]:
    return _figure(page, Directive(directive.name, "", {"label": directive.argument}, directive.body, None))


def _diagram(page: MarkdownPage, directive: Directive) -> list[Token]:
    options, code = cells.with_option_lines(directive.options, directive.body)
    caption = as_text(options.get("caption") or options.get("fig-cap"))
    return cells.drawn_figure(page, directive.label or as_text(options.get("label")), caption, code)


def _math(page: MarkdownPage, directive: Directive) -> list[Token]:
    html = tex.formula(page, f"{directive.argument}\n{directive.body}", display=True)
    return [markup(f"<p>{html}{label_of_previous(directive.label)}</p>")]


def _code(page: MarkdownPage, directive: Directive) -> list[Token]:
    caption = [markup("<p>"), page.inline(as_text(directive.options.get("caption"))), markup("</p>")]
    return [*caption, markup(label_of_next(directive.label)), *listing(directive.body)]


def _cell(page: MarkdownPage, directive: Directive) -> list[Token]:
    options, code = cells.with_option_lines(directive.options | cells.figure_options(directive.options), directive.body)
    if "load" in options:
        _, code = included_file(page, as_text(options["load"]))
    return cells.cell(page, options, code)


def _include(page: MarkdownPage, directive: Directive) -> list[Token]:
    path, text = included_file(page, directive.argument)
    directive.body = _chosen_part(text, directive.options)
    if directive.name == "literalinclude" or directive.options.keys() & {"literal", "code", "lang", "language"}:
        return _code(page, directive)
    return included_blocks(page, path, directive.body)


def _chosen_part(text: str, options: Settings) -> str:
    lines = text.split("\n")
    ranges = re.findall(r"(\d{1,9})(-?)(\d{0,9})", as_text(options.get("lines")))[:20]
    if ranges:
        chosen = []
        for first, dash, last in ranges:
            chosen += lines[max(0, int(first) - 1) : int(last or len(lines)) if dash else int(first)]
        lines = chosen
    start = _line_with(lines, options.get("start-at"), default=0)
    start = _line_with(lines, options.get("start-after"), default=start - 1) + 1
    lines = lines[start:]
    end = _line_with(lines, options.get("end-before"), default=len(lines))
    end = _line_with(lines, options.get("end-at"), default=end - 1) + 1
    return "\n".join(lines[:end])


def _line_with(lines: list[str], option: object, default: int) -> int:
    wanted = as_text(option).strip("\"'")
    return next((index for index, line in enumerate(lines) if wanted and wanted in line), default)


def _table(page: MarkdownPage, directive: Directive) -> list[Token]:
    label = label_of_next(directive.label)
    opening = markup(f'{label}<div data-division="{directive.name}" data-kind="table"><header>')
    body = _csv_rows(page, directive) if directive.name == "csv-table" else page.blocks(directive.body)
    return [opening, page.inline(directive.argument), markup("</header>"), *body, markup("</div>")]


def _csv_rows(page: MarkdownPage, directive: Directive) -> list[Token]:
    text = directive.body
    if "file" in directive.options:
        _, text = included_file(page, as_text(directive.options["file"]))
    lines = [as_text(directive.options.get("header")), *text.split("\n")]
    try:
        rows = [row for row in csv.reader(lines, skipinitialspace=True) if row]
    except csv.Error:
        page.omit("table that cannot be read", text)
        return []
    tokens = [markup("<table>")]
    for row in rows:
        tokens.append(markup("<tr>"))
        for value in row:
            tokens += [markup("<td>"), page.inline(value), markup("</td>")]
        tokens.append(markup("</tr>"))
    return [*tokens, markup("</table>")]


_READERS: dict[str, Callable[[MarkdownPage, Directive], list[Token]]] = {
    "figure": _figure,
    "image": _figure,
    "glue:figure": _figure,
    "figure-md": _figure_in_markdown,
    "mermaid": _diagram,
    "graphviz": _diagram,
    "tikz": _diagram,
    "math": _math,
    "code": _code,
    "code-block": _code,
    "sourcecode": _code,
    "code-cell": _cell,
    "include": _include,
    "literalinclude": _include,
    "table": _table,
    "list-table": _table,
    "csv-table": _table,
}
