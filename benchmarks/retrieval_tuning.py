"""Fits the weights of the cues of `enrich` on the tuning sections, and shows what each part of the method adds there.

python -m benchmarks.retrieval_tuning
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.confidence_cases import SECTIONS_PER_BOOK
from benchmarks.retrieval_data import half_described, the_bank, tuning_sections, unread, without_captions
from enrich_site.progress import TerminalProgress
from retrieval.encoders.registry import find_encoder
from retrieval.models.books import Section
from retrieval.ranking import matching
from retrieval.ranking.bank import Bank
from retrieval.ranking.evaluation import gold_of
from retrieval.ranking.matching import CAPTIONED, LABELLED, PLAIN
from retrieval.ranking.methods.enrich import EnrichScorer
from retrieval.ranking.scoring import rank_subsections, subsections_of

UNFINDABLE = 0.003  # added to the chance of the authors' pictures, as some have nothing to do with their text
PENALTY = 0.1  # on the squares of the weights


class Text(NamedTuple):
    cues: dict[str, np.ndarray]  # [subsection + 1, picture]; 0 where a picture has no such cue
    is_gold: np.ndarray  # [subsection, picture]


def thirds() -> Iterator[list[Section]]:
    """Three texts, each of a few sections of every book."""
    samples = tuning_sections(SECTIONS_PER_BOOK)
    for third in range(3):
        yield list(chain.from_iterable(sections[third::3] for sections in samples.values()))


def text_of(sections: list[Section], bank: Bank, kind: int) -> Text:
    subsections = subsections_of(sections)
    channels = EnrichScorer(subsections, bank, find_encoder(), TerminalProgress()).channels
    cues = channels.cues(np.arange(len(bank)), kind)
    for name in cues.keys() - {"pixels"}:
        cues[name] = cues[name] * (channels.kinds != PLAIN)
    gold = gold_of(sections, bank)
    is_gold = np.zeros((len(subsections), len(bank)), bool)
    for row, subsection in enumerate(subsections):
        is_gold[row, gold.get(subsection.pk, [])] = True
    return Text(cues, is_gold)


def fit(bank: Bank, kind: int) -> dict[str, float]:
    """The weights with which the softmax of the scores gives the authors' pictures the most chance."""
    texts = [text_of(sections, bank, kind) for sections in thirds()]
    shipped = matching.WEIGHTS[kind]

    def loss(values: np.ndarray) -> float:
        weights = dict(zip(shipped, values, strict=True))
        total = PENALTY * values @ values
        for cues, is_gold in texts:
            illustrated = is_gold.any(axis=1)
            scores = matching.scores_of(matching.weighted_total(cues, weights))[illustrated]
            chances = (softmax(scores.astype(float), axis=1) * is_gold[illustrated]).sum(axis=1)
            total -= np.log(chances + UNFINDABLE).sum()
        return total

    found = minimize(loss, list(shipped.values()), method="L-BFGS-B", options={"eps": 1e-3, "maxiter": 20})
    return dict(zip(shipped, found.x.round(2).tolist(), strict=True))


def show(label: str, bank: Bank, method: str = "enrich") -> None:
    hits = []
    captioned = []
    for sections in thirds():
        gold = gold_of(sections, bank)
        for subsection, scores in rank_subsections(sections, bank, method):
            captioned.append(bool(bank.captions[scores.argmax()]))
            if subsection.pk in gold:
                hits.append(scores.argmax() in gold[subsection.pk])
    print(f"{label}: P@1 {np.mean(hits):.1%} of {len(hits)}, captioned first {np.mean(captioned):.0%}", flush=True)


def report_parts(described: Bank, pixels: Bank) -> None:
    show("pixels", pixels)
    show("  text unread", unread(pixels))
    show("  quick", pixels, "enrich-quick")
    with patch.object(matching, "COMPETITION", 0):
        show("  no competition", pixels)
    show("described", described)
    show("  text unread", unread(described))
    for cues in (["pixels"], ["meaning"], ["words", "heading", "coverage"]):
        with patch.dict(matching.WEIGHTS[CAPTIONED], dict.fromkeys(cues, 0)):
            show(f"  no {', '.join(cues)}", described)
    for every in (2, 10):
        show(f"1 in {every} described", half_described(described, every))


if __name__ == "__main__":
    with_captions = the_bank()
    print("LABELLED:", fit(without_captions(with_captions), LABELLED))
    print("CAPTIONED:", fit(with_captions, CAPTIONED))
    report_parts(with_captions, without_captions(with_captions))
