"""A campaign's wording in the active language.

A campaign stores its wording as it was written. The standard wording is in the catalogues, so it is translated
when it is shown. A researcher's own is not in them, and stays as it is.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from django.utils.translation import get_language, gettext, pgettext

from annotation.tasks.questions import Choice, Question, parse_questions

QUESTION_LISTS = ("questions", "questionnaire", "comprehension", "attention_checks")
CONTEXT = "wording"  # Without one, Django's own catalogues would translate a researcher's "May" or "English".


def translated(text: str) -> str:
    """The translation of a standard text, or else the text itself."""
    message = text.strip()
    translation = pgettext(CONTEXT, message)
    return text if translation == message else translation


def has_translation(text: str) -> bool:
    """Whether the active language's catalogue holds the text, even if it reads the same there, as "No" can."""
    # `pgettext` would hide a miss, so this asks for the key under which gettext stores a message with a context.
    key = f"{CONTEXT}\x04{text.strip()}"
    return gettext(key) != key


def translated_question(question: Question) -> Question:
    """The question with its text, labels and hints translated. Its key and values stay."""
    return _translated_question(question, get_language())


@lru_cache(maxsize=512)
def _translated_question(question: Question, language: str) -> Question:
    """`language` is the active one, and keys the cache."""
    return replace(question, text=translated(question.text), choices=_translated_choices(question))


def _translated_choices(question: Question) -> tuple[Choice, ...]:
    """A researcher's own question keeps all its labels, unless every one of them is a standard label."""
    has_standard_labels = all(has_translation(choice.label) for choice in question.choices)
    if not (has_translation(question.text) or has_standard_labels):
        return question.choices
    choices = []
    for choice in question.choices:
        choices.append(replace(choice, label=translated(choice.label), hint=translated(choice.hint)))
    return tuple(choices)


def translated_practice(practice: dict[str, Any]) -> dict[str, Any]:
    """`Campaign.practice`, translated. The phrases to mark must be found in its text, so it is all or nothing."""
    text = practice.get("text", "")
    new_text = translated(text)
    new_phrases = [translated(phrase) for phrase in practice.get("marked", [])]
    if new_text == text or not all(phrase in new_text for phrase in new_phrases):
        return practice
    return practice | {"text": new_text, "marked": new_phrases, "feedback": translated(practice.get("feedback", ""))}


def texts_of_wording(wording: dict[str, Any]) -> Iterator[str]:
    """All that raters read of these fields of a campaign, given by name. Some of the texts are empty."""
    yield wording.get("guidelines", "")
    practice = wording.get("practice", {})
    yield practice.get("text", "")
    yield practice.get("feedback", "")
    yield from practice.get("marked", [])
    for name in QUESTION_LISTS:
        for question in parse_questions(wording.get(name, [])):
            yield from texts_of_question(question)


def texts_of_question(question: Question) -> Iterator[str]:
    yield question.text
    for choice in question.choices:
        yield choice.label
        yield choice.hint
