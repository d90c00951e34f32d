"""Q1 and Q2 for a stored book, from its text alone."""

from typing import Any

import numpy as np
from django.core.cache import cache

from assignment.counts.features import FEATURES, Floats
from assignment.counts.fitting import measure_book
from assignment.counts.regression import PAPER_COEFFICIENTS, coefficients_of, correlation, fit, predict
from assignment.profile.overview import concepts_digest
from retrieval.models.books import Book

LENGTH_GROUPS = 8


def profile_text(book: Book) -> dict[str, Any]:
    return cache.get_or_set(f"profile:{concepts_digest(book)}", lambda: _profile(book), timeout=None) or {}


def _profile(book: Book) -> dict[str, Any]:
    sample, mentions = measure_book(book)
    spreads = [np.count_nonzero(counts, axis=0) for counts in mentions]
    q1 = {
        "concepts_per_subsection": _distribution([np.count_nonzero(counts, axis=1) for counts in mentions]),
        "mentions_per_concept": _distribution([counts[counts > 0] for counts in mentions]),
        "subsections_per_concept": _distribution([spread[spread > 0] for spread in spreads]),
    }
    table = fit([sample]) if len(sample.pictures) else []
    expected = predict(PAPER_COEFFICIENTS, sample.features, sample.subject)
    fitted = predict(coefficients_of(table), sample.features, sample.subject) if table else None
    q2 = {
        "subject": sample.subject,
        "table": table,
        "correlation": None if fitted is None else correlation(fitted, sample.pictures),
        "default_correlation": correlation(expected, sample.pictures),
        "expected_pictures": round(expected.sum()),
        "by_length": _by_length(sample.features[:, FEATURES.index("words")], sample.pictures, expected),
    }
    return {"q1": q1, "q2": q2}


def _distribution(parts: list[np.ndarray]) -> dict[str, Any]:
    """`counts[n]` is how often the value n occurs."""
    values = np.concatenate([np.zeros(0, int), *parts])
    return {"mean": float(values.mean()) if len(values) else None, "counts": np.bincount(values).tolist()}


def _by_length(words: Floats, pictures: Floats, expected: Floats) -> list[dict[str, float]]:
    groups = [group for group in np.array_split(np.argsort(words, kind="stable"), LENGTH_GROUPS) if len(group)]
    columns = {"words": words, "pictures": pictures, "expected": expected}
    return [{name: float(column[group].mean()) for name, column in columns.items()} for group in groups]
