"""The cards on which an editor sees a section's pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet

from assignment.curation import log, order
from assignment.curation.review import SectionReview
from assignment.curation.scores import NO_PARAGRAPH
from assignment.curation.wording import offered_words, untranslated_from
from assignment.layout.layouts import Layout, layouts_of
from assignment.models.curation import Decision
from retrieval.captions.writing import stored_drafts
from retrieval.models.books import Paragraph, Subsection
from retrieval.models.images import Entry

SUGGESTED = "suggested"


@dataclass
class Card:
    """A picture at a place in the text, with the reasons for and against it."""

    entry: Entry
    subsection: Subsection
    place: int  # how many paragraphs stand before it
    rank: float = 0  # orders the editor's pictures at one place, which stand before any suggestion
    state: str = SUGGESTED  # or a `Decision.State`
    beside: bool = False  # as `Decision.beside`
    size: str = ""
    crop: list[float] = field(default_factory=list)
    layout: Layout | None = None
    caption: str = ""
    alt: str = ""
    alt_generated: bool = False
    alt_read: bool = False
    untranslated_from: str = ""  # the language of the caption or alt text, if it is not the book's
    objection: str = ""  # why accepting it takes a licence note
    licence_note: str = ""
    obstacle: str = ""  # what keeps it out of the export
    decided_by: str = ""
    used_elsewhere: bool = False
    concepts: list[str] = field(default_factory=list)
    chance: float | None = None
    weak: bool = False  # whether Enrich, left to itself, would not suggest it for its chance
    passage: str = ""  # the sentences that it matches best
    passage_paragraph: int | None = None

    @property
    def is_open(self) -> bool:
        """Whether it is still to review."""
        return self.state != Decision.State.ACCEPTED or bool(self.obstacle)


def shown_entries() -> QuerySet[Entry]:
    return Entry.objects.select_related("image__rating_summary")


def solve_cards(review: SectionReview) -> list[Card]:
    """The editor's pictures and the solver's suggestions around them, in reading order."""
    chosen = review.solve()
    entry_ids = {candidate.image: candidate.entry for candidate in review.candidates}
    entries = shown_entries().in_bulk([entry_ids[option.image] for option in chosen])
    drafts = stored_drafts(option.image for option in chosen)
    cards = [_kept_card(review, decision) for decision in review.kept]
    for option in chosen:
        entry = entries[entry_ids[option.image]]
        cards.append(_suggested_card(review, entry, review.subsections[option.unit], drafts))
    _lay_out(cards)
    return sorted(cards, key=lambda card: (card.subsection.position, card.place))


def next_candidates(review: SectionReview, subsection: Subsection) -> list[Card]:
    """The best pictures for a subsection after those that are shown, however unlikely."""
    suggested = {option.image for option in review.solve()}
    available = review.available_entries()
    entry_ids = []
    for candidate in review.shortlist(subsection):
        if candidate.entry in available and candidate.image not in suggested:
            entry_ids.append(candidate.entry)
    entries = shown_entries().in_bulk(entry_ids)
    return cards_for(review, [entries[entry_id] for entry_id in entry_ids if entry_id in entries], subsection)


def cards_for(review: SectionReview, entries: Sequence[Entry], subsection: Subsection) -> list[Card]:
    """Each picture as it stands in this section, or else as it would be suggested for this subsection."""
    drafts = stored_drafts(entry.image_id for entry in entries)
    cards = []
    for entry in entries:
        decision = review.decisions.get(entry.image_id)
        if decision and decision.state in log.IN_THE_BOOK:
            cards.append(_kept_card(review, decision))
        else:
            cards.append(_suggested_card(review, entry, subsection, drafts))
    _lay_out(cards)
    return cards


def card_for(review: SectionReview, entry: Entry, subsection: Subsection) -> Card:
    [card] = cards_for(review, [entry], subsection)
    return card


def restored_card(review: SectionReview, rejection: Decision) -> Card:
    """A rejected picture as it was, with its place and words. It has to be accepted anew."""
    card = _kept_card(review, rejection)
    card.state = Decision.State.PINNED
    card.beside = True
    return card


def concept_states(review: SectionReview, cards: Sequence[Card]) -> dict[str, str]:
    """Each of the section's concepts as `missing`, `suggested` or `pictured`, in that order.

    A heading names its whole subsection, so it needs no other picture than one that stands there.
    """
    accepted = [decision for decision in review.kept if decision.state == Decision.State.ACCEPTED]
    pictured = review.covered_with(accepted)
    illustrated = {picture.subsection_id for picture in review.figures} | {own.subsection_id for own in accepted}
    pictured.update(subsection.title for subsection in review.subsections if subsection.pk in illustrated)
    on_cards = set()
    for card in cards:
        on_cards.update([*card.concepts, card.subsection.title])
    groups = {
        "missing": set(review.concepts) - on_cards - pictured,
        SUGGESTED: on_cards - pictured,
        "pictured": pictured,
    }
    states = {}
    for state, members in groups.items():
        for concept in review.concepts:
            if concept in members:
                states[concept] = state
    return states


def _lay_out(cards: Sequence[Card]) -> None:
    for card, layout in zip(cards, layouts_of(cards), strict=True):
        card.layout = layout


def _kept_card(review: SectionReview, decision: Decision) -> Card:
    card = _matched_card(review, decision.entry, review.subsections[decision.subsection.position])
    card.state = decision.state
    card.place = decision.place
    card.rank = decision.rank
    card.beside = decision.beside
    card.size = decision.size
    card.crop = decision.crop
    card.caption = decision.caption
    card.alt = decision.alt
    card.alt_generated = decision.alt_generated
    card.alt_read = decision.alt_read
    card.untranslated_from = untranslated_from(decision.entry, review.curation.book, card.caption, card.alt)
    card.licence_note = log.licence_note(decision)
    card.obstacle = log.obstacle(decision, review.curation.policy)
    card.decided_by = decision.editor.username if decision.editor else ""
    card.concepts = review.concepts_of(decision.entry.image_id, decision.caption)
    return card


def _suggested_card(review: SectionReview, entry: Entry, subsection: Subsection, drafts: dict[str, str]) -> Card:
    card = _matched_card(review, entry, subsection)
    offered = offered_words(entry, review.curation.book)
    card.caption = offered.caption
    card.alt = offered.alt
    card.untranslated_from = untranslated_from(entry, review.curation.book, card.caption, card.alt)
    if not card.alt and entry.image_id in drafts:
        card.alt = drafts[entry.image_id]
        card.alt_generated = True
    card.concepts = review.concepts_of(entry.image_id, entry.caption)
    return card


def _matched_card(review: SectionReview, entry: Entry, subsection: Subsection) -> Card:
    """A card after the paragraph that the picture matches best, or else at the subsection's end."""
    paragraphs = list(subsection.paragraphs.all())
    card = Card(entry, subsection, place=len(paragraphs))
    card.objection = log.objection(entry, review.curation.policy)
    card.used_elsewhere = review.book_pictures.is_shown_elsewhere(entry.image.group, review.section.pk)
    match = next((candidate for candidate in review.shortlist(subsection) if candidate.image == entry.image_id), None)
    if match is None:
        return card
    card.chance = match.chance
    card.weak = match.chance < review.scores["fits"]
    if match.paragraph != NO_PARAGRAPH:
        paragraph = paragraphs[match.paragraph]
        card.passage = _whole_sentences(paragraph, match.start, match.end)
        card.passage_paragraph = paragraph.pk
        card.place = order.open_place(paragraphs, match.paragraph + 1)
    return card


def _whole_sentences(paragraph: Paragraph, start: int, end: int) -> str:
    """The text from `start` to `end`, widened to the sentences that it touches."""
    touched = [(first, last) for first, last in paragraph.sentences if first < end and last > start]
    if touched:
        start = touched[0][0]
        end = touched[-1][1]
    return paragraph.text[start:end].strip()
