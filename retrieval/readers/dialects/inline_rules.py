"""What the dialects add within a line: roles, references, citations, attributes, variables and formulas."""

import posixpath
import re
from collections.abc import Callable
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from retrieval.readers.dialects import includes, tex
from retrieval.readers.dialects.attributes import ATTRIBUTES, parse_attributes
from retrieval.readers.dialects.cross_references import KINDS, NUMBER, kind_of, reference
from retrieval.readers.dialects.labels import label_of_previous
from retrieval.readers.dialects.page import MarkdownPage, unread
from retrieval.text.plain import word_set

# It returns HTML, or None if the match is ordinary text after all.
Handler = Callable[[MarkdownPage, re.Match[str]], str | None]

_KEY = r"\w++(?:[:./-]\w++)*+"
_LATIN_KEY = r"[A-Za-z0-9_]++(?:[:./-][A-Za-z0-9_]++)*+"
_CITED = re.compile(rf"(?<![\w.])-?@({_KEY})")
_TITLED = re.compile(r"([^<>]*)<([^<>]*)>", re.DOTALL)
_LOOKS_LIKE_TEX = re.compile(r"\\[A-Za-z]|[\^_=<>]|^\s*[A-Za-z]\s*$")
_SURELY_TEX = re.compile(r"\\[A-Za-z]{2}|\w\^|_\{")
_REFERENCE_ROLES = word_set("ref numref doc any prf:ref prf:numref")
_TAG_BY_ROLE = {"sub": "sub", "subscript": "sub", "sup": "sup", "superscript": "sup", "u": "u", "del": "s"}
_CODE_ROLES = word_set("code kbd file command samp func class mod meth attr obj")
_D2L_ROLES = "numref|eqref|ref|label|eqlabel|width|height|cite[tp]?|func|class|mod|meth"


def add_inline_rules(parser: MarkdownIt) -> None:
    parser.inline.ruler.after("text", "dialects", _rule)


def _rule(state: StateInline, silent: bool) -> bool:
    if silent:
        return False  # The parser only looks for the end of a link's text, and brackets pair up without us.
    for pattern, handler in _RULES.get(state.src[state.pos], []):
        match = pattern.match(state.src, state.pos, state.posMax)
        if not match:
            continue
        if handler is _attributes:
            _describe_picture(state, match[0])
        html = handler(state.env["page"], match)
        if html is not None:
            state.push("html_inline", "", 0).content = html
            state.pos = match.end()
            return True
    return False


def _describe_picture(state: StateInline, attributes: str) -> None:
    alt = parse_attributes(attributes).values.get("fig-alt")
    if alt and state.tokens and state.tokens[-1].type == "image":
        state.tokens[-1].meta["alt"] = alt


def _attributes(page: MarkdownPage, match: re.Match[str]) -> str:
    """Those of a link or of code name nothing that the text could refer to."""
    label = parse_attributes(match[0]).label
    return label_of_previous(label) if kind_of(label) or "![" in match.string else ""


def _span(page: MarkdownPage, match: re.Match[str]) -> str:
    html = page.inline_html(match[1])
    return f"<u>{html}</u>" if "underline" in match[2] else html


def _role(page: MarkdownPage, match: re.Match[str]) -> str:
    """MyST's {name}`content`, and d2l's :name:`content`."""
    name = match["name"]
    content = " ".join(match["content"].split())
    titled = _TITLED.fullmatch(content)
    title = titled[1].strip() if titled else ""
    target = titled[2] if titled else content
    if name in ("label", "eqlabel"):
        return label_of_previous(content)
    if name in ("width", "height"):
        return ""
    if name in ("eq", "eqref"):
        return reference(target if kind_of(target) else f"eq:{target}", f"({NUMBER})")
    if name in _REFERENCE_ROLES:
        wording = escape(title, False).replace("{number}", NUMBER)
        return reference(_page_name(target) if name == "doc" else target, wording)
    if name.startswith(("cite", "footcite")):
        works = _works(page, [key.strip() for key in re.sub(r"\{[^{}]*\}", "", content).split(",")])
        return _in_sentence(works) if name.endswith(("citet", ":t", ":ts")) else _in_brackets(works)
    if name == "math":
        return tex.formula(page, content, display=False)
    if name == "eval" or name.startswith("glue"):
        return _computed(page, match)
    if name in _TAG_BY_ROLE:
        return f"<{_TAG_BY_ROLE[name]}>{escape(content)}</{_TAG_BY_ROLE[name]}>"
    if name in _CODE_ROLES:
        return f"<code>{escape(content)}</code>"
    return escape(title or content)


