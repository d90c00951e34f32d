from collections import Counter
from itertools import pairwise

import pytest

from annotation.rating.orders import order_of_systems, williams
from annotation.tasks.kind import default_settings
from annotation.tasks.quality import attention_check
from annotation.tasks.questions import parse_questions
from enrich_site.errors import InputError


@pytest.mark.parametrize("n", range(2, 9))
def test_a_williams_design_balances_positions_and_neighbours(n):
    orders = williams(n)
    each = 2 if n % 2 else 1
    assert Counter(place for order in orders for place in enumerate(order)) == {
        (position, thing): each for position in range(n) for thing in range(n)
    }
    assert Counter(pair for order in orders for pair in pairwise(order)) == {
        (a, b): each for a in range(n) for b in range(n) if a != b
    }


def test_orders_rotate_across_sections_when_one_section_has_too_few_raters():
    orders = {tuple(order_of_systems(list("abc"), item, seat, 2)) for item in range(3) for seat in range(2)}
    assert len(orders) == 6


@pytest.mark.parametrize(("n", "seats"), [(2, 4), (3, 3), (3, 6), (4, 1), (4, 2), (4, 4), (4, 6), (5, 4)])
def test_every_seat_meets_each_system_in_each_position_equally_often(n, seats):
    systems, items = list("abcde"[:n]), range(2 * n * n)
    orders = [[order_of_systems(systems, item, seat, seats) for seat in range(seats)] for item in items]
    groups = [*zip(*orders, strict=True), *(orders if seats % n == 0 else [])]
    for group in groups:
        places = Counter(place for order in group for place in enumerate(order))
        assert (len(places), len(set(places.values()))) == (n * n, 1)


@pytest.mark.parametrize("blank", ["undecided", "N/A", "Don’t know", "I can't tell."])
def test_having_no_opinion_is_no_step_of_a_scale(blank):
    for choices in [1, 2, blank], [blank, "poor", "good"]:
        [question] = parse_questions([{"key": "a", "text": "?", "kind": "scale", "choices": choices}])
        assert question.score(blank) is None
        assert [choice.score for choice in question.choices if choice.value != blank] == [1, 2]


@pytest.mark.parametrize(
    ("pages", "expected"), [(1, {1: 0}), (4, {2: 0, 4: 1}), (10, {3: 0, 8: 1}), (60, {3: 0, 23: 1, 43: 0})]
)
def test_attention_checks_are_spread_over_a_persons_pages(pages, expected):
    placed = {page: attention_check(page, pages, 2) for page in range(1, pages + 1)}
    assert {page: check for page, check in placed.items() if check is not None} == expected


def test_default_scores_are_the_papers():
    questions = parse_questions(default_settings("rating")["questions"])
    relevance = {"irrelevant": 1, "somewhat relevant": 2, "relevant": 3, "undecided": None}
    redundancy = {"yes": 1, "no": 2, "undecided": None}
    assert {q.key: {c.value: q.score(c.value) for c in q.choices} for q in questions if q.scored} == {
        "local_relevance": relevance,
        "local_redundancy": redundancy,
        "global_relevance": relevance,
        "global_redundancy": redundancy,
        "usefulness": {"no": 1, "yes": 2, "undecided": None},
    }


def test_a_scale_scores_its_numbers_or_its_ranks():
    numbers, labels = parse_questions(
        [
            {"key": "a", "text": "?", "kind": "scale", "choices": [-1, 0, 1]},
            {"key": "b", "text": "?", "kind": "scale", "choices": ["poor", "good"]},
        ]
    )
    assert (numbers.score("-1"), numbers.score("0"), labels.score("good")) == (-1, 0, 2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"key": "No Good"}, "lower-case"),
        ({"key": "flag"}, "already in use"),
        ({"text": " "}, "no text"),
        ({"kind": "slider"}, "needs a kind"),
        ({"choices": ["a"]}, "between 2"),
        ({"choices": ["a", "a"]}, "twice"),
        ({"choices": ["a|b", "c"]}, "contains"),
        ({"choices": [{"value": "a", "score": "high"}, "b"]}, "must be a number"),
        ({"correct": ["z"]}, "list of its choices"),
    ],
)
def test_a_faulty_question_is_refused_with_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        parse_questions([{"key": "q", "text": "?", "choices": ["a", "b"]} | change])
