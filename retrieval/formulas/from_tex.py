"""TeX as MathML, converted by math-core, which reads no files and has no way to the network."""

import re
import unicodedata
from functools import lru_cache
from html.entities import html5

from lxml import etree
from math_core import LatexError, LatexToMathML

from retrieval.formulas.elements import TOKENS, Element, UnreadableFormulaError, spacing_accent, visible
from retrieval.formulas.macros import COMMAND, Macros, check_length
from retrieval.formulas.mathml import annotate
from retrieval.formulas.tex_dialects import standard_tex

# The converter recurses without a limit of its own, and an overflow would end the process.
MAX_COMMANDS = 1_000
MAX_DEPTH = 40
_MAX_ELEMENT_DEPTH = 100
# Its time doubles with each bracket that is never closed. Past this many brackets, it gets them as text.
_MOST_BRACKETS = 8

_COMMENT = re.compile(r"(\\.)|%.*")
_DEFINITION = re.compile(r"\\(?:[egx]?def|let|(?:new|renew|provide)(?:command|environment))(?![A-Za-z])")
_STRUCTURE = re.compile(rf"{COMMAND.pattern}|[{{}}&]", re.DOTALL)
_SIGN = re.compile(
    rf"(?P<taken>\\(?:left|right|middle|[Bb]igg?[rm]?)(?![A-Za-z])\s*(?:{COMMAND.pattern}|.)"
    r"|(?:\\sqrt|\\x[a-z]+arrow)\s*\[|\\\\\[|\\begin\{\w+\}\[[tbc]\])"
    rf"|{COMMAND.pattern}|[(\[]|[^\x00-\x7f]",
    re.DOTALL,
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_NAMED_CHARACTER = re.compile(r"&([A-Z]\w+;)")
_ALIGNMENT = re.compile(r"text-align: (left|right)")
_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def tex_to_mathml(tex: str, display: bool = False, macros: Macros | None = None) -> Element:
    """A <math> element for TeX without its dollar signs. Raises UnreadableFormulaError.

    Pass one `Macros` for all of a book's formulas: it learns their definitions. A formula that only defines
    commands gives a <math> without children.
    """
    macros = macros or Macros()
    tex = _COMMENT.sub(r"\1", check_length(tex))
    tex = macros.expand(macros.learn(tex))
    standard = standard_tex(tex)
    if _DEFINITION.search(standard):  # The converter would expand it without our limits.
        raise UnreadableFormulaError("It defines a command in a way that is not supported.")
    if _has_loose_rows(standard):
        standard = rf"\begin{{aligned}}{standard}\end{{aligned}}"
    math = _converted(standard, display)
    _tidy(math)
    if len(math):
        annotate(math, " ".join(tex.split()))
    return math


def _converted(tex: str, display: bool) -> Element:
    try:
        tex = _NOT_ASCII.sub(lambda found: _as_input(found[0]), tex)
        xml = _CONVERTER.convert_with_local_state(_with_few_brackets(tex), displaystyle=display)
        math = etree.fromstring(_NAMED_CHARACTER.sub(lambda name: html5[name[1]], xml))
    except LatexError as error:
        raise UnreadableFormulaError(re.sub(r"^\d+: ", "", str(error))) from error
    except (etree.XMLSyntaxError, UnicodeError) as error:
        raise UnreadableFormulaError("It is nested too deep, or holds a character that cannot be stored.") from error
    if math.xpath("/*" * _MAX_ELEMENT_DEPTH):
        raise UnreadableFormulaError("It is nested too deep.")
    return math


@lru_cache(maxsize=1024)
def _as_input(character: str) -> str:
    """The converter takes a few signs, such as ⊥, only as text."""
    try:
        _CONVERTER.convert_with_local_state(character, displaystyle=False)
    except LatexError:
        return rf"\text{{{character}}}"
    return character


def _with_few_brackets(tex: str) -> str:
    """The TeX as it is, or with its opening brackets as text if there are many. `_tidy` makes them signs again."""
    brackets = [found for found in _SIGN.finditer(tex) if not found["taken"] and _opening_bracket(found[0])]
    if len(brackets) <= _MOST_BRACKETS:
        return tex
    for found in reversed(brackets):
        bracket = _opening_bracket(found[0]).replace("{", r"\{")
        tex = rf"{tex[: found.start()]}\text{{{bracket}}}{tex[found.end() :]}"
    return tex


@lru_cache(maxsize=1024)
def _opening_bracket(tex: str) -> str:
    """The bracket that one character or command opens, or ""."""
    try:
        xml = _CONVERTER.convert_with_local_state(tex, displaystyle=False)
    except LatexError:
        return ""
    shown = visible(re.sub("<[^>]*>", "", xml))
    return shown if _is_opening(shown) else ""


def _is_opening(text: str) -> bool:
    return len(text) == 1 and (unicodedata.category(text) == "Ps" or text in "⌜⌞⎰")


def _has_loose_rows(tex: str) -> bool:
    """Whether rows or columns are marked outside any environment. Refuses TeX that is too much for the converter."""
    marks = _STRUCTURE.findall(tex)
    if sum(mark.startswith("\\") for mark in marks) > MAX_COMMANDS:
        raise UnreadableFormulaError(f"It has more than {MAX_COMMANDS:,} commands.")
    depth = 0
    is_loose = False
    for mark in marks:
        if mark in ("{", r"\begin", r"\left"):
            depth += 1
        elif mark in ("}", r"\end", r"\right"):
            depth = max(0, depth - 1)
        elif mark in ("&", "\\\\") and not depth:
            is_loose = True
        if depth > MAX_DEPTH:
            raise UnreadableFormulaError(f"It is nested more than {MAX_DEPTH} deep.")
    return is_loose


def _tidy(math: Element) -> None:
    """Replace what the converter writes for its own stylesheet and for the faults of some browsers."""
    for parent in list(math.iter()):
        if parent.tag in TOKENS:
            etree.strip_tags(parent, "*")
            if parent.tag == "mtext" and _is_opening(parent.text or ""):
                parent.tag = "mo"
                parent.set("stretchy", "false")
            continue
        for child in list(parent):
            if _is_filler(child):
                child.tag = "mrow"
                if parent.tag in ("math", "mrow", "menclose", "mtd"):
                    parent.remove(child)
        if parent.get("accent") or parent.get("accentunder"):
            parent[-1].text = spacing_accent(visible(parent[-1].text))
        alignment = _ALIGNMENT.search(parent.get("style", ""))
        if alignment:
            parent.set("columnalign", alignment[1])


def _is_filler(element: Element) -> bool:
    is_empty_space = element.tag == "mspace" and not element.get("width")
    return is_empty_space or element.get("class", "").startswith("menclose")