def _page_name(link: str) -> str:
    return re.sub(r"\.(?:[qr]?md|ipynb)$", "", posixpath.basename(link))


def _link_to_label(page: MarkdownPage, match: re.Match[str]) -> str | None:
    """MyST words a link without text, such as [](#leaf), by what it points at."""
    text, link = match.groups()
    label = link.rpartition("#")[2] if "#" in link else _page_name(link)
    if text and not (page.tool == "myst" or kind_of(label) == "figure"):
        return None
    if not text and not (page.tool == "myst" or "#" in link):
        return None
    return reference(label, page.inline_html(text).replace("{number}", NUMBER))


def _bookdown_reference(page: MarkdownPage, match: re.Match[str]) -> str:
    is_equation = kind_of(match["label"]) == "equation" or "eqref" in match[0]
    return reference(match["label"], f"({NUMBER})" if is_equation else NUMBER)


def _is_label(key: str) -> bool:
    return bool(kind_of(key)) and key.lower() not in KINDS


def _at_sign(page: MarkdownPage, match: re.Match[str]) -> str | None:
    """A label, a work in the bibliography, or somebody's handle."""
    key = match[1]
    if key in page.project.works:
        return _in_sentence(_works(page, [key]))
    if _is_label(key):
        return reference(key)
    if (page.is_pandoc or page.tool == "myst") and re.search(r"[A-Za-z].*[\d_-]", key):
        return reference(key)
    return reference(key, f"@{key}") if page.tool == "myst" else None


def _bracketed_keys(page: MarkdownPage, match: re.Match[str]) -> str | None:
    """Pandoc's [see @ruiz2020, p. 3; @wu2021], and Quarto's [-@fig-leaf] and [Plate @fig-leaf]."""
    keys = _CITED.findall(match[1])
    is_cited = page.is_pandoc or page.tool == "myst" or match[1].startswith(("@", "-@"))
    if not keys or not is_cited:
        return None
    if any(_is_label(key) and key not in page.project.works for key in keys):
        return reference(keys[0], NUMBER) if match[1] == f"-@{keys[0]}" else page.inline_html(match[1])
    parts = []
    for part in match[1].split(";"):
        cited = _CITED.search(part)
        works = _works(page, [cited[1]]) if cited else []
        if cited and works:
            name = works[0][1] if cited[0].startswith("-") else " ".join(works[0])
            parts.append(page.inline_html(part[: cited.start()]) + escape(name) + page.inline_html(part[cited.end() :]))
    return f"({';'.join(parts).strip()})" if parts else unread()


def _works(page: MarkdownPage, keys: list[str]) -> list[tuple[str, str]]:
    for key in keys:
        if key not in page.project.works:
            page.lost.add("citation of a work that is in no .bib file", f"{page.place}: {key}", key)
    return [page.project.works[key] for key in keys if key in page.project.works]


def _in_sentence(works: list[tuple[str, str]]) -> str:
    return escape("; ".join(f"{authors} ({year})" if year else authors for authors, year in works)) or unread()


def _in_brackets(works: list[tuple[str, str]]) -> str:
    listed = "; ".join(" ".join(work).strip() for work in works)
    return f"({escape(listed)})" if listed else unread()


def _computed(page: MarkdownPage, match: re.Match[str]) -> str:
    page.omit("value that code works out when the book is built", match[0])
    return unread()


def _inline_r(page: MarkdownPage, match: re.Match[str]) -> str | None:
    return _computed(page, match) if page.is_pandoc else None


def _shortcode(page: MarkdownPage, match: re.Match[str]) -> str:
    name, _, argument = match[1].strip().partition(" ")
    if name in ("var", "meta") and argument.strip() in page.project.variables:
        return page.inline_html(page.variable(argument.strip()))
    page.omit(f"shortcode “{name}”", match[0])
    return unread() if name in ("var", "meta", "env", "kbd") else ""


def _variable(page: MarkdownPage, match: re.Match[str]) -> str | None:
    if match[1] in page.project.variables:
        return page.inline_html(page.variable(match[1]))
    return _computed(page, match) if page.tool == "myst" else None


def _include(page: MarkdownPage, match: re.Match[str]) -> str:
    _, text = includes.named_by(page, match)
    return escape(text)


