"""Each kind of task, done from its first page to the code by keyboard alone. Chromium and Firefox both play these."""

from collections.abc import Callable
from typing import NamedTuple

from annotation.models.answers import Answer, Span
from tests.factories.rater import PARAGRAPH, pair_campaign, rating_campaign

READ = ["Tab", "Enter"]  # to the button at the end of the text


class Screen(NamedTuple):
    text: str  # shown before the keys are pressed
    keys: list[str]


class KeyboardRun(NamedTuple):
    campaign: Callable
    screens: list[Screen]
    stored: dict[str, list[str]]  # as `stored_answers` gives them


def stored_answers(campaign):
    """For each question its sorted values, and under "spans" the marked words."""
    stored = {}
    for question, value in Answer.objects.filter(campaign=campaign).order_by("value").values_list("question", "value"):
        stored.setdefault(question, []).append(value)
    for text in Span.objects.filter(answer__campaign=campaign).values_list("text", flat=True):
        stored.setdefault("spans", []).append(text)
    return stored


RUNS = {
    "short rating": KeyboardRun(
        lambda: rating_campaign(systems=["only"], pictures=2, protocol="short"),
        [
            Screen("First read this text", READ),
            Screen("Picture 1 of 2", ["3", "4", "Enter", "1"]),  # Relevant here implies relevant to the section.
            Screen("Picture 2 of 2", ["2", "4", "7", "Enter", "1", "2", "Enter"]),
            Screen("Which pictures show the same idea", ["1", "Enter"]),
        ],
        {
            "local_relevance": ["relevant", "somewhat relevant"],
            "image_type": ["table", "table|other"],
            "global_relevance": ["irrelevant", "relevant"],
            "usefulness": ["no", "yes"],
            "local_redundancy": ["no", "yes"],
            "global_redundancy": ["no", "yes"],
        },
    ),
    "paper rating": KeyboardRun(
        lambda: rating_campaign(systems=["gold", "local"]),
        [
            Screen("First read this text", READ),
            Screen("Picture 1 of 1", ["1", "Backspace", "3", "2", "4", "Enter"]),
            Screen("The same pictures come once more", ["Enter"]),
            Screen("relevant to the whole section", ["2", "2", "1", "Enter"]),
            # Arrows move through the choices without answering, and Enter takes the one that they reached.
            Screen("Set 2 of 2", ["Tab", "ArrowRight", "ArrowRight", "Enter", "2", "4", "Enter", "Enter"]),
            Screen("relevant to the whole section", ["2", "2", "1", "Enter"]),
        ],
        {
            "local_relevance": ["relevant"] * 2,
            "local_redundancy": ["no"] * 2,
            "image_type": ["table"] * 2,
            "global_relevance": ["somewhat relevant"] * 2,
            "global_redundancy": ["no"] * 2,
            "usefulness": ["yes"] * 2,
        },
    ),
    "screening": KeyboardRun(
        lambda: pair_campaign("screening", texts=["One.", "Two."]),
        [
            Screen("Pair 1 of 2", ["n"]),
            Screen("Pair 2 of 2", ["u"]),
            Screen("Pair 1 of 2", ["y"]),
            Screen("Pair 2 of 2", ["n"]),
            Screen("All done", ["u"]),
            Screen("Pair 2 of 2", ["o"]),
        ],
        {"match": ["out of scope", "yes"]},
    ),
    "highlighting": KeyboardRun(
        lambda: pair_campaign(texts=[PARAGRAPH, "Nothing to see."]),
        [
            Screen("Pair 1 of 2", ["Space", "Delete", *["ArrowRight"] * 4, *["Shift+ArrowRight"] * 2, "End"]),
            Screen("Pair 1 of 2", ["Space", "u", "Enter"]),
            Screen("Pair 2 of 2", ["n"]),
        ],
        {"highlight": ["marked", "nothing"], "spans": ["green copper roof"]},
    ),
}
