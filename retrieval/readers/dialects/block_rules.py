"""The blocks that the dialects add: finding them in the lines, and turning them into ordinary tokens."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin

from retrieval.readers.dialects import cells, directives, includes, tex
from retrieval.readers.dialects.attributes import parse_attributes
from retrieval.readers.dialects.labels import label_of_next, label_of_previous
from retrieval.readers.dialects.page import MarkdownPage, listing, markup

LONGEST_FORMULA = 200  # lines
_DIVISION = re.compile(r":{3,}+(?! *\{[A-Za-z][\w:-]*\}) *+(.*)")
_ENVIRONMENT = r"\\begin\{((?:equation|align|alignat|gather|multline|flalign|eqnarray)\*?)\}"
_FORMULA_OPENER = re.compile(rf"\$\$|\\\[$|\\\\\[|{_ENVIRONMENT}")
_FORMULA_LABEL = re.compile(r"\s*(?:\{ *#([^\s{}]+)[^{}]*\}|\(([\w:.-]+)\))?\s*")
_TARGET = re.compile(r"\(([^\s()]+)\)=")
_TEXT_REFERENCE = re.compile(r"(\(ref:[\w/-]+\)) +(\S.*)")
# Lines that only steer a build: of Jupytext, d2l, mdBook, Quarto and LaTeX.
_BUILD_LINE = re.compile(
    r"\+\+\+(?: *\{.*\})?|:(?:begin_tab|end_tab|bibliography):(?:`.*`)?|\{\{ *#title .*\}\}|\{\{< *pagebreak *>\}\}"
    r"|\\(?:newpage|clearpage|cleardoublepage|pagebreak|(?:front|main|back)matter|appendix|printindex|tableofcontents"
    r"|(?:big|med|small)skip|vspace\*?\{[^{}]*\})"
)
_CHUNK_HEAD = re.compile(r"\{[A-Za-z]\w*(?:[ ,].*)?\}")
_CONTENTS_FENCES = ("toc", "eval_rst")
_VERBATIM = re.compile(r"(?i)<(?:script|style|pre|code|math|svg|!--)")
_TAG = re.compile(r"(</?[A-Za-z][^<>]*>)")
_MARKDOWN_SIGN = re.compile(r"[$@\\\[*`]")
_HIDDEN_RUST = re.compile(r"(?m)^ *#(?: .*)?\n")


def add_block_rules(parser: MarkdownIt) -> None:
    parser.use(colon_fence_plugin)
    interrupted = ["paragraph", "reference", "blockquote", "list", "footnote_def"]
    parser.block.ruler.before("colon_fence", "dialect_line", _line_rule, {"alt": interrupted})
    parser.block.ruler.before("colon_fence", "display_formula", _formula_rule, {"alt": interrupted})


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _line_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that is a block by itself."""
    line = _line(state, start)
    if not line.startswith(tuple(":({+\\%")) or state.is_code_block(start):
        return False
    is_division = _DIVISION.match(line)
    is_comment = line.startswith("%") and state.env["page"].tool == "myst"
    patterns = (_TARGET, _BUILD_LINE, includes.INCLUDE)
    is_command = any(pattern.fullmatch(line) for pattern in patterns) or tex.DEFINES.match(line)
    # In the middle of a paragraph, the same words would be the use of a text reference.
    defines_text = not silent and _TEXT_REFERENCE.fullmatch(line) and state.isEmpty(start + 1)
    if not (is_division or is_comment or is_command or defines_text):
        return False
    if not silent:
        token = state.push("division" if is_division else "dialect_line", "", 0)
        token.content = is_division[1].rstrip(" :") if is_division else line
        token.map = [start, start + 1]
        state.line = start + 1
    return True


