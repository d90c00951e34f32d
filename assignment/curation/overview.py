"""A book's curation as a whole: how far it is, and starting its scoring. Imports nothing heavy."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count
from django.http import Http404

from assignment.curation import log
from assignment.curation.board import Board
from assignment.curation.revisions import curation_of
from assignment.models.curation import Curation, Decision
from retrieval.models.books import Book, Section


@dataclass(frozen=True)
class SectionProgress:
    section: Section
    figures: int
    accepted: int
    waiting: int  # suggested or placed, and not yet decided


def section_progress(curation: Curation) -> list[SectionProgress]:
    decided = Counter(log.standing(curation).values_list("subsection__section", "state"))
    worksheets = curation.worksheets.defer("scores").select_related("section").order_by("section__position")
    figures = dict(curation.book.sections.values_list("pk").annotate(Count("subsections__figures")))
    return [
        SectionProgress(
            one.section,
            figures[one.section_id],
            decided[one.section_id, Decision.State.ACCEPTED],
            decided[one.section_id, Decision.State.PINNED] + len(one.suggested),
        )
        for one in worksheets
    ]


def is_scored(curation: Curation) -> bool:
    return not curation.worksheets.filter(scores__isnull=True).exists()


def board_or_404(book: Book, section_id: int) -> Board:
    if worksheet := curation_of(book).worksheets.filter(section=section_id).first():
        return Board(worksheet)
    raise Http404("This book has no such section.")


def set_policy(curation: Curation, policy: str) -> None:
    curation.policy = policy
    curation.save(update_fields=["policy"])
