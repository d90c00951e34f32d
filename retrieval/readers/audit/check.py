"""Setting a manuscript beside the count of its source."""

import re
from collections.abc import Callable, Iterable
from copy import deepcopy
from html import unescape
from itertools import groupby

from retrieval.readers.audit import lines, markdown, trees, word
from retrieval.readers.audit.compare import missing
from retrieval.readers.audit.contents import Contents, Shown, picture_name
from retrieval.readers.omissions import UNREAD_FORMULA, UNREAD_PICTURE, UNREAD_TEXT, Omission
from retrieval.readers.structure import Block, BookFile, Manuscript

# By the names in `registry.FORMATS`.
COUNTERS: dict[str, Callable[[BookFile], Contents]] = {
    "json": lines.count_json,
    "epub": trees.count_epub,
    "word": word.count_word,
    "markdown": markdown.count_markdown,
    "notebook": markdown.count_notebook,
    "html": trees.count_html,
    "text": lines.count_text,
    "pdf": lines.count_pdf,
}
QUOTED_CHARACTERS = 50
_FORMULA = re.compile(r"<math\b.*?</math>", re.DOTALL)
_TEX = re.compile(r"<annotation\b[^>]*>([^<]*)</annotation>")
_TAG = re.compile(r"<[^>]*>")
_OFFICE_NAMESPACE = re.compile(r"openxmlformats|ooxml|microsoft")


def report_unread(book: Manuscript, source: Contents) -> None:
    """Add to `book.lost` whatever `source` shows that is neither in the book's blocks nor named there already."""
    unread = missing(source, accounted_for(book))
    for place, runs in groupby(unread.runs, key=lambda run: run.place):
        book.lost.add(UNREAD_TEXT, _quoted(place, " ".join(run.text for run in runs)))
    declared_formulas = sum(omission.formulas for omission in book.lost.entries)
    for formula in unread.formulas[declared_formulas:]:
        book.lost.add(UNREAD_FORMULA, _quoted(formula.place, formula.text))
    for picture in unread.pictures:
        book.lost.add(UNREAD_PICTURE, _quoted(picture.place, picture.text))


def accounted_for(book: Manuscript) -> Contents:
    """What the book holds, and what its reader has said that it left out."""
    contents = contents_of(book.blocks)
    contents.runs += [Shown(book.title), Shown(book.authors)]
    for omission in book.lost.entries:
        contents.extend(_left_out(omission))
    return contents


def contents_of(blocks: Iterable[Block]) -> Contents:
    """What the blocks show. The place of each thing is the heading that it stands under."""
    contents = Contents()
    place = ""
    for block in blocks:
        for formula in _FORMULA.findall(block.html):
            contents.tex += [unescape(tex) for tex in _TEX.findall(formula)]
            characters = _TAG.sub("", _TEX.sub("", formula))
            contents.formulas.append(Shown(unescape(characters), place))
        text = unescape(_TAG.sub(" ", _FORMULA.sub(" ", block.html)))
        if block.kind == "heading":
            place = " ".join(text.split())
        contents.runs.append(Shown(f"{block.number} {text}", place))
        if block.kind == "figure":
            contents.pictures.append(Shown(picture_name(block.picture), place, block.alt))
    return contents


def _left_out(omission: Omission) -> Contents:
    if isinstance(omission.content, str):
        contents = Contents(runs=[Shown(omission.content)])
    elif _OFFICE_NAMESPACE.search(str(omission.content.tag)):
        contents = word.count_part(deepcopy(omission.content), "", {})
    else:
        contents = trees.count_tree(deepcopy(omission.content))
    contents.pictures += [Shown("", omission.place)] * omission.pictures
    return contents


def _quoted(place: str, text: str) -> str:
    text = " ".join(text.split())
    if len(text) > QUOTED_CHARACTERS:
        text = text[:QUOTED_CHARACTERS].rstrip() + "…"
    return f"{place}: “{text}”" if text else place