def _formula_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A displayed formula, whose lines may look like lists or headings. It ends before any empty line."""
    opener = _FORMULA_OPENER.match(_line(state, start))
    if not opener or state.is_code_block(start) or (silent and _closes_formula(state, start)):
        return False
    closer = rf"\end{{{opener[1]}}}" if opener[1] else opener[0].replace("[", "]")
    lines = []
    for number in range(start, min(end, start + LONGEST_FORMULA)):
        if state.isEmpty(number) and not opener[1]:
            return False
        line = _line(state, number)[opener.end() if number == start else 0 :]
        content, closed, rest = line.partition(closer)
        lines.append(content)
        if not closed:
            continue
        label = _FORMULA_LABEL.fullmatch(rest)
        if label and not silent:
            token = state.push("display_formula", "", 0)
            token.content = "\n".join([opener[0], *lines, closer] if opener[1] else lines)
            token.info = label[1] or label[2] or ""
            token.map = [start, number + 1]
            state.line = number + 1
        return bool(label)
    return False


def _closes_formula(state: StateBlock, number: int) -> bool:
    """Whether the paragraph above this line has opened a formula."""
    signs = 0
    for above in range(number - 1, max(-1, number - LONGEST_FORMULA), -1):
        if state.isEmpty(above):
            break
        signs += _line(state, above).count("$$")
    return signs % 2 == 1


def expand(page: MarkdownPage, token: Token) -> list[Token]:
    """Ordinary tokens in place of one of a dialect."""
    if token.type in ("fence", "colon_fence"):
        return _fence(page, token)
    if token.type == "division":
        return _division(page, token)
    if token.type == "dialect_line":
        return _command(page, token.content)
    if token.type == "display_formula":
        return [markup(f"<p>{tex.formula(page, token.content, display=True)}{label_of_previous(token.info)}</p>")]
    if token.type == "html_block" and (page.is_pandoc or page.is_notebook) and not _VERBATIM.search(token.content):
        return _html_with_markdown(page, token.content)
    return [token]


def _html_with_markdown(page: MarkdownPage, html: str) -> list[Token]:
    """Pandoc and Jupyter read the formulas, pictures and references between tags too."""
    tokens = []
    for piece in _TAG.split(html):
        if piece.startswith("<") or not _MARKDOWN_SIGN.search(piece):
            tokens.append(markup(piece))
        else:
            space_before = piece[: len(piece) - len(piece.lstrip())]
            space_after = piece[len(piece.rstrip()) :]
            tokens += [markup(space_before), page.inline(piece), markup(space_after)]
    return tokens


def _fence(page: MarkdownPage, fence: Token) -> list[Token]:
    info = fence.info.strip()
    head = directives.HEAD.fullmatch(info)
    is_chunk = fence.type == "fence" and bool(_CHUNK_HEAD.fullmatch(info))
    if is_chunk and head and not page.is_pandoc:
        is_chunk = page.tool != "myst" and not head[2] and not directives.is_known(head[1])
    if is_chunk:
        return cells.chunk(page, info, includes.with_includes(page, fence.content))
    if head:
        return directives.read_directive(page, head, fence)
    if info == "{=html}":
        return [markup(fence.content)]
    if info == "math":
        return [markup(f"<p>{tex.formula(page, fence.content, display=True)}</p>")]
    if info == "mermaid":
        return cells.drawn_figure(page, "", "", fence.content)
    if info.startswith("{=") or info in _CONTENTS_FENCES:
        tex.learn_macros(page, fence.content)
        page.omit("list of contents" if info == "toc" else "block in another markup language", fence.content)
        return []
    code = cells.without_tab_choice(page, includes.with_includes(page, fence.content))
    if page.tool == "mdbook" and info.startswith("rust"):
        for hidden in _HIDDEN_RUST.findall(code):
            page.omit("line of code that the book hides", hidden)
        code = _HIDDEN_RUST.sub("", code)
    return [markup(label_of_next(parse_attributes(info).label)), *listing(code)]


def _division(page: MarkdownPage, line: Token) -> list[Token]:
    """A line of colons opens a division if it says of what kind, and otherwise closes one."""
    if not line.content:
        if not page.open_divisions:
            return []
        opening = page.open_divisions.pop()
        if "lines_before" in line.meta:
            opening.attrSet("data-origin", line.meta["lines_before"] + 1)
        return [Token("div_close", "div", -1)]
    if line.content.startswith("{"):
        attributes = parse_attributes(line.content)
        title = attributes.values.get("title") or attributes.values.get("name", "")
    else:
        name, _, title = line.content.partition(" ")
        attributes = parse_attributes(name)
    opening = Token("div_open", "div", 1)
    opening.attrSet("data-division", " ".join(attributes.words))
    opening.attrSet("data-place", page.place)
    opening.attrSet("data-label", attributes.label)
    for condition in ("when-format", "unless-format"):
        opening.attrSet(f"data-{condition}", attributes.values.get(condition, ""))
    page.open_divisions.append(opening)
    return [
        markup(label_of_next(attributes.label)),
        opening,
        markup("<header>"),
        page.inline(title),
        markup("</header>"),
    ]


def _command(page: MarkdownPage, line: str) -> list[Token]:
    target = _TARGET.fullmatch(line)
    if target:
        return [markup(label_of_next(target[1]))]
    include = includes.INCLUDE.fullmatch(line)
    if include:
        path, text = includes.named_by(page, include)
        return listing(text) if include["command"] == "playground" else includes.included_blocks(page, path, text)
    text_reference = _TEXT_REFERENCE.fullmatch(line)
    if text_reference:
        page.project.variables[text_reference[1]] = text_reference[2]
    elif tex.DEFINES.match(line):
        tex.learn_macros(page, line)
    return []