def _bracketed_formula(page: MarkdownPage, match: re.Match[str]) -> str | None:
    """In plain Markdown, the same signs are only brackets that were escaped."""
    is_display = match["opener"].endswith("[")
    is_expected = page.tool in ("bookdown", "mdbook") and not is_display
    signs = _LOOKS_LIKE_TEX if page.tool or page.is_notebook else _SURELY_TEX
    if not (is_expected or signs.search(match["tex"].replace("\\_", ""))):
        return None
    if is_display and re.fullmatch(r"\s*[A-Za-z]\s*", match["tex"]):
        return None
    source = match["tex"]
    if match["opener"].startswith("\\\\"):
        source = re.sub(r"\\([\\_*])", r"\1", source)  # mdBook's TeX is escaped as Markdown.
    return tex.formula(page, source, is_display)


def _spaced_formula(page: MarkdownPage, match: re.Match[str]) -> str | None:
    """Jupyter takes `$ x $`, which Pandoc leaves as text so that prices are safe."""
    has_words = re.search(r"(?<![\\{A-Za-z])[A-Za-z]{2,}", match[1]) and not _LOOKS_LIKE_TEX.search(match[1])
    if has_words or not (page.tool == "myst" or page.is_notebook):
        return None
    return tex.formula(page, match[1], display=False)


def _raised_or_lowered(page: MarkdownPage, match: re.Match[str]) -> str | None:
    tag = "sup" if match[0].startswith("^") else "sub"
    return f"<{tag}>{page.inline_html(match[1])}</{tag}>" if page.is_pandoc else None


def _dollar_in_d2l(page: MarkdownPage, match: re.Match[str]) -> str | None:
    return "$" if page.tool == "d2l" else None


def _nothing(page: MarkdownPage, match: re.Match[str]) -> str:
    return ""


# {the sign that they begin with: patterns, and what makes HTML of each}
_PATTERNS: dict[str, list[tuple[str, Handler]]] = {
    "{": [
        (r"\{(?P<name>[A-Za-z][\w:+-]*)\}(?P<ticks>`++)(?P<content>[^`]{1,2000}+)(?P=ticks)", _role),
        (includes.INCLUDE.pattern, _include),
        (r"\{\{<([^<>{}]{1,500}+)>\}\}", _shortcode),
        (r"\{\{ *([\w.-]+) *\}\}", _variable),
        (rf"(?:(?<=[)`$])|(?<=\$ )|(?=\{{#(?:tbl|eq|lst)-)){ATTRIBUTES}", _attributes),
    ],
    ":": [(rf":(?P<name>{_D2L_ROLES}):`(?P<content>[^`]{{1,2000}}+)`", _role)],
    "@": [(rf"(?<![A-Za-z0-9_./@])@({_LATIN_KEY})", _at_sign)],
    "[": [
        (rf"\[((?:[^\[\]]|\[[^\[\]]{{0,500}}+\]){{0,2000}}+)\]({ATTRIBUTES})", _span),
        (r"\[([^\[\]!]{0,200}+)\]\(([^\s():]{1,200}+|#[^\s()]{1,200}+)\)", _link_to_label),
        (r"\[([^\[\]]{1,1000}+)\](?![(\[])", _bracketed_keys),
    ],
    "\\": [
        (r"\\{1,2}@ref\((?P<label>[^\s()]+)\)", _bookdown_reference),
        (r"\\(?:eq)?ref\{(?P<label>[^\s{}]+)\}", _bookdown_reference),
        (r"\\index\{(?:[^{}]|\{[^{}]*+\}){0,200}+\}", _nothing),
        (r"(?s)(?P<opener>(?P<escape>\\{1,2})\()(?P<tex>.{1,1000}?)(?P=escape)\)", _bracketed_formula),
        (r"(?s)(?P<opener>(?P<escape>\\{1,2})\[)(?P<tex>.{1,1000}?)(?P=escape)\]", _bracketed_formula),
        (r"\\\\\$", _dollar_in_d2l),
    ],
    "`": [(r"`(?:r|\{r\}|\{python\}|\{julia\})\s[^`]++`", _inline_r)],
    "$": [(r"(?<![\d$])(?<!\d )\$ ([^$]{1,1000}+)(?<= )\$(?![\d$]| \d)", _spaced_formula)],
    "^": [(r"\^([^\s^\[\]]{1,40}+)\^", _raised_or_lowered)],
    "~": [(r"(?<!~)~([^\s~]{1,40}+)~(?!~)", _raised_or_lowered)],
}
_RULES: dict[str, list[tuple[re.Pattern[str], Handler]]] = {}
for _sign, _patterns in _PATTERNS.items():
    _RULES[_sign] = [(re.compile(pattern), handler) for pattern, handler in _patterns]
