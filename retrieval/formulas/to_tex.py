"""MathML as TeX. Rare signs stay Unicode, which MathJax, KaTeX and pandoc all read."""

import re
from itertools import groupby

from retrieval.formulas.alphabets import unstyled
from retrieval.formulas.elements import (
    BAR,
    FUNCTION_APPLICATION,
    LARGE_OPERATORS,
    TEX_ENCODING,
    TOKENS,
    UNSHOWN,
    Element,
    cells_of,
    column_alignment,
    combining_accent,
    has_no_line,
    is_upright_name,
    is_whole,
    scripts_around,
    sign,
    unwrapped,
    visible,
)

_ESCAPES = {character: f"\\{character}" for character in "{}#$%&_"} | {
    "\\": r"\backslash ",
    "^": r"\hat{}",
    "~": r"\sim ",
    "−": "-",
    "<": r"\lt ",
    ">": r"\gt ",
}
_NAMED_SIGNS = (
    "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu µmu νnu ξxi "
    "πpi ρrho σsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi "
    "ΩOmega ±pm ∓mp ×times ÷div ⋅cdot ·cdot ∘circ ∗ast ≤le ≥ge ≠ne ≈approx ≡equiv ∼sim ≅cong ∝propto ≪ll ≫gg ⊥perp "
    "∥parallel ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∅emptyset ∀forall ∃exists ∞infty ∂partial ∇nabla ∑sum ∏prod ∫int "
    "∮oint →to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇔Leftrightarrow …ldots ⋯cdots ∠angle ℓell ℏhbar"
)
_ESCAPES.update({named[0]: f"\\{named[1:]} " for named in _NAMED_SIGNS.split()})
_FUNCTIONS = frozenset(["sin", "cos", "tan", "cot", "sec", "csc", "log", "ln", "exp", "lim", "min", "max", "det"])
_ALPHABETS = {
    "bold": r"\mathbf",
    "double-struck": r"\mathbb",
    "script": r"\mathcal",
    "bold-script": r"\mathcal",
    "fraktur": r"\mathfrak",
    "bold-fraktur": r"\mathfrak",
    "sans-serif": r"\mathsf",
    "monospace": r"\mathtt",
    "italic": r"\mathit",
    "sans-serif-italic": r"\mathsf",
}
_ACCENTS = {
    "\u0300": r"\grave",
    "\u0301": r"\acute",
    "\u0302": r"\hat",
    "\u0303": r"\tilde",
    BAR: r"\overline",
    "\u0306": r"\breve",
    "\u0307": r"\dot",
    "\u0308": r"\ddot",
    "\u030c": r"\check",
    "\u20d7": r"\vec",
}
_FENCES = {
    "(": "(",
    ")": ")",
    "[": "[",
    "]": "]",
    "{": r"\{",
    "}": r"\}",
    "|": "|",
    "‖": r"\|",
    "⟨": r"\langle ",
    "⟩": r"\rangle ",
}
# Signs that readers of TeX disagree about inside \text, so they are written between two of those.
_NOT_TEXT = re.compile(r"([{}#$%&_\\^~<>])")


def mathml_to_tex(math: Element) -> str:
    """The formula's own TeX if it has kept any, or else TeX written from its MathML. It has no dollar signs around."""
    own = math.findtext(f"semantics/annotation[@encoding='{TEX_ENCODING}']")
    # A dollar sign or a comment would end the formula early where it is written on one line of Markdown.
    if own and not re.search(r"(?<!\\)[$%]", own):
        return own
    return " ".join(_convert(math).split())


def _convert(element: Element) -> str:
    tag = element.tag
    if tag in TOKENS:
        return _token(element)
    if tag in UNSHOWN:
        return ""
    if tag == "mspace":
        return r"\;"
    if is_whole(element):
        return _two_or_three_parts(element)
    if tag == "mmultiscripts" and len(element):
        return _multiscripts(element)
    if tag == "mtable" and len(element):
        return _table(element)
    inside = _row(list(element)) if len(element) else _words((element.text or "").strip())
    command = _enclosure(element)
    return f"{command}{{{inside}}}" if command else inside


def _table(table: Element) -> str:
    rows = []
    for table_row in table:
        cells = " & ".join(_convert(cell) for cell in cells_of(table_row))
        # A bracket at the start of a row would be read as the space between rows.
        rows.append("{}" + cells if cells.startswith(("[", "*")) else cells)
    body = r" \\ ".join(rows)
    columns = max(len(cells_of(table_row)) for table_row in table)
    alignments = "".join(column_alignment(table, column)[0] for column in range(columns))
    if not alignments.strip("c"):
        return rf"\begin{{matrix}}{body}\end{{matrix}}"
    return rf"\begin{{array}}{{{alignments}}}{body}\end{{array}}"


