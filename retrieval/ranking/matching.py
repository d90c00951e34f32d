"""The score of our method: evidence from pixels, captions and shared words, added up and corrected for hubs.

For a subsection u and a picture i, each channel gives

    log affinity(u, i) - HUB_CORRECTION * log usual(i),

where usual(i) is the picture's mean affinity to all subsections and to the references. The score is the weighted sum
of these over the channels. The bank is scored in tiles, so no array of queries by all pictures is ever made.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from enrich_site.progress import SILENT, Progress
from retrieval.ranking.channels import CaptionChannels, VectorChannel

# Chosen on the tuning sections of benchmarks/retrieval_data.py.
HUB_CORRECTION = 0.75
REFERENCE_WEIGHT = 60  # The references count as this many subsections of the book.
PIXELS_ALONE = 2.0  # the weight of the only channel that a picture without a caption has
# The weights of the channels for a picture with a caption.
PIXELS = 0.4
MEANING = 0.9
WORDS = 1.0

TILE = 2048  # pictures scored at once


class Matches(NamedTuple):
    scores: np.ndarray  # [subsection, picture]: what to rank by, in logits
    # [picture]. Added to a picture's scores, this gives its evidence: how much better it matches the subsection than
    # the references. Unlike the score, that does not depend on the rest of the book.
    to_evidence: np.ndarray


def match(
    pixels: VectorChannel, captions: CaptionChannels | None, captioned: np.ndarray, progress: Progress = SILENT
) -> Matches:
    """Score every picture of the bank for every subsection.

    `captioned` [picture] is true for those with a caption. `captions` is None if there are none.
    """
    scores = np.zeros((pixels.subsection_count, len(captioned)), np.float32)
    matches = Matches(scores, to_evidence=np.zeros(len(captioned), np.float32))
    progress.start("Scoring", len(captioned))
    without_caption = _score_pictures(np.flatnonzero(~captioned), pixels, None, matches, progress)
    with_caption = _score_pictures(np.flatnonzero(captioned), pixels, captions, matches, progress)

    if captioned.any() and not captioned.all():
        shift = _fair_shift(with_caption, without_caption, captioned.mean())
        shifts = captioned * np.float32(shift)  # [picture]
        matches.scores[:] += shifts
        matches.to_evidence[:] -= shifts
    return matches


class BestScores(NamedTuple):
    """Each subsection's highest score among some pictures."""

    by_all_evidence: np.ndarray  # [subsection]
    by_pixels: np.ndarray  # [subsection]: what it would be if no picture had a caption


def _score_pictures(
    pictures: np.ndarray, pixels: VectorChannel, captions: CaptionChannels | None, matches: Matches, progress: Progress
) -> BestScores:
    """Fill in `matches` for these places in the bank: by pixels and `captions`, or for None by pixels alone."""
    best = np.full(pixels.subsection_count, -np.inf)
    best_by_pixels = np.full(pixels.subsection_count, -np.inf)
    for tile in _tiles(pictures):
        # All of these are [subsection + 1, picture of the tile], with the references in the last row.
        from_pixels = _without_hubs(pixels.affinities(tile))
        if captions is None:
            total = PIXELS_ALONE * from_pixels
        else:
            from_meaning = _without_hubs(captions.meaning.affinities(tile))
            from_words = _without_hubs(captions.words.affinities(tile))
            total = PIXELS * from_pixels + MEANING * from_meaning + WORDS * from_words

        matches.scores[:, tile] = total[:-1]
        matches.to_evidence[tile] = -total[-1]
        best = np.maximum(best, total[:-1].max(axis=1))
        best_by_pixels = np.maximum(best_by_pixels, PIXELS_ALONE * from_pixels[:-1].max(axis=1))
        progress.advance(len(tile))
    return BestScores(best, best_by_pixels)


def _tiles(pictures: np.ndarray) -> Iterator[np.ndarray]:
    for start in range(0, len(pictures), TILE):
        yield pictures[start : start + TILE]


def _without_hubs(affinities: np.ndarray) -> np.ndarray:
    """Log affinities [subsection + 1, picture], marked down for a hub: a picture that suits everything.

    A short book says little about what is usual for a picture, so the references steady that mean.
    """
    to_subsections = affinities[:-1]
    to_references = affinities[-1]
    weighted_sum = to_subsections.sum(axis=0) + REFERENCE_WEIGHT * to_references
    usual = weighted_sum / (len(to_subsections) + REFERENCE_WEIGHT)  # [picture]
    return np.log(affinities) - HUB_CORRECTION * np.log(usual)


def _fair_shift(with_caption: BestScores, without_caption: BestScores, captioned_share: float) -> float:
    """What to add to the scores of pictures with a caption, which are on another scale than the rest.

    Captions should decide where such a picture comes first, but not how often. So their lead over the rest is made
    the same as by pixels alone, at the quantile above which they would come first by their share of the bank.
    """
    lead = with_caption.by_all_evidence - without_caption.by_all_evidence  # [subsection]
    lead_by_pixels = with_caption.by_pixels - without_caption.by_pixels  # [subsection]
    quantile = 1 - captioned_share
    return float(np.quantile(lead_by_pixels, quantile) - np.quantile(lead, quantile))
