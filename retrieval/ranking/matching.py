"""The score of our method: cues from pixels, meaning and shared words, added up.

A picture's *total* for a subsection is the weighted sum of its cues. A picture belongs in one place, so its *score*
is that total less a part of its *demand*: the logarithm of the sum of exp(total) over all subsections and the
references. The bank is scored in tiles, so no array of queries by all pictures is ever made.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from enrich_site.progress import SILENT, Progress
from retrieval.ranking.channels import VectorChannel, WordChannel

# What is known of a picture besides its pixels.
PLAIN = 0
LABELLED = 1  # the words in it
CAPTIONED = 2

# Fitted by benchmarks/retrieval_tuning.py. Words that fit nothing count against a picture, hence the last two.
WEIGHTS = {
    PLAIN: {"pixels": 3.1},
    LABELLED: {"pixels": 3.1, "meaning": 0.9, "coverage": 6.1, "labelled": -3.2, "wordiness": -0.4},
    CAPTIONED: {"pixels": 0.6, "meaning": 1.9, "words": 1.9, "heading": 0.6, "coverage": 6.7},
}
COMPETITION = 0.35  # the part of its demand that a picture loses
REFERENCE_LEAD = 4  # added to the references' total in the demand

TILE = 2048  # pictures scored at once


class Channels(NamedTuple):
    """`meaning` and `words` are None if every picture is plain."""

    kinds: np.ndarray  # [picture]: `PLAIN`, `LABELLED` or `CAPTIONED`
    pixels: VectorChannel
    meaning: VectorChannel | None = None
    words: WordChannel | None = None

    def cues(self, pictures: np.ndarray, kind: int) -> dict[str, np.ndarray]:
        """Each cue [subsection + 1, picture] for these pictures, all of one kind. Ask only once for each picture."""
        cues = {"pixels": self.pixels.lifts(pictures)}
        if kind == PLAIN:
            return cues
        assert self.meaning is not None and self.words is not None
        cues["meaning"] = self.meaning.lifts(pictures)
        cues["labelled"] = np.ones(len(pictures), np.float32)
        cues["wordiness"] = self.words.wordiness[pictures]
        return cues | self.words.cues(pictures)


class Matches(NamedTuple):
    scores: np.ndarray  # [subsection, picture]: what to rank by, in logits
    # Both are [picture], and are added to a picture's scores.
    to_evidence: np.ndarray  # gives how much better it matches the subsection than the references
    to_claim: np.ndarray  # gives the logarithm of the subsection's share in the picture's demand


def match(channels: Channels, progress: Progress = SILENT) -> Matches:
    """Score every picture of the bank for every subsection."""
    subsection_count = channels.pixels.subsection_count
    picture_count = len(channels.kinds)
    matches = Matches(
        scores=np.zeros((subsection_count, picture_count), np.float32),
        to_evidence=np.zeros(picture_count, np.float32),
        to_claim=np.zeros(picture_count, np.float32),
    )
    progress.start("Scoring", picture_count)
    without_caption = _score_pictures(channels, [PLAIN, LABELLED], matches, progress)
    with_caption = _score_pictures(channels, [CAPTIONED], matches, progress)

    captioned = channels.kinds == CAPTIONED
    if captioned.any() and not captioned.all():
        shift = _fair_shift(with_caption, without_caption, captioned.mean())
        shifts = captioned * np.float32(shift)  # [picture]
        matches.scores[:] += shifts
        matches.to_evidence[:] -= shifts
        matches.to_claim[:] -= shifts
    return matches


def weighted_total(cues: dict[str, np.ndarray], weights: dict[str, float]) -> np.ndarray:
    """[subsection + 1, picture]."""
    return np.asarray(sum(np.float32(weight) * cues[name] for name, weight in weights.items()))


def demand_for(totals: np.ndarray) -> np.ndarray:
    """[picture], from totals [subsection + 1, picture]."""
    return np.logaddexp(logsumexp(totals[:-1], axis=0), totals[-1] + REFERENCE_LEAD)


def scores_of(totals: np.ndarray) -> np.ndarray:
    """[subsection, picture], from totals [subsection + 1, picture]."""
    return totals[:-1] - COMPETITION * demand_for(totals)


def _tiles(pictures: np.ndarray) -> Iterator[np.ndarray]:
    for start in range(0, len(pictures), TILE):
        yield pictures[start : start + TILE]


class BestScores(NamedTuple):
    """Each subsection's highest score among some pictures."""

    by_all_evidence: np.ndarray  # [subsection]
    by_pixels: np.ndarray  # [subsection]: what it would be if every picture were plain


def _score_pictures(channels: Channels, kinds: list[int], matches: Matches, progress: Progress) -> BestScores:
    """Fill in `matches` for the pictures of these kinds."""
    best = np.full(len(matches.scores), -np.inf)
    best_by_pixels = np.full(len(matches.scores), -np.inf)
    for kind in kinds:
        for tile in _tiles(np.flatnonzero(channels.kinds == kind)):
            cues = channels.cues(tile, kind)
            totals = weighted_total(cues, WEIGHTS[kind])
            demand = demand_for(totals)
            scores = totals[:-1] - COMPETITION * demand
            matches.scores[:, tile] = scores
            matches.to_evidence[tile] = COMPETITION * demand - totals[-1]
            matches.to_claim[tile] = COMPETITION * demand - demand

            by_pixels = scores if kind == PLAIN else scores_of(weighted_total(cues, WEIGHTS[PLAIN]))
            best = np.maximum(best, scores.max(axis=1))
            best_by_pixels = np.maximum(best_by_pixels, by_pixels.max(axis=1))
            progress.advance(len(tile))
    return BestScores(best, best_by_pixels)


def _fair_shift(with_caption: BestScores, without_caption: BestScores, captioned_share: float) -> float:
    """What to add to the scores of pictures with a caption, which are on another scale than the rest.

    Captions should decide where such a picture comes first, but not how often. So their lead over the rest is made
    the same as by pixels alone, at the quantile above which they would come first by their share of the bank.
    """
    lead = with_caption.by_all_evidence - without_caption.by_all_evidence  # [subsection]
    lead_by_pixels = with_caption.by_pixels - without_caption.by_pixels  # [subsection]
    quantile = 1 - captioned_share
    return float(np.quantile(lead_by_pixels, quantile) - np.quantile(lead, quantile))
