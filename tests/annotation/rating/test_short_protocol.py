"""What the short protocol asks and stores, against a rater who is asked everything."""

import random
from collections import Counter

import pytest

from annotation.rating.short_protocol import Placed, Turn, check_questions, paper_answer_count, plan_section
from annotation.tasks.kind import default_settings
from annotation.tasks.questions import parse_questions
from enrich_site.errors import InputError

STORED = default_settings("rating")["questions"]
QUESTIONS = parse_questions(STORED)
LEVELS = ["irrelevant", "somewhat relevant", "relevant"]


def random_section(rng):
    pictures = {}
    for system in "ABCD":
        placed = [Placed(rng.randrange(3), rng.choice("pqrstu")) for _ in range(rng.randrange(6))]
        pictures[system] = sorted(placed, key=lambda each: each.subsection)
    if rng.random() < 0.3:
        pictures["D"] = pictures["A"]
    return pictures


class SteadyRater:
    """Has one opinion of each picture, and finds that two pictures repeat when they show the same idea."""

    def __init__(self, rng):
        self.idea = {image: rng.randrange(3) for image in "pqrstu"}
        self.local = {Placed(subsection, image): rng.choice(LEVELS) for subsection in range(3) for image in "pqrstu"}
        self.useful = {image: rng.choice(["yes", "no"]) for image in "pqrstu"}

    def about(self, placed, key, shown):
        if key == "local_relevance":
            return self.local[placed]
        if key == "global_relevance":
            return max((self.local[other] for other in shown if other.image == placed.image), key=LEVELS.index)
        return self.useful[placed.image] if key == "usefulness" else "table"

    def repeats(self, placed, earlier):
        return any(self.idea[other.image] == self.idea[placed.image] for other in earlier)

    def in_full(self, pictures, keys):
        shown = [placed for own in pictures.values() for placed in own]
        rows = {}
        for system, own in pictures.items():
            for index, placed in enumerate(own):
                for key in keys:
                    if key.endswith("redundancy"):
                        earlier = [one for one in own[:index] if key[0] == "g" or one.subsection == placed.subsection]
                        rows[system, index, key] = "yes" if self.repeats(placed, earlier) else "no"
                    else:
                        rows[system, index, key] = self.about(placed, key, shown)
        return rows

    def in_short(self, plan):
        values = {}
        for field in plan.picture_fields:
            if field.question.required and not field.follows(values):
                values[field.name] = self.about(plan.cards[field.picture], field.question.key, plan.cards)
        for picture_set in plan.sets:
            own = [plan.cards[card] for card in picture_set.cards]
            taps = []
            for offer in picture_set.offers:
                placed = own[offer.picture]
                same = [one for one in own[: offer.picture] if one.subsection == placed.subsection]
                others = [one for one in own[: offer.picture] if one.subsection != placed.subsection]
                if self.repeats(placed, {"same": same, "earlier": others, "anywhere": same + others}[offer.where]):
                    taps.append(offer.value)
            if picture_set.repeats:
                values[picture_set.repeats.name] = picture_set.repeats.question.read(taps or ["none"])
        return values


@pytest.mark.parametrize("left_out", ["", "local_redundancy", "global_redundancy", "local_relevance"])
def test_a_steady_rater_fills_the_same_rows_as_in_the_papers_form(left_out):
    questions = [question for question in QUESTIONS if question.key != left_out]
    rng = random.Random(1)
    for _ in range(100):
        pictures, rater = random_section(rng), SteadyRater(rng)
        plan = plan_section(pictures, questions, Turn(rng.randrange(9), rng.randrange(3), 3))
        rows = plan.rows(rater.in_short(plan))

        assert len(rows) == paper_answer_count(pictures, questions)
        stored = {(row.system, row.picture, row.question): row.value for row in rows}
        assert stored == rater.in_full(pictures, [question.key for question in questions])
        uses = Counter((row.judgement, row.question) for row in rows)
        for row in rows:
            if row.basis == "implied":
                assert row.judgement is None
                assert row.value == ("relevant" if row.question == "global_relevance" else "no")
            else:
                assert row.basis == ("own" if uses[row.judgement, row.question] == 1 else "shared")


def test_the_first_part_depends_on_the_pictures_alone():
    rng = random.Random(2)
    for _ in range(50):
        pictures = random_section(rng)
        different = sorted({placed for own in pictures.values() for placed in own})
        plan, alone = plan_section(pictures, QUESTIONS), plan_section({"other": different}, QUESTIONS)
        assert (plan.cards, plan.picture_fields) == (alone.cards, alone.picture_fields)
        renamed = plan_section(dict(zip("WXYZ", reversed(pictures.values()), strict=True)), QUESTIONS)
        assert [each.cards for each in renamed.sets] == [each.cards for each in plan.sets]


def test_each_picture_and_each_set_takes_each_place_once():
    pictures = {system: [Placed(0, system)] for system in "ABCD"}
    plans = [plan_section(pictures, QUESTIONS, Turn(5, seat, 4)) for seat in range(4)]
    for place in range(4):
        assert {plan.cards[place].image for plan in plans} == set("ABCD")
        assert {plan.sets[place].systems[0] for plan in plans} == set("ABCD")


def test_a_worked_example_of_the_count():
    a, b, c = Placed(0, "a"), Placed(0, "b"), Placed(1, "a")
    pictures = {"one": [a, b], "twin": [a, b], "other": [b, c]}
    plan = plan_section(pictures, QUESTIONS)
    # Three local relevances, two types, two usefulnesses, two second pictures; a's global relevance has two chances.
    assert plan.answer_count(0.5) == 3 + 2 + 2 + 2 + 0.5 + 0.25
    assert paper_answer_count(pictures, QUESTIONS) == 36


def test_a_researchers_own_questions_are_shared_by_their_scope():
    own = [{"key": scope, "text": "?", "kind": "scale", "scope": scope} for scope in ("local", "global", "page")]
    pictures = {"one": [Placed(0, "a")], "twin": [Placed(0, "a")], "other": [Placed(1, "a")], "empty": []}
    plan = plan_section(pictures, parse_questions(own))
    fields = [field for field in plan.picture_fields + plan.set_fields if field.question.required]
    assert Counter(field.question.key for field in fields) == {"local": 2, "global": 1, "page": 3}
    rows = plan.rows({field.name: "3" for field in fields})
    assert {(row.system, row.question) for row in rows if row.basis == "own"} == {
        ("other", "local"),
        ("other", "page"),
        ("empty", "page"),
    }


def test_nothing_is_implied_of_a_broken_picture():
    plan = plan_section({"one": [Placed(0, "a")]}, QUESTIONS)
    assert [(row.question, row.value) for row in plan.rows({"0.flag": "broken"})] == [("flag", "broken")]


def test_relevance_on_a_scale_of_ones_own_is_asked():
    scales = [entry | {"choices": [], "kind": "scale"} for entry in STORED if entry["key"].endswith("relevance")]
    plan = plan_section({"one": [Placed(0, "a")]}, parse_questions(scales))
    assert not any(field.follows_from for field in plan.picture_fields)


def test_redundancy_on_a_scale_cannot_be_tapped():
    check_questions(QUESTIONS)
    with pytest.raises(InputError, match=r"local_redundancy.*the paper’s protocol"):
        check_questions(parse_questions([{"key": "local_redundancy", "text": "?", "kind": "scale"}]))
