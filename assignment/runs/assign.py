"""Scoring a book and running the systems on it."""

from collections.abc import Sequence
from typing import Any

from django.urls import reverse

from assignment.models.runs import Placement, Run
from assignment.models.systems import Method, System
from assignment.runs.budgets import budget_of, budget_units
from assignment.runs.identity import ranking_method, run_parameters, system_of
from assignment.runs.plan import Budget, Plan, Scope
from assignment.runs.store import NewRun, gold_placements, paragraph_before, store_runs
from assignment.solver.sheets import Sheet, Unit
from assignment.solver.systems import SYSTEMS, Pick, Settings
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.progress import SILENT, Progress
from retrieval.encoders.registry import encoder_revision, find_encoder
from retrieval.models.books import Book, Section
from retrieval.ranking.bank import Bank, load_bank
from retrieval.ranking.choosing import chosen_collections, chosen_sections
from retrieval.ranking.scoring import CANDIDATES, score_sections
from retrieval.ranking.shortlist import Shortlist

DEPTHS = (CANDIDATES, 4 * CANDIDATES, 16 * CANDIDATES)  # of the shortlists, until a fixed budget can be filled
MOST_PICTURES = 20_000
MOST_IN_ONE_SECTION = 5_000  # placing them takes a square matrix


class Assigner:
    """Runs any number of systems on one plan, and scores once for each ranking method."""

    def __init__(self, book: Book, sections: list[Section], plan: Plan, progress: Progress) -> None:
        self.book, self.sections, self.plan, self.progress = book, sections, plan, progress
        self.budget = budget_of(book, plan)
        self.encoder = find_encoder(plan.encoder)
        self.bank = load_bank(book, chosen_collections(plan.collections), plan.caption_set, progress)
        self.shortlists: dict[tuple[str, int], list[Shortlist]] = {}
        self.units: dict[int, list[list[Unit]]] = {}

    def sheets(self, method: str, depth: int = CANDIDATES) -> list[Sheet]:
        if (at_least := int(method == Method.ENRICH)) not in self.units:
            self.units[at_least] = budget_units(self.book, self.sections, self.plan, at_least)
        units = self.units[at_least]
        wanted = sum(unit.budget for own in units for unit in own)
        most = MOST_IN_ONE_SECTION if self.plan.scope == Scope.BOOK else MOST_PICTURES
        if wanted > most:
            raise InputError(f"This would place {wanted:,} pictures, and the limit is {most:,}. Choose fewer sections.")
        if not wanted and self.budget == Budget.GOLD:
            raise InputError("These sections have no figures to count. Choose a predicted or a fixed budget.")
        if (key := (ranking_method(method, self.plan), depth)) not in self.shortlists:
            self.shortlists[key] = score_sections(self.sections, self.bank, key[0], self.encoder, self.progress, depth)
        return [Sheet(*pair, self.plan.tau) for pair in zip(self.shortlists[key], units, strict=True)]

    def run(self, method: str) -> NewRun:
        fill = method != Method.ENRICH or self.budget != Budget.PREDICTED
        for depth in DEPTHS:
            sheets = self.sheets(method, depth)
            self.progress.start(f"Placing pictures: {Method(method).label}")
            picks = SYSTEMS[method](sheets, Settings(self.plan.beta, self.plan.scope == Scope.BOOK, fill, 2 * depth))
            wanted = sum(unit.budget for sheet in sheets for unit in sheet.units)
            if not fill or len(picks) == wanted or len(self.bank) <= max(depth, len({pick.image for pick in picks})):
                break
        placements = [_placement(pick, sheets[pick.sheet], self.sections[pick.sheet], self.bank) for pick in picks]
        placements.sort(key=lambda row: (row.place, -(row.score or 0)))
        system = system_of(method, self.plan, self.encoder, encoder_revision(self.encoder))
        parameters = run_parameters(system, self.plan, self.budget, wanted, self.bank, self.sections)
        return NewRun(system, self.sections, placements, parameters)


def _placement(pick: Pick, sheet: Sheet, section: Section, bank: Bank) -> Placement:
    at, paragraph, _ = sheet.units[pick.unit]
    subsection = section.subsections.all()[at]
    # Across a whole book, a picture can land in a section that had not shortlisted it.
    image = sheet.images.index(pick.image) if pick.image in sheet.images else None
    if paragraph is None:
        passage = None if image is None else sheet.passage(pick.unit, image)
        paragraph = passage.paragraph if passage else 0
    return Placement(
        subsection=subsection,
        paragraph=paragraph_before(subsection, paragraph + 1),
        image_id=pick.image,
        name=bank.names[bank.index[pick.image]],
        score=float(f"{pick.score:.6g}"),
        concepts=[] if image is None else sorted(sheet.covers[image]),
    )


def assign(book: Book, plan: Plan, progress: Progress = SILENT, user: User | None = None) -> list[Run]:
    """A run for each system of the plan. If one fails or the work is cancelled, none is stored."""
    sections = chosen_sections(book, plan.sections)
    new_runs = []
    assigner = None
    for method in dict.fromkeys(plan.systems):
        if method == Method.GOLD:
            new_runs.append(NewRun(System(method=Method.GOLD), sections, gold_placements(sections)))
        else:
            assigner = assigner or Assigner(book, sections, plan, progress)
            new_runs.append(assigner.run(method))
    return store_runs(book, new_runs, user, progress)


def shortfalls(runs: Sequence[Run]) -> list[str]:
    """A note for each run that placed fewer pictures than it had places."""
    notes = []
    for run in runs:
        if (empty := run.parameters.get("places", 0) - run.placements.count()) > 0:
            by_choice = run.system.method == Method.ENRICH and run.parameters["budget"] == Budget.PREDICTED
            cause = "nothing in the bank fits them" if by_choice else "there are too few different pictures"
            notes.append(f"{run.label} left {empty} of {run.parameters['places']} places empty: {cause}.")
    return notes


def assign_job(progress: Progress, book_id: int, user_id: int, plan: dict[str, Any]) -> dict[str, Any]:
    book = Book.objects.filter(pk=book_id).first()
    if book is None:
        raise InputError("The book was deleted.")
    runs = assign(book, Plan(**plan), progress, User.objects.filter(pk=user_id).first())
    query = [("run", run.pk) for run in runs]
    return {
        "message": " ".join([f"Made {'; '.join(run.label for run in runs)}.", *shortfalls(runs)]),
        "url": reverse("runs:compare", args=[book.slug], query=query),
        "runs": [run.pk for run in runs],
    }
