"""What leaves curation: the approved pictures, for export and as a run."""

from dataclasses import dataclass

from assignment.curation import log, order
from assignment.curation.revisions import curation_of
from assignment.models.curation import Curation, Decision
from assignment.models.runs import Placement, Run
from assignment.models.systems import Method
from assignment.runs.store import gold_placements, store_run
from enrich_site.errors import InputError
from enrich_site.models import User
from retrieval.bank.thumbnails import full_sizes
from retrieval.books.queries import sections_with_text
from retrieval.models.books import Book, Paragraph, Subsection
from retrieval.models.images import Entry


@dataclass(frozen=True)
class ApprovedPicture:
    subsection: Subsection
    paragraph: Paragraph | None  # the one that it follows; none if it opens the subsection
    place: int  # how many paragraphs stand before it
    entry: Entry
    caption: str
    alt: str
    alt_generated: bool
    alt_read: bool
    licence_note: str
    approved_by: str
    size: str
    crop: list[float]


def approved_pictures(book: Book) -> list[ApprovedPicture]:
    """In reading order. A picture that was blocked, or lost its licence, since it was accepted is left out."""
    curation = curation_of(book)
    approvers = log.approvers(curation)
    approved = []
    for decision in _accepted(curation):
        if log.obstacle(decision, curation.policy):
            continue
        picture = ApprovedPicture(
            subsection=decision.subsection,
            paragraph=decision.paragraph,
            place=decision.place,
            entry=decision.entry,
            caption=decision.caption,
            alt=decision.alt or decision.caption,
            alt_generated=decision.alt_generated,
            alt_read=decision.alt_read,
            licence_note=log.licence_note(decision),
            approved_by=approvers.get((decision.subsection.section_id, decision.entry.image_id), ""),
            size=decision.size,
            crop=decision.crop,
        )
        approved.append(picture)
    return approved


def held_back(book: Book) -> list[str]:
    """A sentence on each accepted picture that `approved_pictures` leaves out."""
    curation = curation_of(book)
    sentences = []
    for decision in _accepted(curation):
        obstacle = log.obstacle(decision, curation.policy)
        if obstacle:
            sentences.append(_left_out(decision, obstacle))
    for decision in log.orphans(curation).filter(state=Decision.State.ACCEPTED):
        sentences.append(_left_out(decision, "Its text is no longer in the book."))
    return sentences


def curated_run(book: Book, user: User | None = None) -> Run:
    """The book as it would be exported, own figures included, over the sections that gained a picture."""
    approved = approved_pictures(book)
    if not approved:
        raise InputError("No picture has been accepted yet.")
    section_ids = {picture.subsection.section_id for picture in approved}
    sections = list(sections_with_text(book).filter(pk__in=section_ids))
    placements = gold_placements(sections)
    fetched = full_sizes([picture.entry for picture in approved])
    for picture in approved:
        placement = Placement(
            subsection=picture.subsection,
            paragraph=picture.paragraph,
            image=fetched.get(picture.entry.pk, picture.entry.image),
            name=picture.entry.name,
        )
        placements.append(placement)
    placements.sort(key=lambda row: row.place)
    return store_run(book, Method.CURATED, Method.CURATED.label, sections, placements, user=user)


def _accepted(curation: Curation) -> list[Decision]:
    accepted = log.standing(curation).filter(state=Decision.State.ACCEPTED)
    accepted = accepted.select_related("subsection__section", "paragraph", "entry__image", "editor")
    return order.arranged(accepted)


def _left_out(decision: Decision, reason: str) -> str:
    return f"{decision.entry.name}, in “{decision.subsection}”, is left out. {reason}"
