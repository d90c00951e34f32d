"""Results in plain words."""

from collections.abc import Sequence

from django.contrib.humanize.templatetags.humanize import apnumber, intcomma
from django.utils.text import capfirst, get_text_list

from assignment.models.systems import Method

BETTER = {
    "local_relevance": "more relevant to its subsection",
    "global_relevance": "more relevant to the section",
    "local_redundancy": "less redundant within a subsection",
    "global_redundancy": "less redundant across the section",
    "usefulness": "more useful",
}


def system_label(name: str) -> str:
    return capfirst(name) if name in Method.values else name


def question_label(key: str) -> str:
    return capfirst(key.replace("_", " "))


def p_value(p: float) -> str:
    return "<0.001" if p < 0.0005 else f"{p:.3f}"


def p_statement(p: float) -> str:
    return "p < 0.001" if p < 0.0005 else f"p = {p:.3f}"


def points(score: float) -> str:
    """With a real minus sign, and none before a rounded zero."""
    return f"{score:z.2f}".replace("-", "−")


def counted(number: int, noun: str) -> str:
    return f"{intcomma(apnumber(number))} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str]) -> str:
    return get_text_list(list(names), "and")


def sentence(words: str) -> str:
    return f"{capfirst(words)}."


def better_on(question: str) -> str:
    """What the system with the higher score is, such as "more useful"."""
    return BETTER.get(question, f"higher on {question_label(question).lower()}")


def beats(question: str, winner: str, losers: Sequence[str]) -> str:
    verb = "is" if question in BETTER else "scores"
    others = listing([system_label(loser) for loser in losers])
    return f"{system_label(winner)} {verb} {better_on(question)} than {others}"
