"""Telling the editor what a revision did to the pictures."""

from django.utils.text import Truncator

from assignment.curation.revision_map import NewPlace, RevisionMap
from assignment.models.curation import Decision, RevisionNote
from retrieval.models.books import Book
from retrieval.models.images import Entry

QUOTED_WORDS = 8
LOST_PARAGRAPH = "It lost its paragraph"


def note_on_move(decision: Decision, place: NewPlace | None, revision_map: RevisionMap) -> str:
    """What has become of a picture that stood at the decision's old place; empty if it is where it was."""
    old = decision.subsection
    if place is None:
        return f"Its text, in “{old}”, is no longer in the book, so it is left out."
    if decision.paragraph and not revision_map.survives(decision.paragraph):
        return f"{LOST_PARAGRAPH}, “{_opening(decision.paragraph.text)}”. It now {whereabouts(place)}."
    if revision_map.is_another(old, place.subsection):
        return f"It moved with its text from “{old}”. It now {whereabouts(place)}."
    if decision.paragraph and revision_map.changed_order(decision.paragraph):
        return f"The paragraphs around it changed their order. It now {whereabouts(place)}."
    return ""


def whereabouts(place: NewPlace) -> str:
    if place.paragraph is None:
        return f"opens “{place.subsection}”"
    return f"follows “{_opening(place.paragraph.text)}” in “{place.subsection}”"


def new_note(book: Book, entry: Entry, place: NewPlace | None, text: str) -> RevisionNote:
    """Not saved."""
    section = place.subsection.section if place else None
    return RevisionNote(book=book, entry=entry, section=section, text=text)


def _opening(text: str) -> str:
    words = Truncator(" ".join(text.split())).words(QUOTED_WORDS)
    return Truncator(words).chars(80)  # for scripts that have no spaces
