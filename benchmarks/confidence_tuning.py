"""Fits the confidence of `enrich`, and shows how it does on each book when that book is left out of the fit.

python -m benchmarks.confidence_tuning [--write]
"""

import json
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.confidence_cases import Case, all_cases
from benchmarks.tools import option_parser, print_header, print_row
from retrieval.ranking.confidence import FITS, WEIGHTS_FILE, Weights, confidence

STRENGTH = 0.01  # scikit-learn's C, for features of standard deviation 1
CONSTANTS = ("constant, captioned", "constant, uncaptioned")


def fit(cases: Sequence[Case], without: str = "") -> Weights:
    """The weights, from every book but `without`."""
    names = list(cases[0].features)
    rows = []
    is_gold = []
    for case in cases:
        kept = case.books != without
        rows.append(np.column_stack([case.features[name][kept] for name in names]))
        is_gold.append(case.is_gold[kept])
    features = np.vstack(rows).astype(float)
    spreads = features.std(axis=0) + 1e-6
    model = LogisticRegression(C=STRENGTH, solver="newton-cholesky").fit(features / spreads, np.concatenate(is_gold))
    weights = dict(zip(names, model.coef_[0] / spreads, strict=True))
    for name in CONSTANTS:  # Every picture has exactly one of them.
        weights[name] += model.intercept_[0]
    return {name: round(float(weight), 4) for name, weight in weights.items()}


def held_out_chances(cases: Sequence[Case]) -> list[np.ndarray]:
    """For each case, its candidates' chances under weights that were fitted without their book."""
    chances = [np.zeros(len(case.books)) for case in cases]
    for book in sorted({book for case in cases for book in case.books}):
        weights = fit(cases, without=book)
        for case, own in zip(cases, chances, strict=True):
            of_book = (case.books == book) & ~case.is_ruled_out
            own[of_book] = confidence(case.features, weights)[of_book]
    return chances


def placed(case: Case, chances: np.ndarray, least: float) -> list[int]:
    """The rows that are placed: each picture where its chance is highest, if that is high enough."""
    rows = {}
    for row in np.argsort(-chances):
        if chances[row] >= least:
            rows.setdefault(case.images[row], row)
    return list(rows.values())


def print_placements(cases: Sequence[Case], chances: Sequence[np.ndarray], group_of) -> None:
    totals = defaultdict(lambda: np.zeros(5))
    for case, own in zip(cases, chances, strict=True):
        rows = placed(case, own, FITS)
        subsections = len(set(case.subsections))
        totals[group_of(case)] += [subsections, len(rows), own[rows].sum(), case.is_gold[rows].sum(), case.gold_count]
    print_header("Case", "Subsections", "Placed", "Mean chance", "The authors'", "F1")
    for group, (subsections, count, said, right, gold) in sorted(totals.items()):
        shares = [said / max(count, 1), right / max(count, 1), 2 * right / max(count + gold, 1)]
        print_row(group, f"{subsections:.0f}", f"{count:.0f}", *(f"{share:.0%}" for share in shares))
    print()


def kind_of_bank(case: Case) -> str:
    size = [word for word in ("small", "off subject") if word in case.bank]
    return ", ".join([*size, "described" if "described" in case.bank else "pixels"])


def print_calibration(cases: Sequence[Case], chances: Sequence[np.ndarray]) -> None:
    said = np.concatenate(chances)
    right = np.concatenate([case.is_gold for case in cases])
    print_header("Mean chance", "The authors'", "Candidates")
    for low, high in ((0, 0.05), (0.05, 0.2), (0.2, 0.4), (0.4, 0.6), (0.6, 1)):
        within = (low <= said) & (said < high)
        print_row(f"{said[within].mean():.2f}", f"{right[within].mean():.2f}", within.sum())


def report(cases: Sequence[Case]) -> None:
    chances = held_out_chances(cases)
    print_placements(cases, chances, lambda case: case.text)
    print_placements(cases, chances, kind_of_bank)
    print_calibration(cases, chances)


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("--write", action="store_true", help="store the weights that are fitted on every book")
    write = parser.parse_args().write
    every_case = all_cases()
    report(every_case)
    if write:
        WEIGHTS_FILE.write_text(json.dumps(fit(every_case), indent=2) + "\n")
