"""The linear model of a subsection's number of pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from assignment.counts.coefficients import FEATURES, coefficients_of
from assignment.counts.features import Floats
from retrieval.books.subjects import SUBJECTS

SHARED_TEXT = 0.05  # Books that share more of their paragraphs are editions of each other.


@dataclass(frozen=True)
class Sample:
    """One book: a row of features and a count of pictures for each subsection."""

    subject: str
    features: Floats  # [subsection, feature]
    pictures: Floats  # [subsection]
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
    largest_remainder_first = np.argsort(counts - expected, kind="stable")
    counts[largest_remainder_first[:spare]] += 1
    return counts.tolist()


def fit(samples: Sequence[Sample]) -> list[dict[str, Any]]:
    """Ordinary least squares, a row for each term. Empty if there are too few subsections, or none differ."""
    pictures = np.concatenate([sample.pictures for sample in samples])  # [subsection]
    present = {sample.subject or "other" for sample in samples if len(sample.pictures)}
    baseline, *other_subjects = [name for name in [*sorted(SUBJECTS), "other"] if name in present]
    columns = _independent(_design_columns(samples, other_subjects))
    design = np.column_stack(list(columns.values()))  # [subsection, term]

    inverse = np.linalg.pinv(design)  # [term, subsection]
    coefficients = inverse @ pictures  # [term]
    residual_squares = np.square(pictures - design @ coefficients).sum()
    freedom = len(pictures) - len(columns)
    if freedom < len(columns) or residual_squares < 1e-9:
        return []
    errors = np.sqrt(residual_squares / freedom * np.square(inverse).sum(axis=1))  # [term]

    rows: list[dict[str, Any]] = []
    for term, coefficient, error in zip(columns, coefficients.tolist(), errors.tolist(), strict=True):
        t = coefficient / error
        p = 2 * float(special.stdtr(freedom, -abs(t)))
        rows.append({"term": term, "coefficient": coefficient, "error": error, "t": t, "p": p})
    if other_subjects:
        first_subject_row = sum(not term.startswith("subject_") for term in columns)
        baseline_row = {"term": f"subject_{baseline}", "coefficient": 0.0, "error": None, "t": None, "p": None}
        rows.insert(first_subject_row, baseline_row)
    return rows


def _design_columns(samples: Sequence[Sample], subjects: Sequence[str]) -> dict[str, Floats]:
    """Each term's value in every subsection: the intercept, the features, and 0 or 1 for each of `subjects`."""
    features = np.vstack([sample.features for sample in samples])
    subject_of_row = np.concatenate([[sample.subject or "other"] * len(sample.pictures) for sample in samples])
    columns = {"intercept": np.ones(len(features))}
    for name, values in zip(FEATURES, features.T, strict=True):
        columns[name] = values
    for subject in subjects:
        columns[f"subject_{subject}"] = (subject_of_row == subject).astype(float)
    return columns


def _independent(columns: dict[str, Floats]) -> dict[str, Floats]:
    """Without any term that earlier ones already explain, such as a constant one: it has no coefficient."""
    kept: dict[str, Floats] = {}
    for term, values in columns.items():
        with_term = np.column_stack([*kept.values(), values])
        if np.linalg.matrix_rank(with_term) > len(kept):
            kept[term] = values
    return kept


def correlation(predicted: Floats, actual: Floats) -> float | None:
    """Pearson's r, or None if either side does not vary."""
    if len(actual) == 0 or np.ptp(predicted) == 0 or np.ptp(actual) == 0:
        return None
    return float(np.corrcoef(predicted, actual)[0, 1])


def predict_unseen(sample: Sample, samples: Sequence[Sample]) -> Floats | None:
    """Counts for one book from a fit on the others, without any that share its text."""
    others = [other for other in samples if other is not sample and not _is_edition_of(sample, other)]
    table = fit(others) if others else []
    if not table:
        return None
    return predict(coefficients_of(table), sample.features, sample.subject)


def _is_edition_of(sample: Sample, other: Sample) -> bool:
    shared = sample.paragraphs & other.paragraphs
    return len(shared) > SHARED_TEXT * len(sample.paragraphs)
