"""Fits the confidence of `enrich` on the tuning sections, and shows what each part of the method adds there.

python -m benchmarks.retrieval_tuning
"""

from collections.abc import Collection
from itertools import chain
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks.retrieval_data import half_described, off_subject, the_bank, tuning_sections
from enrich_site.progress import TerminalProgress
from retrieval.encoders.registry import find_encoder
from retrieval.models.books import Section
from retrieval.ranking import channels, matching
from retrieval.ranking.bank import Bank
from retrieval.ranking.evaluation import gold_of
from retrieval.ranking.methods.enrich import EnrichScorer
from retrieval.ranking.scoring import rank_subsections, subsections_of

DEPTH = 10  # candidates per subsection that the regression sees


class Case(NamedTuple):
    """One book against one bank."""

    book: str
    bank: str
    on_subject: bool
    features: np.ndarray  # [subsection, candidate, feature], best candidate first
    gold: np.ndarray  # [subsection, candidate]
    counts: np.ndarray  # [subsection]: a gold picture is known, or there can be none


def case_of(book: str, sections: list[Section], bank_name: str, bank: Bank, on_subject: bool) -> Case:
    subsections = subsections_of(sections)
    gold = gold_of(sections, bank)
    scorer = EnrichScorer(subsections, bank, find_encoder(), TerminalProgress())
    best = np.argsort(-scorer.matches.scores, axis=1)[:, :DEPTH]
    scores = np.take_along_axis(scorer.matches.scores, best, axis=1)
    behind_the_best = scores - scores[:, :1]
    of_the_subsection = np.repeat(scorer.features[:, None], DEPTH, axis=1)
    is_gold = []
    counts = []
    for candidates, subsection in zip(best, subsections, strict=True):
        is_gold.append(np.isin(candidates, gold.get(subsection.pk, [])))
        counts.append(subsection.pk in gold or not on_subject)
    features = np.dstack([behind_the_best, of_the_subsection])
    return Case(book, bank_name, on_subject, features, np.array(is_gold), np.array(counts))


def tuning_cases() -> list[Case]:
    banks = {"pixels": the_bank(""), "described": the_bank(), "half described": half_described(the_bank())}
    cases = []
    for book, sections in tuning_sections().items():
        for name, bank in banks.items():
            cases.append(case_of(book, sections, name, bank, on_subject=True))
            cases.append(case_of(book, sections, name, off_subject(bank, book), on_subject=False))
    return cases


def first_logits(cases: Collection[Case], weights: np.ndarray) -> np.ndarray:
    """The logit of the best candidate of each subsection that counts."""
    return np.concatenate([case.features[case.counts, 0] for case in cases]) @ weights


def fit(cases: Collection[Case]) -> tuple[np.ndarray, float]:
    """The weights, and a threshold halfway, in logits, between keeping 80% and refusing 90%."""
    features = np.concatenate([case.features[case.counts] for case in cases])
    gold = np.concatenate([case.gold[case.counts] for case in cases])
    model = LogisticRegression(fit_intercept=False, max_iter=1000).fit(features.reshape(gold.size, -1), gold.ravel())
    weights = model.coef_[0]
    on_subject = first_logits([case for case in cases if case.on_subject], weights)
    elsewhere = first_logits([case for case in cases if not case.on_subject], weights)
    middle = (np.percentile(on_subject, 20) + np.percentile(elsewhere, 90)) / 2
    return weights, float(expit(middle))


def report_confidence() -> None:
    cases = tuning_cases()
    weights, threshold = fit(cases)
    print(f"WEIGHTS = {weights.round(3).tolist()}\nFITS = {threshold:.3f}\nEach book left out of the fit:")
    fitted_without = {}
    for book in {case.book for case in cases}:
        fitted_without[book] = fit([case for case in cases if case.book != book])
    said = []
    right = []
    suggested = {}  # {(bank, on_subject): for each subsection, whether it gets a suggestion}
    for case in cases:
        weights, threshold = fitted_without[case.book]
        chances = expit(first_logits([case], weights))
        said.extend(chances)
        right.extend(case.gold[case.counts, 0])
        suggested.setdefault((case.bank, case.on_subject), []).extend(chances >= threshold)
    for bank in dict.fromkeys(case.bank for case in cases):
        with_suggestion = np.mean(suggested[bank, True])
        left_empty = 1 - np.mean(suggested[bank, False])
        print(f"  {bank}: {with_suggestion:.0%} get a suggestion; off subject, {left_empty:.0%} stay empty")
    print_calibration(np.array(said), np.array(right))


def print_calibration(said: np.ndarray, right: np.ndarray) -> None:
    for low, high in ((0, 0.1), (0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 1)):
        within = (low <= said) & (said < high)
        print(f"  said {said[within].mean():.2f}, right {right[within].mean():.2f} (n = {within.sum()})")


def report_parts() -> None:
    sections = list(chain.from_iterable(tuning_sections().values()))
    pixels = the_bank("")
    described = the_bank()
    gold = gold_of(sections, pixels)

    def show(label: str, bank: Bank, method: str = "enrich") -> None:
        first = {subsection.pk: scores.argmax() for subsection, scores in rank_subsections(sections, bank, method)}
        precision = np.mean([first[pk] in gold[pk] for pk in gold])
        captioned = np.mean([bool(bank.captions[place]) for place in first.values()])
        print(f"{label}: P@1 {precision:.1%}, captioned first {captioned:.0%}")

    print(f"{len(sections)} sections, {len(gold)} subsections with gold")
    show("pixels", pixels)
    with patch.object(matching, "HUB_CORRECTION", 0):
        show("  no hub correction", pixels)
    with patch.object(channels, "CONTEXT", 0):
        show("  no context", pixels)
    show("  quick", pixels, "enrich-quick")
    show("described", described)
    for part, weight in (("shared words", "WORDS"), ("sentence encoder", "MEANING"), ("pixels", "PIXELS")):
        with patch.object(matching, weight, 0):
            show(f"  no {part}", described)
    for every in (2, 10):
        show(f"1 in {every} described", half_described(described, every))


if __name__ == "__main__":
    report_parts()
    report_confidence()
