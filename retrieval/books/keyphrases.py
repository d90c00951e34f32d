"""Key phrases for text without marked terms: those most like the terms that authors mark."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from retrieval.books.concepts import Mentions
from retrieval.books.phrase_features import Candidates
from retrieval.text.cues import cues_for

# A logistic regression, which `python -m benchmarks.key_phrases --fit` writes.
WEIGHTS_FILE = Path(__file__).with_suffix(".json")
LEAST_CHANCE = 0.3  # of being a term, for any phrase after the first `FEWEST_PHRASES`
FEWEST_PHRASES = 2
MOST_PHRASES = 8


def key_phrases(
    titles: Sequence[str], texts: Sequence[str], wanted: Collection[int], language: str
) -> dict[int, list[str]]:
    """Phrases for the texts with the wanted indices, best first. The texts are a whole book's, in reading order."""
    candidates = Candidates(titles, texts, language, cues_for(language))
    weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    chances = term_chances(candidates, weights)
    return {text: best_phrases(candidates, chances, text) for text in wanted}


def term_chances(candidates: Candidates, weights: dict[str, float]) -> np.ndarray:
    """For each candidate, the chance that an author would mark it."""
    log_odds = np.full(len(candidates.text), weights["intercept"])
    for name, values in candidates.features():
        log_odds += weights[name] * values
    return expit(log_odds)


def best_phrases(
    candidates: Candidates,
    chances: np.ndarray,
    text: int,
    least_chance: float = LEAST_CHANCE,
    most: int = MOST_PHRASES,
) -> list[str]:
    """A text's likeliest phrases, without any that is only a piece of a better one."""
    own = candidates.of_text(text)
    chosen: list[str] = []
    for candidate in own[np.argsort(-chances[own], kind="stable")]:
        is_unlikely = chances[candidate] < least_chance
        if len(chosen) == most or (is_unlikely and len(chosen) >= FEWEST_PHRASES):
            break
        phrase = candidates.written(candidate)
        if not Mentions([phrase], candidates.language).within("\n".join(chosen)):
            chosen.append(phrase)
    return chosen
