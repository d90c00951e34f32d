"""From runs to the items of a rating campaign: one for each section, with every system's pictures."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from django.db.models import Count, Prefetch, QuerySet

from annotation.kinds.rating.runs import ALLOW_UNEQUAL, ChosenRuns
from annotation.tasks.items import NewItem, NewItemPicture, NewPassage, PlannedItems
from assignment.models.runs import Placement, Run
from assignment.models.systems import Method
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.models.books import Paragraph, Section


class ScoredItemPicture(NamedTuple):
    score: float | None
    picture: NewItemPicture


def plan_sections(runs: ChosenRuns, sections: list[Section], equal_budgets: bool, progress: Progress) -> PlannedItems:
    """With `equal_budgets`, each system keeps as many pictures in a section as the one with the fewest has."""
    if equal_budgets:
        check_budgets(runs, sections)
    placed = _placed_pictures(runs, sections)

    items = []
    for reading_order, section in enumerate(progress.track(sections, "Copying sections")):
        pages = [placed[section.pk, name] for name in runs.system_names]
        sizes = [len(page) for page in pages]
        budget = min(sizes) if equal_budgets else max(sizes)
        pictures = []
        for page in pages:
            pictures += _best_pictures(page, budget)
        items.append(NewItem(_passage_of(section, reading_order), pictures))

    links = [(name, runs.runs_named(name)[0].system_id) for name in runs.system_names]
    return PlannedItems(items, _describe_systems(runs, placed, items), links)


def check_budgets(runs: ChosenRuns, sections: list[Section]) -> None:
    """Refuse equal budgets that would trim a run without scores: nothing says which pictures are its best."""
    placements = _placements(runs, sections).order_by()
    pages = placements.values_list("subsection__section", "run").annotate(Count("pk"), Count("score"))
    fewest: dict[int, int] = {}
    for section_id, _, pictures, _ in pages:
        fewest[section_id] = min(pictures, fewest.get(section_id, pictures))

    runs_by_id = {run.pk: run for run in runs.runs}
    sections_by_id = {section.pk: section for section in sections}
    for section_id, run_id, pictures, scored in sorted(pages):
        if pictures > fewest[section_id] and scored < pictures:
            raise InputError(
                f"In “{sections_by_id[section_id]}”, {runs.system_name_of[run_id]} has {pictures} pictures and another "
                f"system has {fewest[section_id]}. Without scores, nothing says which to leave out. "
                f"{_remedy(runs_by_id[run_id])}"
            )


def _remedy(run: Run) -> str:
    """What to do when this run has more pictures than another, and no scores."""
    as_they_are = f"To rate the runs as they are, {ALLOW_UNEQUAL}."
    if run.system.method == Method.GOLD:
        return f"{as_they_are} Or run the other systems again with Gold’s counts."
    if run.system.method == Method.UPLOADED:
        return f"{as_they_are} Or upload it again with a score for every picture."
    return as_they_are


def _placements(runs: ChosenRuns, sections: list[Section]) -> QuerySet[Placement]:
    return Placement.objects.filter(run__in=runs.runs, subsection__section__in=sections)


def _placed_pictures(runs: ChosenRuns, sections: list[Section]) -> dict[tuple[int, str], list[ScoredItemPicture]]:
    """All that the runs placed, by the section's id and the system's name."""
    placed = defaultdict(list)
    rows = _placements(runs, sections).values_list(
        "run", "subsection__section", "score", "image", "name", "subsection__key", "position"
    )
    for run_id, section_id, score, image_id, name, subsection, position in rows:
        system = runs.system_name_of[run_id]
        picture = NewItemPicture(image_id, name, system, subsection, position)
        placed[section_id, system].append(ScoredItemPicture(score, picture))
    return placed


def _best_pictures(page: list[ScoredItemPicture], budget: int) -> list[NewItemPicture]:
    """The `budget` pictures with the highest scores, in reading order. A page without scores is within the budget."""

    def best_first(index: int) -> tuple[float, int]:
        return -(page[index].score or 0), page[index].picture.position

    kept = sorted(range(len(page)), key=best_first)[:budget]
    return [page[index].picture for index in sorted(kept)]


def _passage_of(section: Section, reading_order: int) -> NewPassage:
    paragraphs = Prefetch("paragraphs", Paragraph.objects.only("subsection", "html"))
    subsections = []
    for subsection in section.subsections.prefetch_related(paragraphs):
        html = "".join(paragraph.blind_html for paragraph in subsection.paragraphs.all())
        subsections.append({"key": subsection.key, "title": subsection.title, "html": html})
    return NewPassage(
        reading_order=reading_order,
        key=section.key,
        title=section.title,
        book=section.book.slug,
        subject=section.book.subject,
        subsections=subsections,
    )


def _describe_systems(
    runs: ChosenRuns, placed: dict[tuple[int, str], list[ScoredItemPicture]], items: list[NewItem]
) -> list[dict[str, Any]]:
    """For `Campaign.systems`."""
    placed_counts: Counter[str] = Counter()
    for (_, system), page in placed.items():
        placed_counts[system] += len(page)
    shown_counts: Counter[str] = Counter()
    for item in items:
        shown_counts.update(picture.system for picture in item.pictures)

    systems = []
    for name in runs.system_names:
        own_runs = runs.runs_named(name)
        systems.append(
            {
                "name": name,
                "signature": "; ".join(run.signature for run in own_runs),
                "description": own_runs[0].system.description,
                "pictures": shown_counts[name],
                "left_out": placed_counts[name] - shown_counts[name],
            }
        )
    return systems
