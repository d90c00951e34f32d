"""Signs in the form of a text that it is a quiz, a form, a timetable or a reference, in any language."""

import re

import numpy as np

QUESTION_MARKS = "?？؟"
QUESTION = re.compile(f"[{QUESTION_MARKS}]")
STATEMENT = re.compile(r"\w{2}[.!](?:\s|$)|[。।！]")
BLANK = re.compile(r"_{3}|＿{2}|\.{5}|…{2}|(?:\. ){4}|[☐□]|\[ \]|(?m:(?:\.{3}|…)$)")
OPTION = re.compile(r"(?:^|\s)[(（]?(?:[a-eA-E]|\d{1,2})[.)）]\s")
TIME_OR_DATE = re.compile(r"\b\d{1,2}(?::\d\d|\.\d\d\.| h\b|/\d\d?/\d\d)")
SOURCE = re.compile(r"https?://|www\.|\w@\w|©|\bISBN\b|\bdoi\b|\d\(\d+\)|\(\d{4}\)\.|\d[–-]\d+\.")
SENTENCE_OPENING = re.compile(r"(?:^|[.!?\n])\s*(\w+)( \w+)?")
TOKEN = re.compile(r"\w+|[^\w\s]")
BLANK_SIZE = 2  # The surest sign is made larger, so that the regression holds its weight back less.
MANY = 3  # More than this many of a sign say no more.


def form_cues(text: str, is_list: bool) -> np.ndarray:
    """[cue], each 0 where the text has no such sign."""
    questions = len(QUESTION.findall(text))
    statements = len(STATEMENT.findall(text))
    return np.array(
        [
            is_list,
            questions / max(questions + statements, 1),
            text.rstrip().endswith(tuple(QUESTION_MARKS)),  # A rhetorical question is followed by its answer.
            BLANK_SIZE * bool(BLANK.search(text)),
            bool(SOURCE.search(text)),
            _repeated_openings(text),
            _how_many(OPTION, text),
            _how_many(TIME_OR_DATE, text),
        ],
        np.float32,
    )


def wording(text: str) -> list[str]:
    """Its words and marks, and again those that open a sentence. An encoder hears the topic more than the wording."""
    text = text.lower()
    openings = [f"^{first}" for first, _ in SENTENCE_OPENING.findall(text)]
    return TOKEN.findall(text) + openings


def _repeated_openings(text: str) -> float:
    """The share of the later sentences whose first two words an earlier one began with, as in a checklist."""
    openings = SENTENCE_OPENING.findall(text)
    return (len(openings) - len(set(openings))) / max(len(openings) - 1, 1)


def _how_many(sign: re.Pattern[str], text: str) -> float:
    return min(len(sign.findall(text)), MANY) / MANY
