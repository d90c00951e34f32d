"""How many pictures each subsection or paragraph gets."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import cycle, islice

from assignment.counts.budget import predicted_counts
from assignment.models.runs import Placement
from assignment.runs.plan import Budget, Plan, TextUnit, default_budget
from assignment.solver.choice import MOST_PER_SUBSECTION
from assignment.solver.sections import Unit
from retrieval.models.books import Book, Section, Subsection
from retrieval.ranking.queries import text_length

TEXT_PER_PICTURE = 800  # bytes, or about 130 English words, for each picture after the first


def budget_of(book: Book, plan: Plan) -> str:
    """The kind of budget that the plan names or implies."""
    if plan.budget:
        return plan.budget
    if plan.per_subsection:
        return Budget.FIXED
    if plan.about:
        return Budget.PREDICTED
    return default_budget(book)


def free_units(section: Section) -> list[Unit]:
    """A unit for each subsection, whose budget is the most that Enrich may give it when left to itself."""
    units = []
    for index, subsection in enumerate(section.subsections.all()):
        most = 0
        if subsection.paragraphs.all():
            most = min(1 + text_length(subsection) // TEXT_PER_PICTURE, MOST_PER_SUBSECTION)
        units.append(Unit(index, None, most))
    return units


def budget_units(
    book: Book, sections: Sequence[Section], plan: Plan, predicted: Sequence[Placement] = ()
) -> list[list[Unit]]:
    """Each section's units. For the predicted budget, `predicted` is what Enrich places when left to itself."""
    budget = budget_of(book, plan)
    expected = predicted_counts(book, sections) if budget == Budget.REGRESSION else {}
    predicted_places = defaultdict(list)
    for placement in predicted:
        predicted_places[placement.subsection_id].append(placement.place)

    def places_in(subsection: Subsection) -> list[int]:
        """For each picture of its budget, how many paragraphs stand before it."""
        if budget == Budget.GOLD:
            return [figure.place for figure in subsection.figures.all()]
        if budget == Budget.PREDICTED:
            return predicted_places[subsection.pk]
        if budget == Budget.REGRESSION:
            return _after_longest_paragraphs(subsection, expected[subsection.pk])
        return _fixed_places(subsection, plan)

    units_of_sections = []
    for section in sections:
        units = []
        for index, subsection in enumerate(section.subsections.all()):
            places = places_in(subsection)
            if plan.unit == TextUnit.PARAGRAPH and subsection.paragraphs.all():
                shares = Counter(max(place - 1, 0) for place in places)
                units += [Unit(index, paragraph, share) for paragraph, share in shares.items()]
            else:
                units.append(Unit(index, None, len(places)))
        units_of_sections.append(units)
    return units_of_sections


def _after_longest_paragraphs(subsection: Subsection, count: int) -> list[int]:
    longest_first = sorted(subsection.paragraphs.all(), key=lambda paragraph: -len(paragraph.text))
    return [paragraph.position + 1 for paragraph in islice(cycle(longest_first), count)]


def _fixed_places(subsection: Subsection, plan: Plan) -> list[int]:
    places = [0]
    if plan.unit == TextUnit.PARAGRAPH and subsection.paragraphs.all():
        places = [paragraph.position + 1 for paragraph in subsection.paragraphs.all()]
    return places * (plan.per_subsection or 0)
