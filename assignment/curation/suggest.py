"""Scoring a book once, so that each decision can solve its section again from stored scores."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from assignment.curation.board import Board, Candidate, Scores
from assignment.curation.revisions import curation_of
from assignment.models.curation import Curation, Worksheet
from assignment.models.systems import Method
from assignment.runs.assign import Assigner
from assignment.runs.plan import Budget, Plan
from assignment.solver.objectives import Problem
from assignment.solver.search import local_search
from assignment.solver.sheets import Sheet
from assignment.solver.systems import ENRICH_BETA, OPTIONS_PER_UNIT, fit
from enrich_site.progress import SILENT, Progress
from retrieval.encoders.arrays import top
from retrieval.models.books import Book
from retrieval.ranking.bank import Bank
from retrieval.ranking.choosing import chosen_sections
from retrieval.ranking.confidence import FITS


def suggest(book: Book, progress: Progress = SILENT, **bank: Any) -> int:
    """Score every section with these fields of a `Plan`. Returns how many pictures are suggested."""
    curation = curation_of(book)
    sections = chosen_sections(book, ())
    assigner = Assigner(book, sections, Plan(budget=Budget.PREDICTED, **bank), progress)
    worksheets = {one.section_id: one for one in curation.worksheets.defer("scores")}
    boards = []
    sheets = assigner.sheets(Method.ENRICH)
    for section, sheet in zip(progress.track(sections, "Choosing suggestions"), sheets, strict=True):
        if (worksheet := worksheets.get(section.pk)) is None:
            return 0  # The book was revised meanwhile.
        worksheet.scores = _scores(sheet, assigner.bank)
        boards.append(Board(worksheet))
    shares = _share_out(boards)
    progress.start("Saving")
    with transaction.atomic():  # Or a cancelled job would leave half the sections scored against the old bank.
        for board, images in zip(boards, shares, strict=True):
            Worksheet.objects.filter(pk=board.worksheet.pk).update(scores=board.scores, suggested=sorted(images))
        Curation.objects.filter(pk=curation.pk).update(bank=bank)
        progress.commit()
    return sum(map(len, shares))


def _scores(sheet: Sheet, bank: Bank) -> Scores:
    candidates = []
    for unit in range(len(sheet.units)):
        chances, ranked = fit(sheet, unit), []
        for at in top(chances, OPTIONS_PER_UNIT):
            image, passage = sheet.images[at], sheet.passage(unit, at)
            where = (passage.paragraph, passage.start, passage.end) if passage else (-1, 0, 0)
            ranked.append(Candidate(bank.entry_ids[bank.index[image]], image, float(chances[at]), *map(int, where)))
        candidates.append(ranked)
    return Scores(
        concepts=list(sheet.shortlist.concepts),
        covers={image: sorted(covers) for image, covers in zip(sheet.images, sheet.covers, strict=True) if covers},
        budgets=[unit.budget for unit in sheet.units],
        candidates=candidates,
        beta=ENRICH_BETA,
        fits=FITS,
    )


def _share_out(boards: Sequence[Board]) -> list[list[str]]:
    """Solve all sections as one, so that a picture goes where it fits best, not where it is first wanted."""
    problems = [board.problem() for board in boards]
    owners = [at for at, problem in enumerate(problems) for _ in problem.budgets]
    shares: list[list[str]] = [[] for _ in boards]
    for option in local_search(Problem.side_by_side(problems)):
        shares[owners[option.unit]].append(option.image)
    return shares
