"""References by label. A file marks them, and they are worded once every chapter has given its labels."""

import re
from functools import partial
from html import escape
from urllib.parse import quote, unquote

from retrieval.readers.omissions import Omissions
from retrieval.readers.project import Project, Target
from retrieval.readers.structure import Block
from retrieval.text.plain import one_line
from retrieval.text.references import LABEL
from retrieval.text.words import BookWords, words_for

NUMBER = "%s"
# {how a label begins: the kind of thing that it names}
KINDS = {
    "fig": "figure",
    "figure": "figure",
    "img": "figure",
    "tbl": "table",
    "tab": "table",
    "table": "table",
    "eq": "equation",
    "sec": "section",
    "subsec": "section",
    "chap": "section",
    "lst": "listing",
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "cnj": "conjecture",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
    "sol": "solution",
    "rem": "remark",
    "alg": "algorithm",
    "nte": "note",
    "tip": "note",
    "wrn": "note",
    "imp": "note",
    "cau": "note",
}
# The sanitiser keeps this attribute. The question mark tells it from a figure's key.
_PENDING = '<span data-figure="?'
_REFERENCE = re.compile(rf'{re.escape(_PENDING)}([^"]*)">(.*?)</span>', re.DOTALL)
_LOOK_BACK = 20  # characters, for a word such as "Figure" that the author typed


def reference(label: str, wording: str = "") -> str:
    """The HTML of a reference. `wording` is HTML, with NUMBER for the number. Without any, the target is named."""
    return f'{_PENDING}{quote(label)}">{wording or "?"}</span>'


def kind_of(label: str) -> str:
    return KINDS.get(re.split("[-:_]", label.lower())[0], "")


def label_key(label: str) -> str:
    """bookdown writes the kind before a chunk's label, and MyST ignores case."""
    return re.sub(rf"^(?:{'|'.join(KINDS)}):", "", label.strip().lower())


def word_for(kind: str, words: BookWords) -> str:
    translated = {
        "figure": words.figure,
        "table": words.table,
        "equation": words.equation,
        "section": words.section,
        "example": words.example,
        "note": words.note,
    }
    return translated.get(kind, kind.capitalize())


def resolve_references(blocks: list[Block], project: Project, lost: Omissions) -> None:
    """Word each reference in place. One to a figure becomes the mark that counts as a citation."""
    pending = [block for block in blocks if _PENDING in block.html]
    if not pending:
        return
    words = words_for(project.language, " ".join(one_line(block.html) for block in blocks[:50]))
    find = partial(_target, project=project, words=words, lost=lost)
    for block in pending:
        pieces = _REFERENCE.split(block.html)
        html = pieces[0]
        for label, wording, following in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            if wording == f"@{unquote(label)}" and unquote(label).lower() in project.targets:
                wording = "?"  # It was no handle, but a label.
            html = _with_reference(html, find(unquote(label), wording), wording) + following
        block.html = html


def _target(label: str, wording: str, project: Project, words: BookWords, lost: Omissions) -> Target:
    target = project.targets.get(label.lower()) or project.targets.get(label_key(label))
    if target:
        return target
    if wording == "?" or NUMBER in wording:
        lost.add("reference to a label that is not in the book", label)
    kind = kind_of(label)
    return Target(word_for(kind, words), figure="unknown" if kind == "figure" else "")


def _with_reference(before: str, target: Target, wording: str) -> str:
    """The HTML so far, and then the reference."""
    name = escape(target.name, False)
    unknown = '<span class="unread">[…]</span>'
    if wording == "?":
        worded = name or unknown
    elif wording == NUMBER and name and not target.number and not target.figure:
        worded = f"“{name}”"  # "Chapter “Leaves”": sections have no numbers here.
    else:
        worded = wording.replace(NUMBER, target.number or "…").replace("{name}", name)
    if not target.figure:
        return before + worded
    if wording in ("?", NUMBER):
        ending = before[-_LOOK_BACK:]
        typed = [label for label in LABEL.finditer(f"{ending}1") if label.span(1) == (len(ending), len(ending) + 1)]
        if typed and "<" not in typed[0][0]:
            worded = f"{ending[typed[0].start() :]}{target.number}".strip()
            before = before[: len(before) - len(ending) + typed[0].start()]
    return f'{before}<span data-figure="{target.figure}">{worded}</span>'
