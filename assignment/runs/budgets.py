"""How many pictures each subsection or paragraph gets."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice

from assignment.counts.budget import predicted_counts
from assignment.runs.plan import Budget, Plan, TextUnit, default_budget
from assignment.solver.sections import Unit
from retrieval.models.books import Book, Section, Subsection


def budget_of(book: Book, plan: Plan) -> str:
    """The kind of budget that the plan names or implies."""
    if plan.budget:
        return plan.budget
    if plan.per_subsection:
        return Budget.FIXED
    return default_budget(book)


def budget_units(book: Book, sections: Sequence[Section], plan: Plan, at_least: int = 0) -> list[list[Unit]]:
    """Each section's units. `at_least` raises predicted counts, for a system that may leave places empty."""
    budget = budget_of(book, plan)
    predicted = predicted_counts(book, sections) if budget == Budget.PREDICTED else {}

    def count_of(subsection: Subsection) -> int:
        if budget != Budget.PREDICTED:
            return plan.per_subsection or len(subsection.figures.all())
        if subsection.paragraphs.all():
            return max(predicted[subsection.pk], at_least)
        return predicted[subsection.pk]

    units_of_sections = []
    for section in sections:
        units = []
        for index, subsection in enumerate(section.subsections.all()):
            count = count_of(subsection)
            if plan.unit == TextUnit.PARAGRAPH and subsection.paragraphs.all():
                for paragraph, share in _paragraph_shares(subsection, count, budget).items():
                    units.append(Unit(index, paragraph, share))
            else:
                units.append(Unit(index, None, count))
        units_of_sections.append(units)
    return units_of_sections


def _paragraph_shares(subsection: Subsection, count: int, budget: str) -> dict[int, int]:
    """Pictures by a paragraph's index. Gold's stay where they stand, and predicted ones go to the longest."""
    paragraphs = subsection.paragraphs.all()
    indexes = range(len(paragraphs))
    if budget == Budget.FIXED:
        return dict.fromkeys(indexes, count)
    if budget == Budget.GOLD:
        return Counter(max(figure.place - 1, 0) for figure in subsection.figures.all())
    longest_first = sorted(indexes, key=lambda index: -len(paragraphs[index].text))
    return Counter(islice(cycle(longest_first), count))
