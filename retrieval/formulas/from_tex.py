"""TeX as MathML. math-core does the converting; this gives it the TeX of web pages in a form that it knows."""

import re
from html.entities import html5

from lxml import etree
from math_core import LatexError, LatexToMathML

from retrieval.formulas.elements import TOKENS, Element, UnreadableFormulaError, spacing_accent, visible
from retrieval.formulas.macros import COMMAND, Macros, check_length, read_argument
from retrieval.formulas.mathml import annotate

# The converter recurses without a limit of its own, and an overflow would end the process.
MAX_COMMANDS = 1_000
MAX_DEPTH = 40

_IGNORED = (
    "nonumber notag tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge allowbreak nobreak hfill"
)
_COMMON_MACROS = Macros(
    dict.fromkeys(_IGNORED.split(), "")
    | {
        "mbox": r"\text{#1}",
        "hbox": r"\text{#1}",
        "textnormal": r"\text{#1}",
        "ensuremath": "{#1}",
        "mathbbm": r"\mathbb{#1}",
        "mathds": r"\mathbb{#1}",
        "pmb": r"\boldsymbol{#1}",
        "href": "{#2}",
        "tag": r"\qquad\text{(#1)}",
        "eqref": r"\text{(#1)}",
        "AA": r"\text{Å}",
    }
)
# Numbered environments get their unnumbered twins: the converter would call every equation (1).
_ENVIRONMENTS = {
    "align": "aligned",
    "flalign": "aligned",
    "alignat": "aligned",
    "alignedat": "aligned",
    "eqnarray": "aligned",
    "split": "aligned",
    "gather": "gathered",
    "multline": "gathered",
}
_ENVIRONMENT = re.compile(rf"\\(begin|end)\s*\{{({'|'.join(_ENVIRONMENTS)})\*?\}}")
_COLUMN_COUNT = re.compile(r"(\\begin\s*\{align(?:ed)?at\*?\})\s*\{\d+\}")
_UNSHOWN = re.compile(r"\\(?:begin|end)\s*\{(?:equation|displaymath|math)\*?\}|\\(?:label|require|vspace)\s*\{[^{}]*\}")
_OTHER_DEFINITION = re.compile(r"\\(?:[egx]?def|let|(?:new|renew|provide)(?:command|environment))(?![A-Za-z])")
_COMMENT = re.compile(r"(\\.)|%.*")
_TEXT_COMMAND = re.compile(r"\\text(?:rm|it|bf|sf|tt)?(?![A-Za-z])")
_FORMULA_IN_TEXT = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$", re.DOTALL)
_STRUCTURE = re.compile(rf"{COMMAND.pattern}|[{{}}&]", re.DOTALL)
_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def tex_to_mathml(tex: str, display: bool = False, macros: Macros | None = None) -> Element:
    """A <math> element for TeX without its dollar signs. Raises UnreadableFormulaError.

    Pass one `Macros` for all of a book's formulas: it learns their definitions. A formula that only defines
    commands gives a <math> without children.
    """
    macros = macros or Macros()
    tex = _COMMENT.sub(r"\1", check_length(tex))
    tex = macros.expand(macros.learn(tex)).strip()
    try:
        xml = _CONVERTER.convert_with_local_state(_adapted(tex), displaystyle=display)
        math = etree.fromstring(re.sub(r"&([A-Z]\w+;)", lambda name: html5[name[1]], xml))
    except (LatexError, etree.XMLSyntaxError, UnicodeError) as error:
        reason = re.sub(r"^\d+: ", "", str(error))
        raise UnreadableFormulaError(reason) from error
    _tidy(math)
    if len(math):
        annotate(math, " ".join(tex.split()))
    return math


def _adapted(tex: str) -> str:
    tex = _COMMON_MACROS.expand(_UNSHOWN.sub("", tex.replace(r"\tag*", r"\tag")))
    if _OTHER_DEFINITION.search(tex):  # The converter would expand it without our limits.
        raise UnreadableFormulaError("It defines a command in a way that is not supported.")
    tex = _COLUMN_COUNT.sub(r"\1", tex)
    tex = _ENVIRONMENT.sub(lambda found: rf"\{found[1]}{{{_ENVIRONMENTS[found[2]]}}}", tex)
    if "$" in tex:
        tex = _without_formulas_in_text(tex)
    if _has_loose_rows(tex):
        return rf"\begin{{aligned}}{tex}\end{{aligned}}"
    return tex


def _without_formulas_in_text(tex: str) -> str:
    r"""\text{if $x$ is odd} becomes \text{if }x\text{ is odd}."""
    adapted = ""
    position = 0
    while command := _TEXT_COMMAND.search(tex, position):
        adapted += tex[position : command.start()]
        words, position = read_argument(tex, command.end())
        pieces = _FORMULA_IN_TEXT.split(words)
        pieces[::2] = [f"{command[0]}{{{piece}}}" for piece in pieces[::2]]
        adapted += "{" + "".join(pieces) + "}"
    return adapted + tex[position:]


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
            depth -= 1
        elif mark in ("&", "\\\\") and not depth:
            is_loose = True
        if depth > MAX_DEPTH:
            raise UnreadableFormulaError(f"It is nested more than {MAX_DEPTH} deep.")
    return is_loose


def _tidy(math: Element) -> None:
    """Remove what the converter adds for its own stylesheet and for the faults of some browsers."""
    for element in list(math.iterdescendants()):
        parent = element.getparent()
        is_empty_space = element.tag == "mspace" and not element.get("width")
        is_stroke = element.get("class", "").startswith("menclose")
        if parent is not None and (is_empty_space or is_stroke):
            element.tag = "mrow"
            if parent.tag in ("mrow", "math", "menclose", "mtd"):
                parent.remove(element)
        elif element.tag in TOKENS and len(element):
            etree.strip_tags(element, "*")
        elif element.tag == "mo" and parent is not None and parent.get("accent") and element is parent[-1]:
            element.text = spacing_accent(visible(element.text))
