"""The words that tell a book's subjects from its wording and its furniture, for the languages in cues.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from retrieval.text.languages import base_language
from retrieval.text.plain import word_set


@dataclass(frozen=True)
class Cues:
    """One language's entry. A language without one has no cues at all."""

    articles: frozenset[str] = frozenset()
    links: frozenset[str] = frozenset()  # may stand inside a term: "law of reflection"
    copulas: frozenset[str] = frozenset()
    naming: frozenset[str] = frozenset()  # stand before a new term: "is called"
    defining: frozenset[str] = frozenset()  # stand after one: "refers to"
    verb_or_adverb: str = ""  # a pattern for a word or its dictionary form
    # Headings and labels made of these words name no subject.
    frames: frozenset[str] = frozenset()  # The text under them may have one: "Introduction".
    tasks: frozenset[str] = frozenset()  # The text under them teaches nothing: "Homework".


@cache
def cues_for(language: str) -> Cues:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    entry = entries.get(base_language(language), {})
    pattern = entry.pop("verb_or_adverb", "")
    word_sets = {name: word_set(words) for name, words in entry.items()}
    return Cues(verb_or_adverb=pattern, **word_sets)
