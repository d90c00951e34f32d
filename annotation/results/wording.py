"""Results in plain words."""

from collections.abc import Sequence

from django.contrib.humanize.templatetags.humanize import apnumber, intcomma
from django.utils.text import capfirst, get_text_list

from assignment.models.systems import Method

BETTER = {
    "local_relevance": "is more relevant to its subsection than",
    "global_relevance": "is more relevant to the section than",
    "local_redundancy": "is less redundant within a subsection than",
    "global_redundancy": "is less redundant across the section than",
    "usefulness": "is more useful than",
}


def system_label(name: str) -> str:
    return capfirst(name) if name in Method.values else name


def question_label(key: str) -> str:
    return capfirst(key.replace("_", " "))


def p_value(p: float) -> str:
    return "<0.001" if p < 0.0005 else f"{p:.3f}"


def counted(number: int, noun: str) -> str:
    return f"{intcomma(apnumber(number))} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str]) -> str:
    return get_text_list(list(names), "and")


def sentence(words: str) -> str:
    return f"{capfirst(words)}."


def beats(question: str, winner: str, losers: Sequence[str]) -> str:
    phrase = BETTER.get(question, f"scores higher on {question_label(question).lower()} than")
    return f"{system_label(winner)} {phrase} {listing([system_label(loser) for loser in losers])}"
