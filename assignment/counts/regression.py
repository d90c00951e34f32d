"""The linear model of a subsection's number of pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from assignment.counts.features import FEATURES, Floats
from retrieval.books.subjects import SUBJECTS

# Table 3 of Singh, Zouhar and Sachan (2023), fitted on 35 books. Business is the subject that the others differ from.
PAPER_COEFFICIENTS = {
    "intercept": -0.279,
    **dict(zip(FEATURES, (-0.003, 0.005, 0.001, 0.011, -0.001, 0.002, 0.002, 0.002, -0.001), strict=True)),
    "subject_business": 0.0,
    "subject_math": 0.26,
    "subject_science": 0.52,
    "subject_social": 0.152,
}
PAPER_CORRELATION = 0.59
SHARED_TEXT = 0.05  # Books that share more of their paragraphs are editions of each other.


@dataclass(frozen=True)
class Sample:
    """One book: a row of features and a count of pictures for each subsection."""

    subject: str
    features: Floats
    pictures: Floats
    paragraphs: frozenset[int] = frozenset()  # hashes


def predict(coefficients: Mapping[str, float], features: Floats, subject: str) -> Floats:
    """Expected counts. A subject that the model never saw gets the mean of those it did."""
    known = [value for term, value in coefficients.items() if term.startswith("subject_")]
    level = coefficients.get(f"subject_{subject or 'other'}", float(np.mean(known or [0])))
    slopes = np.array([coefficients.get(feature, 0) for feature in FEATURES])
    return np.maximum(coefficients["intercept"] + level + features @ slopes, 0)


def whole_counts(expected: Floats) -> list[int]:
    """Round a section's counts by largest remainder, which keeps their total. A section gets at least one."""
    counts = np.floor(expected).astype(int)
    spare = max(round(expected.sum()), 1) - counts.sum()
    counts[np.argsort(counts - expected, kind="stable")[:spare]] += 1
    return counts.tolist()


def fit(samples: Sequence[Sample]) -> list[dict[str, Any]]:
    """Ordinary least squares, a row for each term. Empty if there are too few subsections, or none differ."""
    features, pictures = np.vstack([s.features for s in samples]), np.concatenate([s.pictures for s in samples])
    subjects = np.concatenate([[s.subject or "other"] * len(s.pictures) for s in samples])
    baseline, *others = [name for name in (*sorted(SUBJECTS), "other") if name in subjects]
    columns = {
        "intercept": np.ones(len(pictures)),
        **dict(zip(FEATURES, features.T, strict=True)),
        **{f"subject_{name}": 1.0 * (subjects == name) for name in others},
    }
    terms: list[str] = []
    for term in columns:  # A term that earlier ones already explain, such as a constant one, has no coefficient.
        if np.linalg.matrix_rank(np.column_stack([columns[t] for t in [*terms, term]])) > len(terms):
            terms.append(term)
    design, df = np.column_stack([columns[term] for term in terms]), len(pictures) - len(terms)
    inverse = np.linalg.pinv(design)
    coefficients = inverse @ pictures
    squares = np.square(pictures - design @ coefficients).sum()
    if df < len(terms) or squares < 1e-9:
        return []
    errors = np.sqrt(squares / df * np.square(inverse).sum(axis=1))
    rows: list[dict[str, Any]] = [
        {"term": term, "coefficient": b, "error": se, "t": b / se, "p": 2 * float(special.stdtr(df, -abs(b / se)))}
        for term, b, se in zip(terms, coefficients.tolist(), errors.tolist(), strict=True)
    ]
    if others:
        reference = {"term": f"subject_{baseline}", "coefficient": 0.0, "error": None, "t": None, "p": None}
        rows.insert(sum(not term.startswith("subject_") for term in terms), reference)
    return rows


def coefficients_of(table: list[dict[str, Any]]) -> dict[str, float]:
    return {row["term"]: row["coefficient"] for row in table}


def correlation(predicted: Floats, actual: Floats) -> float | None:
    return float(np.corrcoef(predicted, actual)[0, 1]) if len(actual) and np.ptp(predicted) and np.ptp(actual) else None


def predict_unseen(sample: Sample, samples: Sequence[Sample]) -> Floats | None:
    """Counts for one book from a fit on the others, without any that share its text."""
    others = [
        other
        for other in samples
        if other is not sample and len(other.paragraphs & sample.paragraphs) <= SHARED_TEXT * len(sample.paragraphs)
    ]
    table = fit(others) if others else []
    return predict(coefficients_of(table), sample.features, sample.subject) if table else None
