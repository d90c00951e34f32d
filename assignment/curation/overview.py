"""A book's curation as a whole: how far it is, and its licence policy."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count

from assignment.curation import log
from assignment.curation.book_pictures import BookPictures
from assignment.curation.reservations import suggestion_counts
from assignment.models.curation import Curation, Decision
from retrieval.models.books import Section


@dataclass(frozen=True)
class SectionProgress:
    section: Section
    figures: int
    accepted: int
    waiting: int  # suggested or placed, and not yet decided


def section_progress(book_pictures: BookPictures) -> list[SectionProgress]:
    """A row for each section, in reading order."""
    curation = book_pictures.curation
    decided = Counter(log.standing(curation).values_list("subsection__section", "state"))
    figures = dict(curation.book.sections.values_list("pk").annotate(Count("subsections__figures")))
    suggested = suggestion_counts(book_pictures)
    return [
        SectionProgress(
            section=curated.section,
            figures=figures[section_id],
            accepted=decided[section_id, Decision.State.ACCEPTED],
            waiting=decided[section_id, Decision.State.PINNED] + suggested[section_id],
        )
        for section_id, curated in book_pictures.sections.items()
    ]


def picture_total(curation: Curation) -> int:
    """How many pictures the book gains if all that is to review is accepted."""
    return sum(row.accepted + row.waiting for row in section_progress(BookPictures(curation)))


def is_scored(curation: Curation) -> bool:
    return not curation.sections.filter(scores__isnull=True).exists()


def set_policy(curation: Curation, policy: str) -> None:
    curation.policy = policy
    curation.save(update_fields=["policy"])
