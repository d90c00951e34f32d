"""Scoring a book and running the systems on it."""

from collections.abc import Sequence
from functools import cached_property

from assignment.models.runs import Placement, Run
from assignment.models.systems import Method, System
from assignment.runs.budgets import budget_of, budget_units, free_units
from assignment.runs.identity import ranking_method, run_parameters, system_of
from assignment.runs.plan import MOST_PICTURES, Budget, Plan, Scope, TextUnit, chosen_ranker
from assignment.runs.store import NewRun, gold_placements, paragraph_before, store_runs
from assignment.solver.sections import ScoredSection, Unit
from assignment.solver.systems import SYSTEMS, Pick, Settings, choose_freely
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.progress import SILENT, Progress
from retrieval.alignment.paragraphs import ParagraphFinder, Reason
from retrieval.encoders.registry import encoder_revision, find_encoder
from retrieval.models.books import Book, Section
from retrieval.ranking.bank import load_bank
from retrieval.ranking.choosing import chosen_collections, chosen_sections
from retrieval.ranking.covering import covered_concepts
from retrieval.ranking.scoring import CANDIDATES, score_sections
from retrieval.ranking.shortlist import Phrase, Shortlist

DEPTHS = (CANDIDATES, 4 * CANDIDATES, 16 * CANDIDATES)  # of the shortlists, until a fixed budget can be filled
MOST_IN_ONE_SECTION = 5_000  # placing them takes a square matrix


def assign(book: Book, plan: Plan, progress: Progress = SILENT, user: User | None = None) -> list[Run]:
    """A run for each system of the plan. If one fails or the work is cancelled, none is stored."""
    sections = chosen_sections(book, plan.sections)
    new_runs = []
    assigner = None  # Gold alone needs no bank and no encoder.
    for method in dict.fromkeys(plan.systems):
        if method == Method.GOLD:
            new_runs.append(NewRun(System(method=Method.GOLD), sections, gold_placements(sections)))
            continue
        if assigner is None:
            assigner = Assigner(book, sections, plan, progress)
        new_runs.append(assigner.run(method))
    return store_runs(book, new_runs, user, progress)


def shortfalls(runs: Sequence[Run]) -> list[str]:
    """A note for each run that placed fewer pictures than it had places, or than were asked for."""
    notes = []
    for run in runs:
        places = run.parameters.get("places", 0)
        empty = places - run.placements.count()
        if empty > 0:
            notes.append(f"{run.label} left {empty} of {places} places empty: there are too few different pictures.")
        elif not places and run.parameters.get("budget") == Budget.PREDICTED:
            notes.append(f"{run.label} placed nothing: no picture in the bank fits the text well enough.")
        elif places < run.parameters.get("about", 0):
            notes.append(f"{run.label} placed {places} of about {run.parameters['about']}: no more pictures match.")
    return notes


