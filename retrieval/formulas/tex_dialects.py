"""TeX as MathJax, KaTeX and common packages take it, rewritten in the part that math-core knows."""

import re
from collections.abc import Callable

from retrieval.formulas.chemistry import chemistry_to_tex
from retrieval.formulas.macros import Macros, read_argument

_IGNORED = (
    "nonumber notag tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge allowbreak nobreak "
    "hfil hfill strut boldmath"
)
_ONLY_PLACING = "ensuremath smash mathclap mathllap mathrlap mathnormal mathopen"
_WORDS = "mbox hbox rlap llap textnormal textup textsl"
_FUNCTIONS = "sgn sech csch arccot arcsec arccsc"
_OTHERS = {
    "AA": r"\text{Å}",
    "LaTeX": r"\text{LaTeX}",
    "abs": r"\left|#1\right|",
    "cancelto": r"\cancel{#2}^{#1}",
    "centerdot": r"\cdot",
    "colorbox": r"\text{#2}",
    "cr": "\\\\",
    "dotsc": r"\ldots",
    "eqref": r"\text{(#1)}",
    "euro": r"\text{€}",
    "hdots": r"\ldots",
    "href": "{#2}",
    "lVert": r"\Vert",
    "lvert": r"\vert",
    "mathbbm": r"\mathbb{#1}",
    "mathds": r"\mathbb{#1}",
    "nicefrac": r"\frac{#1}{#2}",
    "norm": r"\left\|#1\right\|",
    "pmb": r"\boldsymbol{#1}",
    "qed": r"\square",
    "ref": r"\text{#1}",
    "sfrac": r"\frac{#1}{#2}",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    "tag": r"\qquad\text{(#1)}",
    "textdegree": r"\text{°}",
    "textmu": r"\text{μ}",
    "upmu": r"\text{μ}",
}
# Numbered environments get their unnumbered twins: the converter would call every equation (1).
_ENVIRONMENTS = {
    "align": "aligned",
    "alignat": "aligned",
    "alignedat": "aligned",
    "eqnarray": "aligned",
    "flalign": "aligned",
    "split": "aligned",
    "gather": "gathered",
    "multline": "gathered",
    "smallmatrix": "matrix",
}
_ENVIRONMENT = re.compile(rf"\\(begin|end)\s*\{{({'|'.join(_ENVIRONMENTS)})\*?\}}")
# Pattern: its replacement. Colours and labels are not stored.
_REPLACEMENTS = {
    r"\\(?:begin|end)\s*\{(?:equation|displaymath|math)\*?\}": " ",
    r"\\(?:label|require|vspace|(?:text)?color(?:\[\w+\])?)\s*\{[^{}]*\}": " ",
    r"(\\begin\s*\{align(?:ed)?at\*?\})\s*\{\d+\}": r"\1",
    r"(\\tag|\\hspace)\*": r"\1",
    r"(\\[Bb]igg?)l(?![A-Za-z])": r"\1 ",
    r"@\{\}": "",
    r"\\left\s*<": r"\\left\\langle ",
    r"\\right\s*>": r"\\right\\rangle ",
}
_TEXT_COMMAND = re.compile(r"\\text(?:rm|it|bf|sf|tt)?(?![A-Za-z])")
_CHEMISTRY_COMMAND = re.compile(r"\\ce(?![A-Za-z])")
_FORMULA_IN_TEXT = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$", re.DOTALL)


def _common_macros() -> Macros:
    bodies = dict.fromkeys(_IGNORED.split(), "")
    bodies.update(dict.fromkeys(_ONLY_PLACING.split(), "{#1}"))
    bodies.update(dict.fromkeys(_WORDS.split(), r"\text{#1}"))
    bodies.update({name: rf"\operatorname{{{name}}}" for name in _FUNCTIONS.split()})
    bodies.update(_OTHERS)
    return Macros(bodies)


_COMMON_MACROS = _common_macros()


def standard_tex(tex: str) -> str:
    """The same formula, for math-core. Raises UnreadableFormulaError."""
    for pattern, replacement in _REPLACEMENTS.items():
        tex = re.sub(pattern, replacement, tex)
    tex = _ENVIRONMENT.sub(lambda found: rf"\{found[1]}{{{_ENVIRONMENTS[found[2]]}}}", tex)
    tex = _COMMON_MACROS.expand(tex)
    tex = _rewrite_command(tex, _TEXT_COMMAND, _text)
    return _rewrite_command(tex, _CHEMISTRY_COMMAND, lambda _, notation: chemistry_to_tex(notation))


def _rewrite_command(tex: str, pattern: re.Pattern[str], rewrite: Callable[[str, str], str]) -> str:
    """Replace each use of a command. `rewrite` gets the command and its one argument."""
    rewritten = ""
    position = 0
    while command := pattern.search(tex, position):
        rewritten += tex[position : command.start()]
        argument, position = read_argument(tex, command.end())
        rewritten += f"{{{rewrite(command[0], argument)}}}"
    return rewritten + tex[position:]


def _text(command: str, words: str) -> str:
    r"""\text{if $x$ is odd} becomes \text{if }x\text{ is odd}."""
    pieces = _FORMULA_IN_TEXT.split(words)
    for index in range(0, len(pieces), 2):
        escaped = re.sub(r"(?<!\\)[_#&]", r"\\\g<0>", pieces[index])
        pieces[index] = f"{command}{{{escaped}}}"
    return "".join(pieces)
