"""How many pictures each subsection or paragraph gets."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice

from assignment.counts.budget import predicted_counts
from assignment.runs.plan import Budget, Plan, TextUnit, default_budget
from assignment.solver.sections import Unit
from retrieval.models.books import Book, Section, Subsection


def budget_of(book: Book, plan: Plan) -> str:
    return plan.budget or (Budget.FIXED if plan.per_subsection else default_budget(book))


def budget_units(book: Book, sections: Sequence[Section], plan: Plan, at_least: int = 0) -> list[list[Unit]]:
    """Each section's units. `at_least` raises predicted counts, for a system that may leave places empty."""
    budget = budget_of(book, plan)
    subsections = [subsection for section in sections for subsection in section.subsections.all()]
    if budget == Budget.PREDICTED:
        predicted = predicted_counts(book, sections)
        counts = {one.pk: max(predicted[one.pk], at_least * bool(one.paragraphs.all())) for one in subsections}
    else:
        counts = {one.pk: plan.per_subsection or len(one.figures.all()) for one in subsections}
    return [
        [
            Unit(at, paragraph, count)
            for at, one in enumerate(section.subsections.all())
            for paragraph, count in _shares(one, counts[one.pk], budget, plan.unit).items()
        ]
        for section in sections
    ]


def _shares(subsection: Subsection, count: int, budget: str, unit: str) -> dict[int | None, int]:
    """By paragraph, Gold's pictures stay where they stand and predicted ones go to the longest paragraphs."""
    lengths = [len(paragraph.text) for paragraph in subsection.paragraphs.all()]
    if unit == TextUnit.SUBSECTION or not lengths:
        return {None: count}
    if budget == Budget.FIXED:
        return dict.fromkeys(range(len(lengths)), count)
    if budget == Budget.GOLD:
        return Counter(max(figure.place - 1, 0) for figure in subsection.figures.all())
    return Counter(islice(cycle(sorted(range(len(lengths)), key=lambda at: -lengths[at])), count))
