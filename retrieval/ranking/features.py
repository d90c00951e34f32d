"""What the confidence rests on: how well a picture matches, whether it fits better elsewhere, and the text's need."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from retrieval.models.books import Subsection
from retrieval.ranking.confidence import Features
from retrieval.ranking.matching import CAPTIONED, LABELLED, PLAIN, Channels, Matches
from retrieval.ranking.queries import text_length
from retrieval.ranking.writing import book_language

NEIGHBOURS = 25  # subsections on each side: a bank that has nothing for them rarely has something for this one
SHORT_TEXT = 120  # bytes added to every length, so that a text of a few words does not count as endlessly short
LEAST_LOG_SHARE = -12  # Below this, one poor match is as poor as another.


class FeatureMaker:
    """The features of any pictures for any of the subsections that were scored together."""

    def __init__(self, subsections: Sequence[Subsection], channels: Channels, matches: Matches) -> None:
        self.channels = channels
        self.matches = matches
        # A row at a time, as the scores may fill much of the memory.
        self.log_sums = np.array([logsumexp(row) for row in matches.scores])  # [subsection]
        best = matches.scores.argmax(axis=1)  # [subsection]
        self.best_scores = matches.scores.max(axis=1)

        # Evidence is on another scale with a caption, so each kind is averaged for itself.
        evidence = self.best_scores + matches.to_evidence[best]
        best_is_captioned = channels.kinds[best] == CAPTIONED
        # Lengths are relative: a lesson's short parts want pictures as much as a textbook's long ones.
        lengths = np.log([SHORT_TEXT + text_length(subsection) for subsection in subsections])
        paragraphs = np.log1p([len(subsection.paragraphs.all()) for subsection in subsections])
        claims = [np.exp(row + matches.to_claim).sum() for row in matches.scores]
        self.of_subsections = {
            "pictures claimed": np.log1p(claims),
            "nearby evidence, captioned": _nearby_means(evidence * best_is_captioned),
            "nearby evidence, uncaptioned": _nearby_means(evidence * ~best_is_captioned),
            "nearby captioned": _nearby_means(best_is_captioned),
            "length": lengths - _nearby_means(lengths),
            "paragraphs": paragraphs - _nearby_means(paragraphs),
            # Every encoder is less sure of its matches in another language.
            "not English": np.full(len(subsections), book_language(subsections) != "en"),
            "book size": np.full(len(subsections), np.log(len(subsections))),
            "bank size": np.full(len(subsections), np.log(len(channels.kinds))),
        }

    def features(self, section: slice, pictures: np.ndarray) -> Features:
        """Each feature [subsection, picture], for these subsections and places in the bank."""
        scores = self.matches.scores[section, pictures]
        kinds = self.channels.kinds[pictures]
        features = {
            "share": np.maximum(scores - self.log_sums[section, None], LEAST_LOG_SHARE),
            "gap": scores - self.best_scores[section, None],
            "claim": np.maximum(scores + self.matches.to_claim[pictures], LEAST_LOG_SHARE),
            "labelled": kinds == LABELLED,
        }
        features["claim itself"] = np.exp(features["claim"])
        features["share times claim"] = np.exp(features["share"] + features["claim"])
        for name, values in self.of_subsections.items():
            features[name] = values[section, None]

        cues = self._cues(section, pictures)
        cues["evidence"] = scores + self.matches.to_evidence[pictures]
        cues["constant"] = np.ones(len(pictures))
        for name, values in cues.items():
            features[f"{name}, captioned"] = values * (kinds == CAPTIONED)
            features[f"{name}, uncaptioned"] = values * (kinds != CAPTIONED)
        return {name: np.broadcast_to(values, scores.shape) for name, values in features.items()}

    def _cues(self, section: slice, pictures: np.ndarray) -> Features:
        pixels = self.channels.pixels.lifts_again(section, pictures)
        if self.channels.meaning is None or self.channels.words is None:
            nothing = np.zeros_like(pixels)
            return {"pixels": pixels, "meaning": nothing, "words": nothing, "coverage": nothing}
        has_writing = self.channels.kinds[pictures] != PLAIN
        word_cues = self.channels.words.cues(pictures)
        return {
            "pixels": pixels,
            "meaning": self.channels.meaning.lifts_again(section, pictures) * has_writing,
            "words": word_cues["words"][section],
            "coverage": word_cues["coverage"][section],
        }


def _nearby_means(values: np.ndarray) -> np.ndarray:
    means = []
    for subsection in range(len(values)):
        first = max(0, subsection - NEIGHBOURS)
        means.append(values[first : subsection + NEIGHBOURS + 1].mean())
    return np.array(means)
