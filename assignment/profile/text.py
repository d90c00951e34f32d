"""Q1 and Q2 for a stored book, from its text alone."""

from typing import Any

import numpy as np
from django.core.cache import cache

from assignment.counts.coefficients import FEATURES, PAPER_COEFFICIENTS, coefficients_of
from assignment.counts.features import Floats
from assignment.counts.fitting import measure_book
from assignment.counts.regression import Sample, correlation, fit, predict
from assignment.profile.overview import concepts_digest
from retrieval.models.books import Book

LENGTH_GROUPS = 8


def profile_text(book: Book) -> dict[str, Any]:
    """The answers under `q1` and `q2`, cached for as long as the book and its concepts stay the same."""
    key = f"profile:{concepts_digest(book)}"
    answers = cache.get(key)
    if answers is None:
        sample, mentions = measure_book(book)
        answers = {"q1": _concept_distributions(mentions), "q2": _count_regression(sample)}
        cache.set(key, answers, timeout=None)
    return answers


def _concept_distributions(mentions_of_sections: list[np.ndarray]) -> dict[str, Any]:
    """Q1, from each section's counts of mentions, which are [subsection, concept]."""
    concepts_per_subsection = []
    mentions_per_concept = []
    subsections_per_concept = []
    for mentions in mentions_of_sections:
        concepts_per_subsection.append(np.count_nonzero(mentions, axis=1))
        mentions_per_concept.append(mentions[mentions > 0])
        subsections = np.count_nonzero(mentions, axis=0)  # [concept]
        subsections_per_concept.append(subsections[subsections > 0])
    return {
        "concepts_per_subsection": _distribution(concepts_per_subsection),
        "mentions_per_concept": _distribution(mentions_per_concept),
        "subsections_per_concept": _distribution(subsections_per_concept),
    }


def _count_regression(sample: Sample) -> dict[str, Any]:
    """Q2: the regression on this book alone, beside the paper's coefficients."""
    table = fit([sample]) if len(sample.pictures) else []
    own_correlation = None
    if table:
        fitted = predict(coefficients_of(table), sample.features, sample.subject)
        own_correlation = correlation(fitted, sample.pictures)
    expected = predict(PAPER_COEFFICIENTS, sample.features, sample.subject)
    words = sample.features[:, FEATURES.index("words")]
    return {
        "subject": sample.subject,
        "table": table,
        "correlation": own_correlation,
        "default_correlation": correlation(expected, sample.pictures),
        "expected_pictures": round(expected.sum()),
        "by_length": _by_length(words, sample.pictures, expected),
    }


def _distribution(parts: list[np.ndarray]) -> dict[str, Any]:
    """`counts[n]` is how often the value n occurs."""
    values = np.concatenate([np.zeros(0, int), *parts])
    return {"mean": float(values.mean()) if len(values) else None, "counts": np.bincount(values).tolist()}


def _by_length(words: Floats, pictures: Floats, expected: Floats) -> list[dict[str, float]]:
    """The means of equal groups of subsections, from the shortest to the longest."""
    shortest_first = np.argsort(words, kind="stable")
    rows = []
    for group in np.array_split(shortest_first, LENGTH_GROUPS):
        if len(group):
            row = {
                "words": float(words[group].mean()),
                "pictures": float(pictures[group].mean()),
                "expected": float(expected[group].mean()),
            }
            rows.append(row)
    return rows
