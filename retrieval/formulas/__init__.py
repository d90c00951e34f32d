"""Formulas. Books store them as MathML without a namespace, and every other notation is converted to or from that."""

from retrieval.formulas.elements import UnreadableFormulaError
from retrieval.formulas.from_omml import OMML, omml_to_mathml
from retrieval.formulas.from_tex import tex_to_mathml
from retrieval.formulas.macros import Macros
from retrieval.formulas.mathml import prepare_mathml
from retrieval.formulas.to_omml import mathml_to_omml
from retrieval.formulas.to_tex import mathml_to_tex
from retrieval.formulas.to_text import mathml_to_text

__all__ = [
    "OMML",
    "Macros",
    "UnreadableFormulaError",
    "mathml_to_omml",
    "mathml_to_tex",
    "mathml_to_text",
    "omml_to_mathml",
    "prepare_mathml",
    "tex_to_mathml",
]
