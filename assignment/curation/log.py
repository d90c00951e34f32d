"""Reading the log of decisions, and judging a picture by the book's licence policy."""

from django.db.models import Exists, Max, OuterRef, QuerySet

from assignment.models.curation import Curation, Decision, Policy
from retrieval.models.books import Figure
from retrieval.models.images import Entry

IN_THE_BOOK = (Decision.State.ACCEPTED, Decision.State.PINNED)


def live(curation: Curation) -> QuerySet[Decision]:
    """The decisions that have not been undone, in any revision."""
    return curation.decisions.filter(undone=False)


def latest(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    """Of these decisions, the one that holds for each picture in each section."""
    by_picture = decisions.order_by().values("subsection__section", "entry__image")
    last = by_picture.annotate(last=Max("pk")).values("last")
    return Decision.objects.filter(pk__in=last)


def standing(curation: Curation) -> QuerySet[Decision]:
    """The decisions that hold in the current text.

    A picture that has become one of its section's own figures, because an exported book was imported
    again, needs no decision any more.
    """
    printed = Figure.objects.filter(
        subsection__section=OuterRef("subsection__section"), entry__image__group=OuterRef("entry__image__group")
    )
    in_current_text = live(curation).filter(subsection__section__book=curation.book_id)
    return latest(in_current_text).exclude(Exists(printed))


def orphans(curation: Curation) -> QuerySet[Decision]:
    """Pictures whose text a revision has removed, unless placed anew. They return with their text."""
    left = live(curation).exclude(subsection__section__book=curation.book_id)
    placed = standing(curation).filter(state__in=IN_THE_BOOK).values("entry__image__group")
    lost = latest(left).filter(state__in=IN_THE_BOOK).exclude(entry__image__group__in=placed)
    return lost.select_related("subsection", "entry__image")


def approvers(curation: Curation) -> dict[tuple[int, str], str]:
    """By section and picture, who accepted it or gave its licence note. Moving or rewording it is no approval."""
    verdicts: dict[tuple[int, str], tuple[str, str]] = {}
    names = {}
    rows = live(curation).values_list(
        "subsection__section", "entry__image", "editor__username", "state", "licence_note"
    )
    for section_id, image, name, state, note in rows:
        picture = (section_id, image)
        if verdicts.get(picture) != (state, note):
            verdicts[picture] = (state, note)
            names[picture] = name or ""
    return names


def objection(entry: Entry, policy: str) -> str:
    """Why approving this picture takes a recorded decision; empty if it does not."""
    terms = entry.terms
    if not terms.known:
        return "Its licence is unknown."
    allowed = terms.free if policy == Policy.NON_COMMERCIAL else terms.commercial
    if not allowed or (terms.share_alike and policy == Policy.NO_SHARE_ALIKE):
        return f"The book's licence policy excludes {terms.label}."
    if terms.asks_for_credit and not (entry.author_name or entry.source):
        return f"{terms.label} asks for credit, but no author or source is recorded."
    return ""


def licence_note(decision: Decision) -> str:
    """The recorded decision, unless the licence that it was about has been changed since."""
    return decision.licence_note if decision.licence_seen == decision.entry.licence else ""


def obstacle(decision: Decision, policy: str) -> str:
    """What keeps an accepted picture out of the exported book; empty if nothing does."""
    if decision.entry.image.blocked:
        return "It has been blocked in the picture bank."
    return "" if licence_note(decision) else objection(decision.entry, policy)
