"""A section's second list: pictures that may fit, but that are not suggested."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from assignment.curation.cards import Card
from assignment.curation.review import SectionReview
from assignment.curation.scores import Candidate
from retrieval.models.books import Subsection
from retrieval.models.images import Entry

MOST_PER_SUBSECTION = 4


class WeakerMatch(NamedTuple):
    entry: Entry
    subsection: Subsection
    chance: float


def weaker_matches(review: SectionReview, cards: Sequence[Card]) -> list[WeakerMatch]:
    """In reading order, each picture once, where it matches best. `cards` are those that the section shows."""
    weaker = _weaker_candidates(review)
    free = set(review.book_pictures.free({candidate.entry for _, candidate in weaker}, review.section.pk))
    entries = Entry.objects.select_related("image").in_bulk(free)
    seen_groups = {card.entry.image.group for card in cards}
    seen_groups.update(decision.entry.image.group for decision in review.decisions.values())
    counts: Counter[Subsection] = Counter()
    matches = []
    for subsection, candidate in weaker:
        entry = entries.get(candidate.entry)
        if entry is None or entry.image.group in seen_groups or counts[subsection] == MOST_PER_SUBSECTION:
            continue
        seen_groups.add(entry.image.group)
        counts[subsection] += 1
        matches.append(WeakerMatch(entry, subsection, candidate.chance))
    return sorted(matches, key=lambda match: match.subsection.position)


def _weaker_candidates(review: SectionReview) -> list[tuple[Subsection, Candidate]]:
    """Best first, for the subsections that may get a picture."""
    closed = review.closed_subsections
    weaker = []
    for subsection in review.subsections:
        if subsection.pk in closed or not subsection.paragraphs.all():
            continue
        for candidate in review.shortlist(subsection):
            if candidate.chance >= review.weak_chance:
                weaker.append((subsection, candidate))
    return sorted(weaker, key=lambda pair: -pair[1].chance)
