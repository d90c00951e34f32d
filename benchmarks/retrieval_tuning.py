"""Fits the confidence of `enrich` on the tuning sections, and shows what each part of the method adds there.

python -m benchmarks.retrieval_tuning
"""

from collections.abc import Collection
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.retrieval_data import half_described, off_subject, the_bank, tuning_sections
from enrich_site.progress import TerminalProgress
from retrieval.encoders.registry import find_encoder
from retrieval.models.books import Section
from retrieval.ranking import matching
from retrieval.ranking.bank import Bank
from retrieval.ranking.evaluation import gold_of
from retrieval.ranking.scorers import EnrichScorer
from retrieval.ranking.scoring import rank_subsections, subsections_of

DEPTH = 10  # candidates per subsection that the regression sees


class Case(NamedTuple):
    """One book against one bank."""

    book: str
    on_subject: bool
    features: np.ndarray  # [subsection, candidate, feature], best candidate first
    gold: np.ndarray  # [subsection, candidate]
    counts: np.ndarray  # [subsection]: a gold picture is known, or there can be none


def case_of(book: str, sections: list[Section], bank: Bank, on_subject: bool) -> Case:
    subsections, gold = subsections_of(sections), gold_of(sections, bank)
    scorer = EnrichScorer(subsections, bank, "enrich", find_encoder(), TerminalProgress())
    best = np.argsort(-scorer.matches.scores, axis=1)[:, :DEPTH]
    scores = np.take_along_axis(scorer.matches.scores, best, axis=1)
    features = np.dstack([scores - scores[:, :1], np.repeat(scorer.features[:, None], DEPTH, axis=1)])
    found = np.array([np.isin(row, gold.get(one.pk, [])) for row, one in zip(best, subsections, strict=True)])
    return Case(book, on_subject, features, found, np.array([one.pk in gold or not on_subject for one in subsections]))


def tuning_cases() -> list[Case]:
    banks = [the_bank(""), the_bank(), half_described(the_bank())]
    return [
        case_of(book, sections, bank if on_subject else off_subject(bank, book), on_subject)
        for book, sections in tuning_sections().items()
        for bank in banks
        for on_subject in (True, False)
    ]


def chances(cases: Collection[Case], weights: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.concatenate([case.features[case.counts] for case in cases]) @ weights))


def fit(cases: Collection[Case]) -> tuple[np.ndarray, float]:
    """The weights, and a threshold halfway, in logits, between keeping 80% and refusing 90%."""
    features = np.concatenate([case.features[case.counts] for case in cases])
    gold = np.concatenate([case.gold[case.counts] for case in cases])
    model = LogisticRegression(fit_intercept=False, max_iter=1000).fit(features.reshape(gold.size, -1), gold.ravel())
    weights = model.coef_[0]
    on, off = (
        np.concatenate([c.features[c.counts, 0] for c in cases if c.on_subject == side]) for side in (True, False)
    )
    middle = (np.percentile(on @ weights, 20) + np.percentile(off @ weights, 90)) / 2
    return weights, float(1 / (1 + np.exp(-middle)))


def report_confidence() -> None:
    cases = tuning_cases()
    weights, threshold = fit(cases)
    print(f"WEIGHTS = {weights.round(3).tolist()}\nFITS = {threshold:.3f}\nEach book left out of the fit:")
    left_out = {book: fit([case for case in cases if case.book != book]) for book in {case.book for case in cases}}
    predicted = [chances([case], left_out[case.book][0])[:, 0] for case in cases]
    for start, name in zip((0, 2, 4), ("pixels", "described", "half described"), strict=True):
        on, off = (
            np.concatenate([p >= left_out[c.book][1] for p, c in zip(predicted[at::6], cases[at::6], strict=True)])
            for at in (start, start + 1)
        )
        print(f"  {name}: {on.mean():.0%} get a suggestion; off subject, {1 - off.mean():.0%} stay empty")
    first, right = np.concatenate(predicted), np.concatenate([case.gold[case.counts, 0] for case in cases])
    for low, high in ((0, 0.1), (0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 1)):
        within = (low <= first) & (first < high)
        print(f"  said {first[within].mean():.2f}, right {right[within].mean():.2f} (n = {within.sum()})")


def report_parts() -> None:
    sections = [section for own in tuning_sections().values() for section in own]
    pixels, described = the_bank(""), the_bank()
    gold = gold_of(sections, pixels)

    def show(label: str, bank: Bank, method: str = "enrich", **settings: float) -> None:
        with patch.multiple(matching, TILE=matching.TILE, **settings):
            first = {one.pk: scores.argmax() for one, scores in rank_subsections(sections, bank, method)}
        captioned = np.mean([bool(bank.captions[at]) for at in first.values()])
        print(f"{label}: P@1 {np.mean([first[pk] in gold[pk] for pk in gold]):.1%}, captioned first {captioned:.0%}")

    print(f"{len(sections)} sections, {len(gold)} subsections with gold")
    show("pixels", pixels)
    show("  no hub correction", pixels, HUB_CORRECTION=0)
    show("  no context", pixels, CONTEXT=0)
    show("  quick", pixels, "enrich-quick")
    show("described", described)
    show("  no shared words", described, WORDS=0)
    show("  no sentence encoder", described, MEANING=0)
    show("  no pixels", described, PIXELS=0)
    for every in (2, 10):
        show(f"1 in {every} described", half_described(described, every))


if __name__ == "__main__":
    report_parts()
    report_confidence()
