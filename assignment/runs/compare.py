"""Listing runs, and laying several side by side on one section."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from assignment.models.runs import Placement, Run
from assignment.models.systems import Method
from assignment.solver.objectives import coverage, redundancy
from retrieval.models.books import Section

MOST_COLUMNS = 8


def listed_runs() -> QuerySet[Run]:
    def count(rows: QuerySet) -> Coalesce:
        return Coalesce(Subquery(rows.filter(run=OuterRef("pk")).values("run").annotate(n=Count("*")).values("n")), 0)

    return Run.objects.select_related("book", "system", "created_by").annotate(
        section_count=count(Run.sections.through.objects.order_by()), picture_count=count(Placement.objects.order_by())
    )


@dataclass
class Column:
    """One run's pictures in one section. Only runs that share the paper's cov have a coverage to compare."""

    run: Run
    placements: list[Placement]
    has_namesake: bool = False  # whether another column's run has the same label

    @property
    def heading(self) -> str:
        return str(self.run) if self.has_namesake else self.run.label

    @property
    def covers(self) -> list[list[str]] | None:
        scored = (self.run.parameters.get("method"), self.run.parameters.get("tau")) == ("phrases", "auto")
        return [one.concepts or [] for one in self.placements] if scored else None

    @property
    def coverage(self) -> int | None:
        return None if self.covers is None else coverage(self.covers)

    @property
    def redundancy(self) -> int | None:
        return None if self.covers is None else redundancy(self.covers)

    @property
    def repeats(self) -> int:
        return len(self.placements) - len({one.image_id for one in self.placements})


def side_by_side(section: Section, run_ids: Sequence[int] = ()) -> list[Column]:
    """The given runs that cover the section; by default the newest of each name."""
    runs = section.runs.select_related("system").order_by("pk")
    chosen = runs.filter(pk__in=run_ids) if run_ids else {run.label: run for run in runs}.values()
    newest = sorted(chosen, key=lambda run: run.pk)[-MOST_COLUMNS:]
    by_method = sorted(newest, key=lambda run: Method.values.index(run.system.method))
    labels = Counter(run.label for run in newest)
    columns = {run.pk: Column(run, [], labels[run.label] > 1) for run in by_method}
    placements = Placement.objects.filter(run__in=columns, subsection__section=section)
    for placement in placements.select_related("image", "subsection", "paragraph"):
        columns[placement.run_id].placements.append(placement)
    return list(columns.values())
