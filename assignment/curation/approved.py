"""What leaves curation: the approved pictures, for export and as a run."""

from dataclasses import dataclass

from assignment.curation.log import approvers, licence_note, obstacle, orphans, standing
from assignment.curation.revisions import curation_of
from assignment.models.curation import Curation, Decision
from assignment.models.runs import Placement, Run
from assignment.models.systems import Method
from assignment.runs.store import gold_placements, store_run
from enrich_site.errors import InputError
from enrich_site.models import User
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
    licence_note: str
    approved_by: str


def accepted(curation: Curation) -> list[Decision]:
    found = standing(curation).filter(state=Decision.State.ACCEPTED)
    found = found.select_related("subsection__section", "paragraph", "entry__image", "editor")
    return sorted(found, key=lambda one: (one.subsection.section.position, one.subsection.position, one.place, one.pk))


def approved_pictures(book: Book) -> list[ApprovedPicture]:
    """In reading order. A picture that was blocked, or lost its licence, since it was accepted is left out."""
    curation = curation_of(book)
    names = approvers(curation)
    return [
        ApprovedPicture(
            one.subsection,
            one.paragraph,
            one.place,
            one.entry,
            one.caption,
            one.alt or one.caption,
            one.alt_generated,
            licence_note(one),
            names.get((one.subsection.section_id, one.entry.image_id), ""),
        )
        for one in accepted(curation)
        if not obstacle(one, curation.policy)
    ]


def held_back(book: Book) -> list[str]:
    """A sentence on each accepted picture that `approved_pictures` leaves out."""
    curation = curation_of(book)
    reasons = [(one, obstacle(one, curation.policy)) for one in accepted(curation)]
    lost = orphans(curation).filter(state=Decision.State.ACCEPTED)
    reasons += [(one, "Its text is no longer in the book.") for one in lost]
    return [f"{one.entry.name}, in “{one.subsection}”, is left out. {why}" for one, why in reasons if why]


def curated_run(book: Book, user: User | None = None) -> Run:
    """The book as it would be exported, own figures included, over the sections that gained a picture."""
    approved = approved_pictures(book)
    if not approved:
        raise InputError("No picture has been accepted yet.")
    sections = list(sections_with_text(book).filter(pk__in={one.subsection.section_id for one in approved}))
    placements = gold_placements(sections) + [
        Placement(subsection=one.subsection, paragraph=one.paragraph, image=one.entry.image, name=one.entry.name)
        for one in approved
    ]
    placements.sort(key=lambda row: row.place)
    return store_run(book, Method.CURATED, Method.CURATED.label, sections, placements, user=user)