class Assigner:
    """Runs any number of systems on one plan. Systems that rank by the same method share their shortlists."""

    def __init__(self, book: Book, sections: list[Section], plan: Plan, progress: Progress) -> None:
        self.book = book
        self.sections = sections
        self.plan = plan
        self.progress = progress
        self.budget = budget_of(book, plan)
        self.encoder = find_encoder(plan.encoder)
        self.ranker = chosen_ranker(plan)
        self.bank = load_bank(book, chosen_collections(plan.collections), plan.caption_set, progress)
        self.paragraph_finder = ParagraphFinder(book.language, self.bank)
        self._shortlists: dict[tuple[str, int], list[Shortlist]] = {}

    def run(self, method: str) -> NewRun:
        """The unsaved run of one system."""
        units = self._units()
        if method == Method.ENRICH and self.budget == Budget.PREDICTED and not self._has_method_settings():
            placements = self._left_to_itself
        else:
            placements = self._fill(method, units)
        system = system_of(method, self.plan, self.encoder, encoder_revision(self.encoder), self.ranker, self.sections)
        parameters = run_parameters(system, self.plan, self.budget, _places(units), self.bank, self.sections)
        return NewRun(system, self.sections, placements, parameters)

    def free_sections(self) -> list[ScoredSection]:
        """What Enrich chooses from when it is left to itself."""
        units = [free_units(section) for section in self.sections]
        return self._scored(Method.ENRICH, CANDIDATES, units, tau=None)

    @cached_property
    def _left_to_itself(self) -> list[Placement]:
        """The predicted budget. No method setting changes it, so runs that differ in one can be compared."""
        scored = self.free_sections()
        self.progress.start(f"Placing pictures: {Method.ENRICH.label}")
        return self._placements(Method.ENRICH, choose_freely(scored, self.plan.about), scored)

    def _has_method_settings(self) -> bool:
        plan = self.plan
        if plan.beta is not None or plan.tau is not None:
            return True
        return plan.unit != TextUnit.SUBSECTION or plan.scope != Scope.SECTION

    def _fill(self, method: str, units: list[list[Unit]]) -> list[Placement]:
        """The system's pictures for exactly these budgets, as far as the bank has enough."""
        for depth in DEPTHS:
            scored = self._scored(method, depth, units, self.plan.tau)
            self.progress.start(f"Placing pictures: {Method(method).label}")
            settings = Settings(beta=self.plan.beta, whole_book=self.plan.scope == Scope.BOOK, depth=2 * depth)
            picks = SYSTEMS[method](scored, settings)
            if len(picks) == _places(units) or self._bank_is_exhausted(picks, depth):
                break
        return self._placements(method, picks, scored)

    def _scored(self, method: str, depth: int, units: list[list[Unit]], tau: float | None) -> list[ScoredSection]:
        """The paper's systems, and any that is given a tau, keep the paper's cov."""
        shortlists = self._shortlists_of(method, depth)
        covers: Sequence[list[frozenset[str]] | None] = [None] * len(shortlists)
        if method == Method.ENRICH and tau is None:
            covers = covered_concepts(shortlists, self.bank, self.encoder, self.book.language, self.progress)
        scored = []
        for shortlist, section_units, section_covers in zip(shortlists, units, covers, strict=True):
            scored.append(ScoredSection(shortlist, section_units, tau, section_covers))
        return scored

    def _shortlists_of(self, method: str, depth: int) -> list[Shortlist]:
        """What the system `method` chooses from, with `depth` pictures shortlisted for each subsection."""
        ranking = ranking_method(method, self.plan)
        if (ranking, depth) not in self._shortlists:
            weights = self.ranker.weights if self.ranker else None
            shortlists = score_sections(self.sections, self.bank, ranking, self.encoder, self.progress, depth, weights)
            self._shortlists[ranking, depth] = shortlists
        return self._shortlists[ranking, depth]

    def _units(self) -> list[list[Unit]]:
        """Each section's units. Refuses a budget that is too large, or empty."""
        predicted = self._left_to_itself if self.budget == Budget.PREDICTED else []
        units = budget_units(self.book, self.sections, self.plan, predicted)
        places = _places(units)
        most = MOST_IN_ONE_SECTION if self.plan.scope == Scope.BOOK else MOST_PICTURES
        if places > most:
            raise InputError(f"This would place {places:,} pictures, and the limit is {most:,}. Choose fewer sections.")
        if not places and self.budget == Budget.GOLD:
            raise InputError("These sections have no figures to count. Choose a predicted or a fixed budget.")
        return units

    def _bank_is_exhausted(self, picks: Sequence[Pick], depth: int) -> bool:
        """Whether deeper shortlists could offer no other picture."""
        placed = {pick.image for pick in picks}
        return len(self.bank) <= max(depth, len(placed))

    def _placements(self, method: str, picks: Sequence[Pick], scored: Sequence[ScoredSection]) -> list[Placement]:
        placements = [self._placement(method, pick, scored[pick.section]) for pick in picks]
        placements.sort(key=lambda placement: (placement.place, -(placement.score or 0)))
        return placements

    def _placement(self, method: str, pick: Pick, scored: ScoredSection) -> Placement:
        unit = scored.units[pick.unit]
        subsection = self.sections[pick.section].subsections.all()[unit.subsection]
        concepts = []
        reason: Reason | Phrase | None = None
        # Across a whole book, a picture can land in a section that had not shortlisted it.
        if pick.image in scored.images:
            image = scored.images.index(pick.image)
            concepts = sorted(scored.covers[image])
            if method == Method.ENRICH and unit.paragraph is None:
                [reason] = self.paragraph_finder.find(subsection, scored.shortlist, [pick.image])
            else:
                reason = scored.passage(pick.unit, image)

        paragraph = unit.paragraph
        if paragraph is None:
            paragraph = reason.paragraph if reason else 0
        return Placement(
            subsection=subsection,
            paragraph=paragraph_before(subsection, paragraph + 1),
            image_id=pick.image,
            name=self.bank.names[self.bank.index[pick.image]],
            score=float(f"{pick.score:.6g}"),
            concepts=concepts,
        )


def _places(units: Sequence[Sequence[Unit]]) -> int:
    places = 0
    for section_units in units:
        places += sum(unit.budget for unit in section_units)
    return places
