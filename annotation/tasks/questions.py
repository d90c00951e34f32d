"""Questions, as stored in a campaign's JSON fields, and the reading of answers to them.

A stored question is {"key", "text", "kind", "scope", "choices", "required", "correct"}. A choice
is {"value", "label", "score", "hint"} or just its value. Only key and text are always needed.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from enrich_site.errors import InputError

KINDS = ("choice", "multiple", "scale", "text")
# Local and global questions are asked about each picture, in two passes; the others once.
SCOPES = ("local", "global", "page")
SEPARATOR = "|"
MAX_QUESTIONS = 40
MAX_CHOICES = 250
MAX_TEXT = 5000
DEFAULT_SCALE = [1, 2, 3, 4, 5]
# Beside the steps of a scale, these are no step: by their rank they would be its best or worst score.
NO_OPINION = re.compile(
    r"undecided|unsure|unknown|skip|n/?a|no (opinion|answer|idea)|not (sure|applicable)|does not apply"
    r"|(i )?(do not|don.?t|cannot|can.?t) (know|tell|say|judge)|prefer not to (say|answer)"
)

# Keys under which answers are stored and exported.
FLAG = "flag"  # a picture reported as "broken" or "unfit"
BROKEN = "broken"
MATCH = "match"  # screening: "yes", "no" or "out of scope"
HIGHLIGHT = "highlight"  # "marked", with spans, or "nothing"


@dataclass(frozen=True)
class Choice:
    value: str
    label: str
    score: float | None = None  # higher is better; None is left out of comparisons
    hint: str = ""


@dataclass(frozen=True)
class Question:
    key: str
    text: str
    kind: str = "choice"
    scope: str = "local"
    choices: tuple[Choice, ...] = ()
    required: bool = True
    correct: tuple[str, ...] = ()  # checks only: the values that pass

    @classmethod
    def parse(cls, entry: Any) -> "Question":
        """One stored question. Raises `InputError` if it is not valid."""
        if not isinstance(entry, dict):
            raise InputError("Each question needs a key and a text.")
        key = entry.get("key")
        if not isinstance(key, str) or not re.fullmatch(r"[a-z][a-z0-9_]{0,49}", key):
            raise InputError(f"The question key “{key}” must be lower-case letters, digits and _.")
        text = entry.get("text")
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"Question “{key}” has no text.")
        kind = entry.get("kind", "choice")
        scope = entry.get("scope", "local")
        if kind not in KINDS or scope not in SCOPES:
            raise InputError(f"Question “{key}” needs a kind ({', '.join(KINDS)}) and a scope ({', '.join(SCOPES)}).")

        choices = _parse_choices(entry.get("choices"), key, kind)
        correct = _parse_correct(entry.get("correct", []), key, choices)
        required = bool(entry.get("required", kind != "text"))
        return cls(key, text, kind, scope, choices, required, correct)

    @property
    def values(self) -> list[str]:
        return [choice.value for choice in self.choices]

    @property
    def scored(self) -> bool:
        return self.kind != "multiple" and any(choice.score is not None for choice in self.choices)

    def score(self, value: str) -> float | None:
        if not self.scored:
            return None
        for choice in self.choices:
            if choice.value == value:
                return choice.score
        return None

    def label(self, value: str) -> str:
        """A stored value in the words that raters see."""
        chosen = value.split(SEPARATOR)
        labels = [choice.label for choice in self.choices if choice.value in chosen]
        return ", ".join(labels) or value

    def read(self, posted: Sequence[str]) -> str:
        """The value to store for what a form sent; empty if it was not answered."""
        if self.kind == "text":
            text = "".join(posted).replace("\r\n", "\n").replace("\0", "").strip()
            if len(text) > MAX_TEXT:
                raise InputError(f"An answer can be {MAX_TEXT:,} characters long at most.")
            return text
        given = set(posted) - {""}
        chosen = [choice.value for choice in self.choices if choice.value in given]
        if len(chosen) < len(given) or (len(chosen) > 1 and self.kind != "multiple"):
            raise InputError(f"That is not one of the answers to “{self.text}”")
        return SEPARATOR.join(chosen)

    def passes(self, value: str) -> bool:
        if self.kind == "multiple":
            return set(value.split(SEPARATOR)) == set(self.correct)
        return value in self.correct


REPORT_QUESTION = Question(
    FLAG,
    "Is something wrong with this picture?",
    choices=(
        Choice("", "Nothing"),
        Choice(BROKEN, "It is broken or does not load"),
        Choice("unfit", "It is unfit for students"),
    ),
    required=False,
)


def parse_questions(stored: Any, *, checks: bool = False) -> list[Question]:
    """Validate a researcher's list of questions. `checks` must each name a correct answer."""
    if not isinstance(stored, list) or len(stored) > MAX_QUESTIONS:
        raise InputError(f"Questions must be a list of at most {MAX_QUESTIONS}.")
    questions = [Question.parse(entry) for entry in stored]
    keys = [question.key for question in questions]
    for question in questions:
        if keys.count(question.key) > 1 or question.key == FLAG:
            raise InputError(f"The question key “{question.key}” is already in use.")
        if checks and not question.correct:
            raise InputError(f"Check “{question.key}” needs a correct answer.")
    return questions


def _parse_choices(listed: Any, key: str, kind: str) -> tuple[Choice, ...]:
    if kind == "text":
        return ()
    if kind == "scale" and not listed:
        listed = DEFAULT_SCALE
    if not isinstance(listed, list) or not 2 <= len(listed) <= MAX_CHOICES:
        raise InputError(f"Question “{key}” needs between 2 and {MAX_CHOICES} choices.")
    ranks = count(1) if kind == "scale" else None
    choices = tuple(_parse_choice(entry, key, ranks) for entry in listed)
    if len({choice.value for choice in choices}) < len(choices):
        raise InputError(f"Question “{key}” lists a choice twice.")
    return choices


def _parse_choice(entry: Any, key: str, ranks: Iterator[int] | None) -> Choice:
    """`ranks` counts the steps of a scale, and is None for other questions."""
    fields = entry if isinstance(entry, dict) else {"value": entry}
    value = str(fields.get("value", "")).strip()
    if not value or SEPARATOR in value:
        raise InputError(f"A choice of “{key}” is empty or contains “{SEPARATOR}”.")
    score = fields.get("score", _default_score(value, ranks))
    if score is not None and not (isinstance(score, int | float) and math.isfinite(score)):
        raise InputError(f"The score of “{value}” in “{key}” must be a number.")
    label = str(fields.get("label") or value[0].upper() + value[1:])
    return Choice(value, label, score, str(fields.get("hint", "")))


def _default_score(value: str, ranks: Iterator[int] | None) -> float | None:
    """A step of a scale scores its own number or, if it is a word, its rank."""
    if ranks is None or NO_OPINION.fullmatch(value.casefold().rstrip(".")):
        return None
    rank = next(ranks)
    is_number = re.fullmatch(r"-?\d+(\.\d+)?", value)
    return float(value) if is_number else rank


def _parse_correct(listed: Any, key: str, choices: tuple[Choice, ...]) -> tuple[str, ...]:
    values = {choice.value for choice in choices}
    if not isinstance(listed, list) or any(str(value) not in values for value in listed):
        raise InputError(f"The correct answers to “{key}” must be a list of its choices.")
    return tuple(str(value) for value in listed)
