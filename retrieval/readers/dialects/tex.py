"""TeX in Markdown: its macros, its labels and its way into MathML."""

import re

from lxml import etree

from retrieval.formulas import UnreadableFormulaError, tex_to_mathml
from retrieval.readers.dialects.labels import label_of_previous
from retrieval.readers.dialects.page import MarkdownPage, unread

DEFINES = re.compile(r"\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|def)\b")
_LABEL = re.compile(r"\\label\{([^{}]*)\}|\(\\#([\w:/-]+)\)")  # LaTeX's, and bookdown's


def formula(page: MarkdownPage, tex: str, display: bool) -> str:
    """The HTML of a formula, or a mark if it cannot be read. One that only defines macros leaves nothing."""
    labels = "".join(label_of_previous(latex or bookdown) for latex, bookdown in _LABEL.findall(tex))
    try:
        math = tex_to_mathml(_LABEL.sub("", tex), display, page.project.macros)
    except UnreadableFormulaError:
        page.omit("formula whose TeX cannot be read", tex)
        return unread(page.words.formula)
    if not len(math):
        return ""
    return etree.tostring(math, method="html", encoding="unicode") + labels


def learn_macros(page: MarkdownPage, tex: str) -> None:
    try:
        page.project.macros.learn(tex)
    except UnreadableFormulaError:
        page.omit("TeX macro that cannot be read", tex)
