"""The contents of Markdown and its dialects: whatever is left once the known syntax is blanked out.

Formulas are counted as the text of their TeX, which a stored formula keeps.
"""

import json
import re
from collections.abc import Iterator
from html import unescape

from enrich_site.tables import decode
from retrieval.readers.audit.contents import Contents, Shown, picture_name
from retrieval.readers.audit.trees import count_tree
from retrieval.readers.markup import parse_html
from retrieval.readers.structure import BookFile

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n.*?\n(?:\1|\.\.\.)[ \t]*(?=\n|\Z)", re.DOTALL)
_NEVER_SHOWN = re.compile(r"(?is)<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)")
_FORMULA_OR_DRAWING = re.compile(r"(?s)(?<!`)<(math|svg)\b(?:(?!<\1\b).)*?</\1>")
# Syntax that may be wrapped over several lines.
_WRAPPED = re.compile(
    r"""(?x)
      (?: !\[ (?:[^\[\]]|\[[^\[\]]{0,300}\]){0,2000}+ )? \]\( (?:[^()]|\([^()]{0,300}\)){0,2000}+ \)
    | \{ (?:[\#.]|[\w-]+=) [^{}]{0,2000}+ \}
    | <[A-Za-z][\w-]* \s+ [\w-]+= [^<>]{0,2000}+ >
    """
)
_DIRECTIVE_OPTIONS = re.compile(r"(?m)^( *[`:]{3,}\{.*\n+) *---\n((?:.*\n){0,40}?) *---$")
_FENCE = re.compile(r"[\s>]*(`{3,}|~{3,})([^`]*)")
# A list's item, an element, a division or a footnote.
_HOLDS_INDENTED_TEXT = re.compile(r"\s*(?:\d+[.)]\s|[-*+]\s|[<:]|\[\^)")
_CODE_SPAN = re.compile(r"`[^`]*`")
_PICTURE = re.compile(
    r"""(?x)
      !\[\[ (?P<obsidian>[^\[\]|]+\.(?:png|jpe?g|gif|webp|svg)) [^\[\]]* \]\]
    | !\[ (?:[^\[\]]|\[[^\[\]]*\])*+ \] (?: \( \s*<? (?P<address>[^\s()<>]*) (?:[^()]|\([^()]*\))*+ \) | \[[^\[\]]*\] )
    | <img\b (?: [^<>]*?\bsrc=["']? (?P<src>[^"'<>\s]*) )? [^<>]*>?
    | [`:]{3}\{(?:figure|image)\} \s* (?P<directive>\S+)
    | include_graphics\( \s*["'] (?P<knitr>[^"']+) [^()]* \)
    """
)
_CHUNK_HEAD = re.compile(r"\s*`{3,}\s*\{\w+[ ,].*")  # Its options may hold braces.
_SYNTAX_LINE = re.compile(
    r"""(?x) [\s>]*+ (?:
      :{3,}+ \s*+ (?: \{[.\#].* | [\w-]* [\s:]* )  # a division
    | :[\w-]+: (?:\s.*|`[^`]*`\s*)?                # a directive's option
    | (?:\#|//|%%)\| .*                            # a code chunk's option
    | \([\w:.-]+\)= \s*                            # a label
    | \[[^\^\]][^\]]*\]: \s*\S+ (?:\s+["'(].*)?    # where a link leads
    | \$*\s* \\(?:(?:re)?newcommand|providecommand|def|DeclareMathOperator)\b .*
    | (?:%\s|\+\+\+) .*                            # a comment, or the end of a cell
    )"""
)
_SYNTAX = re.compile(
    r"""(?x)
      ^[\s>]* (?: (?:\d{1,9}[.)]|[-*+])\s+ )+ (?:\[[xX]\])?         # a list's numbers
    | \]\( (?:[^()]|\([^()]*\))*+ \) | \]\[[^\[\]]*\]               # where a link leads
    | \[[\^!][^\[\]]*\]                                             # a footnote's name, or an alert's
    | </?[A-Za-z][\w:-]* (?:\s[^<>]*)? (?:/?>|$)                    # a tag
    | (?<![\w-])[\w-]++=(?:"[^"]*"|'[^']*')                           # an attribute, perhaps on a line of its own
    | \{\{[^{}]*\}\} | \{%[^{}]*%\}                                 # a shortcode or an include
    | \{ \s* (?:[\#.:]|[\w-]+=) [^{}]* \}                           # attributes
    | (?:\{[\w:-]+\}|:\w+:) `[^`]*`                                 # a role
    | [`:]{3}\{ (?:\w*include|code[\w-]*|figure-md|solution|grid|only|raw|glue:\w+|toggle) \} .*    # and its setting
    | [`:]{3}\{[^{}]*\} | ^\s*:{3,}\w+                              # a directive's name
    | ^Table:                                                       # the start of a caption
    | \\@ref\([^()]*\) | \(\\?\#[\w:-]+\) | \(ref:[\w-]+\) | \((?:PART|APPENDIX)\\?\*?\)    # bookdown's labels
    | (?<!\w)@[\w:./-]+ | \\(?:label|index|eqref|ref|[vh]space\*?)\{[^{}]*\}       # other labels
    | \$\$\s*\([\w:.-]+\)
    | [|*`$]
    """
)


