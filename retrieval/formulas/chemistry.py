r"""The common part of mhchem's notation, as in \ce{2H2 + O2 -> 2H2O}, written as ordinary TeX."""

import re

from retrieval.formulas.elements import UnreadableFormulaError

_SIGNS = {
    "+": "+",
    "=": "=",
    "->": r"\longrightarrow",
    "<-": r"\longleftarrow",
    "<->": r"\longleftrightarrow",
    "<=>": r"\rightleftharpoons",
    "^": r"\uparrow",
    "v": r"\downarrow",
}
_AMOUNT = re.compile(r"[0-9]+(?:[./][0-9]+)?")
_PART = re.compile(
    r"(?P<name>[A-Za-z]+|[()\[\]])"
    r"|_?(?P<count>[0-9]+)|_\{(?P<index>[^{}]*)\}"
    r"|\^\{(?P<raised>[^{}]*)\}|\^(?P<number>[0-9]*[+-]|[0-9]+)|(?P<charge>[+-])(?=$|\([a-z]+\))"
    r"|(?P<bond>[-=])|[*.](?P<water>[0-9]*)"
)


def chemistry_to_tex(notation: str) -> str:
    r"""TeX for the argument of \ce. Raises UnreadableFormulaError for the rest of mhchem."""
    return " ".join(_SIGNS.get(word) or _substance(word) for word in notation.split())


def _substance(word: str) -> str:
    amount = _AMOUNT.match(word)
    tex = rf"{amount[0]}\," if amount else ""
    position = amount.end() if amount else 0
    tex += "{}"  # What an isotope's numbers are attached to.
    while position < len(word):
        part = _PART.match(word, position)
        if part is None:
            raise UnreadableFormulaError(f"The chemical notation {word} is not supported.")
        position = part.end()
        kind = str(part.lastgroup)
        if kind == "name":
            tex += rf"\mathrm{{{part[kind]}}}"
        elif kind in ("count", "index"):
            tex += f"_{{{part[kind]}}}"
        elif kind == "bond":
            tex += f"{{{part[kind]}}}"
        elif kind == "water":
            tex += rf"\cdot {part[kind]}"
        else:
            tex += f"^{{{part[kind]}}}"
    return tex
