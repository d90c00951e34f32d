"""Listing runs, and laying several side by side on one section."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from assignment.models.runs import Placement, Run
from assignment.models.systems import Method
from assignment.solver.objectives import coverage, redundancy
from retrieval.models.books import Section, Subsection

MOST_COLUMNS = 8


def listed_runs() -> QuerySet[Run]:
    """All runs, each with its `section_count` and `picture_count`."""
    runs = Run.objects.select_related("book", "system", "created_by")
    return runs.annotate(
        section_count=_count_for_each_run(Run.sections.through.objects.all()),
        picture_count=_count_for_each_run(Placement.objects.all()),
    )


def _count_for_each_run(rows: QuerySet) -> Coalesce:
    """A subquery, because two joins would multiply each other's rows."""
    of_run = rows.filter(run=OuterRef("pk")).order_by().values("run")
    count = of_run.annotate(count=Count("*")).values("count")
    return Coalesce(Subquery(count), 0)


@dataclass
class RunColumn:
    """One run's pictures in one section. Only runs that share the paper's cov have a coverage to compare."""

    run: Run
    placements: list[Placement]
    has_namesake: bool = False  # whether another column's run has the same label

    @property
    def heading(self) -> str:
        return str(self.run) if self.has_namesake else self.run.label

    @property
    def covers(self) -> list[list[str]] | None:
        """Each picture's concepts, if the run measured them on the paper's phrases at the default tau."""
        parameters = self.run.parameters
        if parameters.get("method") != "phrases" or parameters.get("tau") != "auto":
            return None
        return [placement.concepts or [] for placement in self.placements]

    @property
    def coverage(self) -> int | None:
        return None if self.covers is None else coverage(self.covers)

    @property
    def redundancy(self) -> int | None:
        return None if self.covers is None else redundancy(self.covers)

    @property
    def repeats(self) -> int:
        different = {placement.image_id for placement in self.placements}
        return len(self.placements) - len(different)

    def placements_in(self, subsection: Subsection) -> list[Placement]:
        return [placement for placement in self.placements if placement.subsection_id == subsection.pk]


def side_by_side(section: Section, run_ids: Sequence[int] = ()) -> list[RunColumn]:
    """The given runs that cover the section; by default the newest of each name."""
    runs = section.runs.select_related("system").order_by("pk")
    if run_ids:
        chosen = list(runs.filter(pk__in=run_ids))
    else:
        newest_of_label = {run.label: run for run in runs}
        chosen = sorted(newest_of_label.values(), key=lambda run: run.pk)
    newest = chosen[-MOST_COLUMNS:]
    by_method = sorted(newest, key=lambda run: Method.values.index(run.system.method))
    labels = Counter(run.label for run in newest)

    columns = {run.pk: RunColumn(run, [], has_namesake=labels[run.label] > 1) for run in by_method}
    placements = Placement.objects.filter(run__in=columns, subsection__section=section)
    for placement in placements.select_related("image", "subsection", "paragraph"):
        columns[placement.run_id].placements.append(placement)
    return list(columns.values())
