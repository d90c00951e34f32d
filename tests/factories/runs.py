from itertools import cycle

from django.core.files.uploadedfile import SimpleUploadedFile

from assignment.models.runs import Placement
from assignment.models.systems import Method
from assignment.runs.assign import assign
from assignment.runs.budgets import budget_of
from assignment.runs.identity import run_parameters, system_of
from assignment.runs.plan import Plan
from assignment.runs.store import NewRun, store_runs
from assignment.runs.uploads import import_run
from retrieval.encoders.registry import find_encoder
from retrieval.ranking.bank import load_bank
from retrieval.ranking.choosing import chosen_collections, chosen_sections
from retrieval.ranking.scoring import subsections_of


def make_run(book, method, images=(), per_subsection=1, sections=(), user=None, **options):
    """A run that deals `images` (entries or images) out over the subsections, with no model.

    All else is the product's: its system, label, parameters and signature, and which methods have scores.
    `options` are those of `Plan`. Gold ignores `images`, because it is the book's own figures.
    """
    if method == Method.GOLD:
        [run] = assign(book, Plan([method], sections), user=user)
        return run
    plan = Plan([method], sections, per_subsection=per_subsection, **options)
    chosen = chosen_sections(book, sections)
    pictures = cycle(images)
    placements = []
    for subsection in subsections_of(chosen):
        for position in range(1, per_subsection + 1):
            picture = next(pictures)
            placement = Placement(
                subsection=subsection,
                paragraph=subsection.paragraphs.last(),
                image=getattr(picture, "image", picture),
                name=str(picture),
                score=1 / (position + 1),
                concepts=[],
            )
            placements.append(placement)
    system = system_of(method, plan, find_encoder(plan.encoder), revision="0" * 40)
    bank = load_bank(book, chosen_collections(plan.collections), plan.caption_set)
    parameters = run_parameters(system, plan, budget_of(book, plan), len(placements), bank, chosen)
    [run] = store_runs(book, [NewRun(system, chosen, placements, parameters)], user)
    return run


def upload_run(book, label, rows, user=None):
    """An outside system's run, from rows of (subsection id, entry, score or None)."""
    lines = ["subsection,image,score"]
    for key, entry, score in rows:
        lines.append(f"{key},{entry.image_id},{'' if score is None else score}")
    run, _ = import_run(book, label, SimpleUploadedFile("run.csv", "\n".join(lines).encode()), user)
    return run
