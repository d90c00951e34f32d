"""One Markdown file or notebook while it is read."""

import posixpath
import re
from collections.abc import Callable
from functools import cached_property
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from enrich_site.errors import InputError
from retrieval.readers.omissions import Omissions
from retrieval.readers.pictures import PictureFiles
from retrieval.readers.project import Project
from retrieval.readers.structure import BookFile
from retrieval.text.words import SAMPLE_LENGTH, BookWords, words_for

DEEPEST = 20  # directives and includes, one inside another
MAX_ADDED = 4 * 2**20
LEAST_ADDED = 1024
# Code, roles, addresses, attributes, tags, formulas and labels are in Latin letters in a book of any language.
_NOT_PROSE = re.compile(
    r"(?sa)```.*?```|(?::\w+:)?`[^`]*`|\]\([^()]*\)|\{[^{}]*\}|<[^<>]*>|\$[^$]*\$|@[\w-]+(?:\([^()]*\))?"
)
_TOOL_BY_SUFFIX = {".qmd": "quarto", ".rmd": "bookdown"}


class MarkdownPage:
    """`expand` turns a token of a dialect into ordinary ones, and returns any other as it is."""

    def __init__(
        self, file: BookFile, parser: MarkdownIt, expand: Callable[["MarkdownPage", Token], list[Token]]
    ) -> None:
        self.file = file
        self.parser = parser
        self.project = file.project or Project()
        suffix = posixpath.splitext(file.name)[1].lower()
        self.tool = self.project.tool or _TOOL_BY_SUFFIX.get(suffix, "")
        self.is_notebook = suffix == ".ipynb"
        self.environment: dict[str, object] = {"page": self}
        self.lost = Omissions()
        self.pictures = PictureFiles(file.read_beside)
        self.about: dict[str, str] = {}  # {field of a manuscript: its value}
        self.cell_options: dict[str, object] = {}
        self.sample = ""  # Some of its text, by which its language is told.
        self.place = ""  # of what is being read, for the report
        self.includes: list[str] = []  # The included files that are being read, outermost first.
        self.open_divisions: list[Token] = []
        self._expand = expand
        self._depth = 0
        self._added_size = 0

    @property
    def is_pandoc(self) -> bool:
        return self.tool in ("quarto", "bookdown")

    @cached_property
    def words(self) -> BookWords:
        prose = _NOT_PROSE.sub(" ", self.sample[: 4 * SAMPLE_LENGTH])
        return words_for(self.about.get("language") or self.project.language, prose)

    def omit(self, what: str, content: str = "") -> None:
        self.lost.add(what, self.place, content)

    def count_added(self, size: int) -> None:
        """Count text that an include or a variable brings in. Small ones count as more, which limits their number."""
        self._added_size += max(LEAST_ADDED, size)
        if self._added_size > MAX_ADDED:
            raise InputError(
                f"{self.file.name}, {self.place}: its includes and variables add more than {MAX_ADDED // 2**20} MiB."
            )

    def variable(self, name: str) -> str:
        text = self.project.variables[name]
        self.count_added(len(text))
        return text

    def blocks(self, text: str, lines_before: int | None = None) -> list[Token]:
        """The tokens of some Markdown. Its blocks get origins if the number of the file's lines before it is given."""
        if self._depth >= DEEPEST:
            raise InputError(f"{self.file.name}, {self.place}: directives are nested more than {DEEPEST} deep.")
        parsed: list[Token] = []
        self.parser.block.parse(text.replace("\0", "\ufffd"), self.parser, self.environment, parsed)
        if lines_before is not None:
            parsed = _with_origins(parsed, lines_before)
        self._depth += 1
        tokens = []
        for token in parsed:
            if token.map and lines_before is not None:
                self.place = f"line {lines_before + token.map[0] + 1}"
            token.meta = {**(token.meta or {}), "place": self.place}
            tokens += self._expand(self, token)
        self._depth -= 1
        return tokens

    def inline(self, text: str) -> Token:
        """A token for a title or a caption, which is parsed along with the paragraphs."""
        return Token("inline", "", 0, content=text, children=[], meta={"place": self.place})

    def inline_html(self, text: str) -> str:
        if self._depth >= DEEPEST:
            raise InputError(f"{self.file.name}, {self.place}: markup is nested more than {DEEPEST} deep.")
        self._depth += 1
        tokens = self.parser.inline.parse(text, self.parser, self.environment, [])
        self._depth -= 1
        for token in tokens:
            for piece in [token, *(token.children or [])]:  # A picture's children are its alt text.
                piece.type = piece.type.removesuffix("_special")  # An escaped character.
        rendered: str = self.parser.renderer.render(tokens, self.parser.options, self.environment)
        return rendered


def markup(html: str) -> Token:
    return Token("html_block", "", 0, content=html)


def listing(code: str, teaching: bool = True) -> list[Token]:
    if not code.strip():
        return []
    aside = "" if teaching else " data-aside"
    return [markup(f"<pre{aside}><code>{escape(code, False)}</code></pre>")]


def unread(word: str = "…") -> str:
    return f'<span class="unread">[{word}]</span>'


def _with_origins(tokens: list[Token], lines_before: int) -> list[Token]:
    """Wrap each top-level block. Neighbouring raw HTML stays together: it may be one element."""
    wrapped: list[Token] = []
    wrapper = None
    after_html = False
    for token in tokens:
        if token.level == 0 and token.nesting >= 0:
            is_html = token.type == "html_block"
            if wrapper and not (is_html and after_html):
                wrapped.append(Token("div_close", "div", -1))
                wrapper = None
            if not wrapper and token.type != "division":
                wrapper = Token("div_open", "div", 1)
                wrapped.append(wrapper)
            if token.map:
                token.meta = {**(token.meta or {}), "lines_before": lines_before + token.map[0]}
            if wrapper and token.map:
                wrapper.attrSet("data-origin", lines_before + token.map[1])
            after_html = is_html
        wrapped.append(token)
    if wrapper:
        wrapped.append(Token("div_close", "div", -1))
    return wrapped
