"""One section under review: its text, scores and decisions, and the suggestions that fit around them."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from django.http import Http404

from assignment.curation import log, order
from assignment.curation.book_pictures import BookPictures
from assignment.curation.revisions import curation_of
from assignment.curation.scores import NO_SCORES, Candidate, Learned, StoredScores, corrected
from assignment.models.curation import Decision
from assignment.solver.choice import SectionCandidates, SubsectionCandidates, choose
from assignment.solver.objectives import Option
from enrich_site.errors import InputError
from retrieval.books.concepts import Mentions, distinct
from retrieval.books.queries import sections_with_text
from retrieval.models.books import Book, Figure, Subsection


class Suggestion(NamedTuple):
    unit: int  # its subsection's position
    image: str


class SectionReview:
    """Reads the section as it stands, and writes nothing."""

    def __init__(self, book_pictures: BookPictures, section_id: int) -> None:
        self.book_pictures = book_pictures
        self.curation = book_pictures.curation
        self.curated = book_pictures.sections[section_id]
        self.version = self.curated.version

        self.section = sections_with_text(self.curation.book).get(pk=section_id)
        self.subsections = list(self.section.subsections.all())
        self.figures: list[Figure] = []
        self.listed_concepts: list[str] = []  # with repeats, which makes them cheap to compare
        for subsection in self.subsections:
            self.figures += subsection.figures.all()
            self.listed_concepts += subsection.concepts
        self.concepts = distinct(self.listed_concepts)

        self.scores: StoredScores = self.curated.scores or NO_SCORES
        self.learn(self.curated.learned)

        standing = log.standing(self.curation).filter(subsection__section=section_id)
        standing = standing.select_related("subsection__section", "paragraph", "entry__image__rating_summary", "editor")
        self.decisions = {decision.entry.image_id: decision for decision in standing}
        self.kept = order.arranged(decision for decision in standing if decision.state in log.IN_THE_BOOK)

    def learn(self, learned: Learned | None) -> None:
        """Correct the stored chances by this, in place of any earlier correction. Nothing is saved."""
        self.curated.learned = learned
        self._shortlists: list[list[Candidate]] = []
        self.candidates: list[Candidate] = []
        for rows in self.scores["candidates"]:
            shortlist = [Candidate(*row) for row in rows]
            if learned:
                shortlist = corrected(shortlist, learned)
            self._shortlists.append(shortlist)
            self.candidates += shortlist

    @property
    def is_scored(self) -> bool:
        return self.curated.scores is not None

    @property
    def concepts_changed(self) -> bool:
        """Whether the concepts have been corrected since the section was scored."""
        return self.scores["concepts"] != self.concepts

    @property
    def least_chance(self) -> float:
        """Of a suggestion: the one that gives the number that an editor asked for, or else Enrich's own."""
        if self.curation.least_chance is None:
            return self.scores["fits"]
        return self.curation.least_chance

    @property
    def weak_chance(self) -> float:
        """Below this, a picture is neither suggested nor listed as a weaker match."""
        return self.scores.get("weak", self.scores["fits"])

    @property
    def rejected(self) -> list[Decision]:
        """The pictures that an editor has turned down or removed here, the last one first."""
        rejections = [decision for decision in self.decisions.values() if decision.state not in log.IN_THE_BOOK]
        return rejections[::-1]

    @property
    def closed_subsections(self) -> set[int]:
        """The ids of those where an editor wants no picture."""
        closing = [decision for decision in self.decisions.values() if decision.state == Decision.State.CLOSED]
        return {decision.subsection_id for decision in closing}

    def find_subsection(self, key: str) -> Subsection:
        for subsection in self.subsections:
            if subsection.key == key:
                return subsection
        raise InputError(f"This section has no subsection “{key}”.")

    def shortlist(self, subsection: Subsection) -> list[Candidate]:
        """Best first; empty until the section is scored."""
        return self._shortlists[subsection.position] if self._shortlists else []

    def fitting_entries(self) -> list[int]:
        """The candidates that fit well enough to be suggested, in the order of their ids."""
        return sorted({candidate.entry for candidate in self.candidates if candidate.chance >= self.least_chance})

    def available_entries(self) -> set[int]:
        """The candidates that are not blocked, in the book already, or decided on here at any size."""
        decided = {decision.entry.image.group for decision in self.decisions.values()}
        unused = self.book_pictures.unused({candidate.entry for candidate in self.candidates}, self.section.pk)
        return {entry_id for entry_id, group in unused.items() if group not in decided}

    def concepts_of(self, image: str, caption: str) -> list[str]:
        """What a picture covers by its scores or its caption, which is all there is for one outside the shortlists."""
        scored = self.scores["covers"].get(image, [])
        named = self._mentions.within(caption)
        return [concept for at, concept in enumerate(self.concepts) if at in named or concept in scored]

    def covered_with(self, decisions: Iterable[Decision]) -> set[str]:
        """The concepts of the book's own figures and of these pictures."""
        pictures: list[Figure | Decision] = [*self.figures, *decisions]
        covered = set()
        for picture in pictures:
            covered.update(self.concepts_of(picture.entry.image_id, picture.caption))
        return covered

    def solve(self) -> list[Suggestion]:
        """The suggestions for this section: the stored ones while they hold, or else from what other sections leave."""
        solved_with = self.curated.solved_with
        if solved_with and self.book_pictures.suggestions_hold(self.section.pk, self.listed_concepts):
            stored = [Suggestion(*pick) for pick in solved_with["picks"]]
            # The book may have been scored again between the reading of these and of the scores.
            shortlisted = {candidate.image for candidate in self.candidates}
            return [suggestion for suggestion in stored if suggestion.image in shortlisted]
        free = self.book_pictures.free(self.available_entries(), self.section.pk)
        [options] = choose([self.candidates_among(set(free))], self.least_chance)
        return [Suggestion(option.unit, option.image) for option in options]

    def candidates_among(self, entry_ids: Collection[int]) -> SectionCandidates:
        """The solver's input: these entries, around the book's figures and the editor's choices."""
        figure_counts = Counter(figure.subsection_id for figure in self.figures)
        displacing = [decision for decision in self.kept if not decision.beside]
        kept_counts = Counter(decision.subsection_id for decision in displacing)
        closed = self.closed_subsections
        subsections = []
        for unit, most in enumerate(self.scores["budgets"]):
            subsection = self.subsections[unit]
            candidates = SubsectionCandidates(
                options=self._options(subsection),
                most=0 if subsection.pk in closed else most,
                figures=figure_counts[subsection.pk],
                taken=kept_counts[subsection.pk],
            )
            subsections.append(candidates)
        return SectionCandidates(
            subsections,
            fits=self.scores["fits"],
            weak=self.weak_chance,
            beta=self.scores["beta"],
            covered=frozenset(self.covered_with(displacing)),
            unavailable=frozenset(candidate.image for candidate in self.candidates if candidate.entry not in entry_ids),
        )

    def _options(self, subsection: Subsection) -> list[Option]:
        options = []
        for candidate in self.shortlist(subsection):
            if candidate.chance >= self.weak_chance:
                concepts = frozenset(self.scores["covers"].get(candidate.image, ()))
                options.append(Option(subsection.position, candidate.image, candidate.chance, concepts))
        return options

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(self.concepts, self.curation.book.language)


def all_reviews(book_pictures: BookPictures) -> list[SectionReview]:
    return [SectionReview(book_pictures, section_id) for section_id in book_pictures.sections]


def review_or_404(book: Book, section_id: int) -> SectionReview:
    book_pictures = BookPictures(curation_of(book))
    if section_id not in book_pictures.sections:
        raise Http404("This book has no such section.")
    return SectionReview(book_pictures, section_id)
