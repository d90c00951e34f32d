"""What a section's page shows, and where on it the keyboard's focus goes."""

from dataclasses import replace
from typing import Any, NamedTuple

from assignment.curation import order
from assignment.curation.cards import SUGGESTED, Card, concept_states
from assignment.curation.decide import Action, last_step
from assignment.curation.overview import section_progress
from assignment.curation.review import SectionReview
from assignment.curation.weaker import weaker_matches
from assignment.models.curation import Decision
from enrich_site.models import User
from retrieval.models.books import Figure, Paragraph, Subsection

NEIGHBOURS = 12  # the sections on each side that the page lists


class PlaceInText(NamedTuple):
    """The pictures between two paragraphs, and the second of these."""

    is_open: bool  # whether a picture may go here
    figures: list[Figure]
    cards: list[Card]
    later_figures: list[Figure]
    paragraph: Paragraph | None  # none at the subsection's end

    @property
    def placed_count(self) -> int:
        """How many of the cards an editor has put here. They come first, and can be ordered."""
        return sum(card.state != SUGGESTED for card in self.cards)


def page_context(review: SectionReview, cards: list[Card], user: User) -> dict[str, Any]:
    rows = section_progress(review.book_pictures)
    position = [row.section for row in rows].index(review.section)
    earlier = rows[:position]
    later = rows[position + 1 :]
    waiting = [card for card in cards if card.is_open]
    # Only here is an accepted picture that is kept out of the export counted as one to review.
    this_row = replace(rows[position], accepted=len(cards) - len(waiting), waiting=len(waiting))
    gaps = order.Gaps(review.curation.book)
    return {
        "book": review.curation.book,
        "review": review,
        "parts": [(subsection, _places(subsection, cards, gaps)) for subsection in review.subsections],
        # As pairs, or the template would look up a concept called "items".
        "concepts": list(concept_states(review, cards).items()),
        "weaker": weaker_matches(review, cards),
        "rows": [*earlier[-NEIGHBOURS:], this_row, *later[:NEIGHBOURS]],
        "section_count": len(rows),
        "waiting": this_row.waiting,
        "accepted": this_row.accepted,
        "can_undo": bool(last_step(review, user)),
        "previous": earlier[-1].section if earlier else None,
        "next": later[0].section if later else None,
        "next_waiting": next((row.section for row in later + earlier if row.waiting), None),
        "focus": _card_id(waiting[0]) if waiting else "",
    }


def focus_after_decision(cards: list[Card], changed: Card, action: str) -> str:
    """The id of the element that the editor's next key is for."""
    if action in (Action.PLACE, Action.DESCRIBE, Action.RESTORE):
        return _card_id(changed)
    waiting = [card for card in cards if card.is_open]
    if action == Action.REJECT:
        here = [card for card in waiting if card.subsection == changed.subsection]
        return _card_id(here[0]) if here else _add_picture_id(changed.subsection)
    later = [card for card in waiting if card.subsection.position >= changed.subsection.position]
    if later:
        return _card_id(later[0])
    if waiting:
        return _card_id(waiting[0])
    return _card_id(changed) if action == Action.ACCEPT else _add_picture_id(changed.subsection)


def focus_after_undo(cards: list[Card], undone: Decision) -> str:
    for card in cards:
        if card.entry.image_id == undone.entry.image_id:
            return _card_id(card)
    return _add_picture_id(undone.subsection)


def _places(subsection: Subsection, cards: list[Card], gaps: order.Gaps) -> list[PlaceInText]:
    paragraphs = list(subsection.paragraphs.all())
    places = []
    for place, paragraph in enumerate([*paragraphs, None]):
        is_open = order.open_place(paragraphs, place) == place
        cards_here = [card for card in cards if card.subsection == subsection and card.place == place]
        figures = [figure for figure in subsection.figures.all() if figure.place == place]
        later_figures = []
        if figures and cards_here:
            gap = gaps.at(subsection, place)
            figures = gap.figures_before
            later_figures = gap.figures_after
        places.append(PlaceInText(is_open, figures, cards_here, later_figures, paragraph))
    return places


def _card_id(card: Card) -> str:
    return f"picture-{card.entry.image_id}"


def _add_picture_id(subsection: Subsection) -> str:
    return f"add-picture-{subsection.pk}"
