"""One section as its editor sees it: the decisions so far, and suggestions solved around them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypedDict

from django.db.models import QuerySet

from assignment.curation import log
from assignment.models.curation import Decision, Worksheet
from assignment.solver.objectives import Option, Problem
from assignment.solver.search import local_search
from retrieval.books.concepts import Mentions, distinct
from retrieval.books.queries import sections_with_text
from retrieval.captions.writing import stored_drafts
from retrieval.models.books import Figure, Paragraph, Subsection
from retrieval.models.images import Entry

SUGGESTED = "suggested"


class Candidate(NamedTuple):
    entry: int
    image: str
    chance: float
    paragraph: int  # with `start` and `end`, the passage that it matches best; -1 if there is no text
    start: int
    end: int


class Scores(TypedDict):
    """All that solving a section again takes, so that no model or vector is touched."""

    concepts: list[str]
    covers: dict[str, list[str]]  # by picture
    budgets: list[int]  # by subsection
    candidates: list[list[Candidate]]  # by subsection, best first
    beta: float
    fits: float  # the least chance that is worth a suggestion


NO_SCORES = Scores(concepts=[], covers={}, budgets=[], candidates=[], beta=0, fits=1)


@dataclass
class Card:
    """A picture at a place in the text, with the reasons for and against it."""

    entry: Entry
    subsection: Subsection
    place: int
    state: str = SUGGESTED
    caption: str = ""
    alt: str = ""
    alt_generated: bool = False
    objection: str = ""
    licence_note: str = ""
    obstacle: str = ""
    decided_by: str = ""
    used_elsewhere: bool = False
    concepts: list[str] = field(default_factory=list)
    chance: float | None = None
    passage: str = ""
    passage_paragraph: int | None = None

    @property
    def is_open(self) -> bool:
        return self.state != Decision.State.ACCEPTED or bool(self.obstacle)


def shown_entries() -> QuerySet[Entry]:
    return Entry.objects.select_related("image__rating_summary")


class Board:
    def __init__(self, worksheet: Worksheet) -> None:
        self.worksheet, self.curation = worksheet, worksheet.curation
        self.section = sections_with_text(self.curation.book).get(pk=worksheet.section_id)
        self.subsections = list(self.section.subsections.all())
        self.concepts = distinct(concept for one in self.subsections for concept in one.concepts)
        self.scores: Scores = worksheet.scores or NO_SCORES
        self.ranked = [[Candidate(*row) for row in rows] for rows in self.scores["candidates"]]
        standing = log.standing(self.curation)
        here = standing.filter(subsection__section=self.section)
        here = here.select_related("subsection", "paragraph", "entry__image__rating_summary", "editor")
        self.decisions = {decision.entry.image_id: decision for decision in here}
        self.kept = [decision for decision in self.decisions.values() if decision.state in log.IN_THE_BOOK]
        self.figures = [figure for one in self.subsections for figure in one.figures.all()]
        self.pictures: list[Figure | Decision] = [*self.figures, *self.kept]
        self.groups_elsewhere = {
            group
            for rows in (standing.filter(state__in=log.IN_THE_BOOK), Figure.objects.all())
            for group in rows.filter(subsection__section__book=self.curation.book_id)
            .exclude(subsection__section=self.section)
            .values_list("entry__image__group", flat=True)
        }

    @property
    def stale(self) -> bool:
        """Whether the concepts have been corrected since the section was scored."""
        return self.scores["concepts"] != self.concepts

    @cached_property
    def available(self) -> set[int]:
        """The candidates' entries, less what is blocked, is in the book already, or was rejected here."""
        # The book's collection also has the pictures of its exercises, which are no `Figure`.
        own = Entry.objects.filter(collection=self.curation.book.collection_id).values_list("image__group", flat=True)
        taken = {*own, *self.groups_elsewhere, *(one.entry.image.group for one in self.decisions.values())}
        entries = Entry.objects.filter(pk__in={one.entry for ranked in self.ranked for one in ranked})
        rows = entries.values_list("pk", "image__group", "image__blocked")
        return {pk for pk, group, blocked in rows if not blocked and group not in taken}

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(self.concepts)

    def covers(self, image: str, caption: str = "") -> list[str]:
        """By its scores, and by its caption, which is all there is for a picture from outside the shortlist."""
        scored, named = self.scores["covers"].get(image, []), self._mentions.within(caption)
        return [concept for at, concept in enumerate(self.concepts) if at in named or concept in scored]

    def covered(self, decisions: Iterable[Decision]) -> set[str]:
        """The concepts of the book's own figures and of these pictures."""
        pictures: list[Figure | Decision] = [*self.figures, *decisions]
        return {concept for one in pictures for concept in self.covers(one.entry.image_id, one.caption)}

    def problem(self, reserved: frozenset[str] = frozenset()) -> Problem:
        """Filling the places that the book's figures and the editor's choices leave, with no `reserved` picture.

        Where its own figures fill a subsection, it may still get one picture, for a concept that has none.
        """
        own, kept = (Counter(one.subsection_id for one in group) for group in (self.figures, self.kept))
        closed = {one.subsection_id for one in self.decisions.values() if one.state == Decision.State.CLOSED}
        covered = frozenset(self.covered(self.kept))
        options, budgets = [], []
        for unit, (subsection, budget) in enumerate(zip(self.subsections, self.scores["budgets"], strict=False)):
            room = budget - own[subsection.pk]
            budgets.append(0 if subsection.pk in closed or not budget else max(0, max(room, 1) - kept[subsection.pk]))
            for one in self.ranked[unit]:
                concepts = frozenset(self.scores["covers"].get(one.image, ()))
                free = one.entry in self.available and one.image not in reserved
                if free and one.chance >= self.scores["fits"] and (room > 0 or concepts - covered):
                    options.append(Option(unit, one.image, one.chance, concepts))
        return Problem(options, budgets, self.scores["beta"], fill=False, covered=covered)

    @cached_property
    def cards(self) -> list[Card]:
        """The editor's pictures and the suggestions, in reading order."""
        others = self.curation.worksheets.exclude(pk=self.worksheet.pk).values_list("suggested", flat=True)
        chosen = local_search(self.problem(frozenset(image for images in others for image in images)))
        if (images := sorted(option.image for option in chosen)) != self.worksheet.suggested:
            Worksheet.objects.filter(pk=self.worksheet.pk, version=self.worksheet.version).update(suggested=images)
        entry_of = {one.image: one.entry for ranked in self.ranked for one in ranked}
        entries, drafts = shown_entries().in_bulk([entry_of[image] for image in images]), stored_drafts(images)
        cards = [self._card(one.entry, one.subsection, drafts) for one in self.kept]
        cards += [self._card(entries[entry_of[one.image]], self.subsections[one.unit], drafts) for one in chosen]
        return sorted(cards, key=lambda card: (card.subsection.position, card.place))

    def candidates(self, subsection: Subsection) -> list[Card]:
        """The next best pictures for a subsection, however unlikely."""
        left = self.available - {card.entry.pk for card in self.cards}
        ranked = self.ranked[subsection.position] if self.ranked else []
        entries = shown_entries().in_bulk([one.entry for one in ranked if one.entry in left])
        return self.offers([entries[one.entry] for one in ranked if one.entry in entries], subsection)

    def offers(self, entries: Sequence[Entry], subsection: Subsection) -> list[Card]:
        drafts = stored_drafts(entry.image_id for entry in entries)
        return [self._card(entry, subsection, drafts) for entry in entries]

    def card(self, entry: Entry, subsection: Subsection) -> Card:
        """The picture as it stands in this section, or as it would be offered for this subsection."""
        return self.offers([entry], subsection)[0]

    def _card(self, entry: Entry, subsection: Subsection, drafts: dict[str, str]) -> Card:
        decision = self.decisions.get(entry.image_id)
        if decision is not None and decision in self.kept:
            entry, subsection = decision.entry, self.subsections[decision.subsection.position]
        paragraphs = list(subsection.paragraphs.all())
        card = Card(entry, subsection, len(paragraphs), objection=log.objection(entry, self.curation.policy))
        card.used_elsewhere = entry.image.group in self.groups_elsewhere
        ranked = self.ranked[subsection.position] if self.ranked else []
        if match := next((one for one in ranked if one.image == entry.image_id), None):
            card.chance = match.chance
            if match.paragraph >= 0:
                card.passage = _whole_sentences(paragraphs[match.paragraph], match.start, match.end)
                card.passage_paragraph, card.place = paragraphs[match.paragraph].pk, match.paragraph + 1
        if decision is not None and decision in self.kept:
            card.state, card.place = decision.state, decision.place
            card.caption, card.alt, card.alt_generated = decision.caption, decision.alt, decision.alt_generated
            card.licence_note = log.licence_note(decision)
            card.obstacle = log.obstacle(decision, self.curation.policy)
            card.decided_by = decision.editor.username if decision.editor else ""
            card.concepts = self.covers(entry.image_id, card.caption)
        else:
            generated = "" if entry.alt else drafts.get(entry.image_id, "")
            card.caption = entry.caption or subsection.title
            card.alt, card.alt_generated = entry.alt or generated, bool(generated)
            card.concepts = self.covers(entry.image_id, entry.caption)
        return card

    def concept_states(self) -> dict[str, str]:
        """Each concept as `missing`, `suggested` or `pictured`, in that order."""
        pictured = self.covered(one for one in self.kept if one.state == Decision.State.ACCEPTED)
        suggested = {concept for card in self.cards for concept in card.concepts}
        rank = {concept: 2 if concept in pictured else concept in suggested for concept in self.concepts}
        return {name: ("missing", SUGGESTED, "pictured")[rank[name]] for name in sorted(rank, key=rank.__getitem__)}


def _whole_sentences(paragraph: Paragraph, start: int, end: int) -> str:
    touched = [(first, last) for first, last in paragraph.sentences if first < end and last > start] or [(start, end)]
    return paragraph.text[touched[0][0] : touched[-1][1]].strip()