def _enclosure(element: Element) -> str:
    if element.tag == "msqrt":
        return r"\sqrt"
    if element.tag == "mphantom":
        return r"\phantom"
    if element.tag != "menclose":
        return ""
    notation = element.get("notation", "")
    if "strike" in notation:
        return r"\cancel"
    return {"top": r"\overline", "bottom": r"\underline"}.get(notation, r"\boxed")


def _row(children: list[Element]) -> str:
    if [sign(child) for child in children] == ["(", "", ")"]:
        inside = unwrapped(children[1])
        if inside.tag == "mfrac" and is_whole(inside) and has_no_line(inside):
            return rf"\binom{_group(inside[0])}{_group(inside[1])}"
    parts = [_convert(child) for child in children]
    for index, child in enumerate(children):
        if index and unwrapped(child).tag in ("mtable", "mfrac"):
            _grow_brackets(parts, index)
    return "".join(parts)


def _grow_brackets(parts: list[str], index: int) -> None:
    """Make the brackets around one tall part as tall as it is."""
    following = parts[index + 1] if index + 1 < len(parts) else ""
    if parts[index - 1] not in _FENCES.values():
        return
    if following in _FENCES.values():
        parts[index - 1] = r"\left" + parts[index - 1]
        parts[index + 1] = r"\right" + following
    elif not following:
        parts[index - 1] = r"\left" + parts[index - 1]
        parts[index] += r"\right."


def _two_or_three_parts(element: Element) -> str:
    tag = element.tag
    base, second, *others = [_group(child) for child in element]
    if tag == "mfrac":
        return rf"\begin{{matrix}}{base}\\{second}\end{{matrix}}" if has_no_line(element) else rf"\frac{base}{second}"
    if tag == "mroot":
        return rf"\sqrt[{second}]{base}"
    mark = sign(element[1])
    accent = combining_accent(mark)
    is_operator = sign(element[0]) in LARGE_OPERATORS
    if tag == "mover" and accent in _ACCENTS:
        return _ACCENTS[accent] + base
    if tag == "munder" and accent == BAR:
        return rf"\underline{base}"
    if tag == "mover" and not is_operator:
        return rf"\overbrace{base}" if mark in ("⏞", "︷") else rf"\overset{second}{base}"
    if tag == "munder" and not is_operator:
        return rf"\underbrace{base}" if mark in ("⏟", "︸") else rf"\underset{second}{base}"
    if tag == "munderover" and not is_operator:
        return rf"\overset{others[0]}{{\underset{second}{base}}}"
    if len(base) == len("{x}"):
        base = base[1]
    if others:
        return f"{base}_{second}^{others[0]}"
    return f"{base}_{second}" if tag in ("msub", "munder") else f"{base}^{second}"


def _multiscripts(element: Element) -> str:
    before, after = scripts_around(element)
    tex = ""
    for scripts in before:
        tex += f"{{}}_{_group(scripts.below)}^{_group(scripts.above)}"
    tex += _group(element[0])
    for index, scripts in enumerate(after):
        tex += "{}" if index else ""
        tex += f"_{_group(scripts.below)}^{_group(scripts.above)}"
    return tex


def _group(element: Element) -> str:
    return f"{{{_convert(element)}}}"


def _token(element: Element) -> str:
    if element.text == FUNCTION_APPLICATION:
        return r"\,"
    text = visible("".join(element.itertext()))
    if element.tag in ("mtext", "ms"):
        return _words(text)
    text = text.strip()
    if text in _FENCES:
        return _FENCES[text]
    if text in _FUNCTIONS:
        return f"\\{text} "
    is_upright = is_upright_name(element)
    tex = ""
    for variant, letters in groupby(map(unstyled, text), key=lambda letter: letter[0]):
        written = "".join(_ESCAPES.get(letter, letter) for _, letter in letters)
        if variant == "bold" and "\\" in written:  # \mathbf leaves Greek letters as they are.
            tex += rf"\boldsymbol{{{written}}}"
        elif variant:
            tex += _ALPHABETS.get(variant, r"\boldsymbol") + f"{{{written}}}"
        else:
            tex += rf"\mathrm{{{written}}}" if is_upright else written
    return tex


def _words(text: str) -> str:
    tex = ""
    for piece in _NOT_TEXT.split(text):
        if _NOT_TEXT.fullmatch(piece):
            tex += _ESCAPES[piece]
        elif piece:
            tex += rf"\text{{{piece}}}"
    return tex
