"""Checking that all of a stored book arrived in a newly written file. Importing this module imports lxml."""

from dataclasses import replace

from django.utils.text import Truncator

from assignment.book_export.edition import Edition
from assignment.book_export.footnotes import MARK
from assignment.book_export.notes import NOT_ARRIVED
from retrieval.readers.audit.check import contents_of
from retrieval.readers.audit.compare import missing
from retrieval.readers.audit.contents import Contents, Shown

MOST_NAMED = 20  # of each kind
QUOTED_CHARACTERS = 80


def not_arrived(edition: Edition, written: Contents) -> list[str]:
    """Notes that name each text, formula and picture of the edition that `written` lacks, with its place."""
    lost = missing(expected_contents(edition), written)
    pictures = [picture._replace(text=picture.alt or picture.text) for picture in lost.pictures]
    return _notes("text", lost.runs) + _notes("formula", lost.formulas) + _notes("picture", pictures)


def expected_contents(edition: Edition) -> Contents:
    """What the stored blocks and the approved pictures show. Formats number their footnotes anew."""
    blocks = []
    for at, block in enumerate(edition.blocks):
        block = replace(block, html=MARK.sub(" ", block.html))
        if at in edition.own:
            block.picture = edition.own[at].file
            block.alt = block.number or block.alt
        elif block.kind == "figure":  # The notes on the import name its picture.
            block.kind = "text"
        if block.kind == "note" or not (block.html or at in edition.own):
            block.number = ""
        blocks.append(block)
    contents = contents_of(blocks)
    for picture in edition.insertions:
        place = picture.approved.subsection.title
        contents.pictures.append(Shown(picture.file, place, picture.label))
        contents.runs.append(Shown(f"{picture.label} {picture.caption} {picture.credit_line}", place))
    return contents


def _notes(kind: str, lost: list[Shown]) -> list[str]:
    notes = []
    for shown in lost[:MOST_NAMED]:
        place = f", under “{_shortened(shown.place)}”" if shown.place else ""
        notes.append(f"{NOT_ARRIVED}: the {kind} “{_shortened(shown.text)}”{place}.")
    if len(lost) > MOST_NAMED:
        notes.append(f"{NOT_ARRIVED}: {len(lost) - MOST_NAMED} × {kind} besides.")
    return notes


def _shortened(text: str) -> str:
    return Truncator(" ".join(text.split())).chars(QUOTED_CHARACTERS)