def count_markdown(file: BookFile) -> Contents:
    return _count(decode(file.data, file.name, file.encoding), "line")


def count_notebook(file: BookFile) -> Contents:
    """The cells of a Jupyter notebook, without what its code printed."""
    contents = Contents()
    cells = json.loads(decode(file.data, file.name, file.encoding))["cells"]
    for number, cell in enumerate(cells if isinstance(cells, list) else [], 1):
        if not isinstance(cell, dict):
            continue
        source = cell.get("source") or ""
        text = "".join(str(line) for line in source) if isinstance(source, list) else str(source)
        if cell.get("cell_type") == "code":
            text = f"~~~~~~\n{text}"
        contents.extend(_count(text, f"cell {number}, line"))
    return contents


def _count(text: str, place_name: str) -> Contents:
    text = re.sub(r"\r\n?", "\n", text)
    text = _FRONT_MATTER.sub(_line_ends, text)
    text = _NEVER_SHOWN.sub(_line_ends, text)
    contents = _formulas_and_drawings(text, place_name)
    text = _FORMULA_OR_DRAWING.sub(_line_ends, text)
    text = _DIRECTIVE_OPTIONS.sub(_without_options, text)
    text = _WRAPPED.sub(_on_one_line, text)
    for number, line, is_listing in _lines(text):
        if not _SYNTAX_LINE.fullmatch(line) and not _CHUNK_HEAD.fullmatch(line):
            _count_line(line, f"{place_name} {number}", contents, is_listing)
    return contents


def _lines(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line that is neither blank nor a listing's fence, after its number, and whether it is in a listing."""
    listing_fence = ""
    directive_fences: list[str] = []
    indent_is_code = True
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        is_indented = line.startswith(("    ", "\t"))
        if not is_indented:
            indent_is_code = not _HOLDS_INDENTED_TEXT.match(line)
        fence = _FENCE.fullmatch(line)
        if listing_fence and fence and fence[1].startswith(listing_fence) and not fence[2].strip():
            listing_fence = ""
        elif listing_fence or not fence:
            is_indented_code = is_indented and indent_is_code and not directive_fences
            yield number, line, bool(listing_fence) or is_indented_code
        elif fence[2].lstrip().startswith("{"):
            directive_fences.append(fence[1])
            yield number, line, False
        elif directive_fences and fence[1].startswith(directive_fences[-1]) and not fence[2].strip():
            directive_fences.pop()
        else:
            listing_fence = fence[1]


def _formulas_and_drawings(text: str, place_name: str) -> Contents:
    """Those that are written as MathML or SVG."""
    contents = Contents()
    line = 1
    counted_to = 0
    for found in _FORMULA_OR_DRAWING.finditer(text):
        line += text.count("\n", counted_to, found.start())
        counted_to = found.start()
        place = f"{place_name} {line}"
        if found[1] == "svg":
            contents.pictures.append(Shown("", place))
        else:
            formulas = count_tree(parse_html(found[0], place)).formulas
            contents.formulas += [Shown(formula.text, place) for formula in formulas]
    return contents


def _count_line(line: str, place: str, contents: Contents, is_listing: bool) -> None:
    if not is_listing:
        for picture in _PICTURE.finditer(_CODE_SPAN.sub("", line) if "![" in line or "<img" in line else line):
            address = picture[picture.lastgroup] if picture.lastgroup else ""
            contents.pictures.append(Shown(picture_name(address), place))
    without_pictures = _PICTURE.sub("\n", line)
    for run in _SYNTAX.sub("\n", without_pictures).split("\n"):
        if run.strip():
            contents.runs.append(Shown(unescape(run), place))


def _without_options(directive: re.Match[str]) -> str:
    return directive[1] + "\n" * (directive[2].count("\n") + 1)


def _on_one_line(found: re.Match[str]) -> str:
    """The line ends move behind it, so that later lines keep their numbers."""
    return found[0].replace("\n", " ") + "\n" * found[0].count("\n")


def _line_ends(found: re.Match[str]) -> str:
    return " " + "\n" * found[0].count("\n")
