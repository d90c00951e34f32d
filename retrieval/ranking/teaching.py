"""Tells text that teaches from text that never calls for a picture: forms, goals, quizzes, homework, references."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from enrich_site.progress import SILENT, Progress
from retrieval.encoders.store import text_vectors
from retrieval.models.books import Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.passages import passages
from retrieval.ranking.queries import Query, texts_of
from retrieval.ranking.teaching_classifier import classifier_for

RULED_OUT = 0.5  # the chance below which a text gets no picture
HEADING_WEIGHT = 0.5
MOST_ODDS = 4  # No one passage or heading counts for more log odds than this.
CONTEXT_WEIGHT = 0.5  # the share of a passage's evidence that comes from its whole paragraph
LEANING = 0.5  # log odds added to every passage, since most text teaches
SHARPNESS = 2.0
DECIDING_SHARE = 1 / 3  # The best passages decide, so that a quiz after the teaching does no harm.
MOST_DECIDING = 3


class Teaching(NamedTuple):
    """The chances that one subsection, and each part of it, teaches. No part's is above that of the whole."""

    whole: float
    passages: np.ndarray  # [query] of `passages(subsection)`. The first, the heading, has the chance of the whole.
    paragraphs: np.ndarray  # [paragraph]


def teaching_chances(
    subsections: Sequence[Subsection], sentence_encoder: Encoder, progress: Progress = SILENT
) -> np.ndarray:
    """[subsection]: near 1 for one with ordinary teaching text in it, and near 0 for the rest."""
    return np.array([teaching.whole for teaching in find_teaching(subsections, sentence_encoder, progress)])


def find_teaching(
    subsections: Sequence[Subsection], sentence_encoder: Encoder, progress: Progress = SILENT
) -> list[Teaching]:
    """The chances for each subsection, its passages and its paragraphs. Prefetch the paragraphs."""
    bodies = [passages(subsection)[1:] for subsection in subsections]
    classifier = classifier_for(sentence_encoder, progress)
    if classifier is None or not any(bodies):
        return [_not_ruled_out(subsection, body) for subsection, body in zip(subsections, bodies, strict=True)]

    titles = [subsection.title for subsection in subsections]
    texts = texts_of(bodies)
    in_lists = []
    for subsection, body in zip(subsections, bodies, strict=True):
        kinds = [paragraph.kind for paragraph in subsection.paragraphs.all()]
        in_lists += [kinds[passage.paragraph] == "list" for passage in body]
    vectors = text_vectors(sentence_encoder, titles + texts, progress)
    heading_odds = classifier.heading_odds(vectors[: len(titles)])
    passage_odds = classifier.passage_odds(texts, in_lists, vectors[len(titles) :])

    found = []
    first = 0
    for subsection, body, heading in zip(subsections, bodies, heading_odds, strict=True):
        if body:
            own_odds = passage_odds[first : first + len(body)]
            found.append(weigh(body, own_odds, heading, len(subsection.paragraphs.all())))
        else:
            found.append(_not_ruled_out(subsection, body))
        first += len(body)
    return found


def weigh(body: list[Query], passage_odds: np.ndarray, heading_odds: float, paragraph_count: int) -> Teaching:
    """One subsection's chances, from the log odds of each passage alone [passage] and of the heading."""
    paragraph_of = np.array([passage.paragraph for passage in body])  # [passage]
    lengths = np.array([len(passage.text) for passage in body])
    # A heading can only count against: a name line or a quiz often stands under the lesson's topic.
    against = HEADING_WEIGHT * np.clip(heading_odds, -MOST_ODDS, 0)
    odds = np.clip(passage_odds, -MOST_ODDS, MOST_ODDS) + against + LEANING

    paragraph_odds = np.zeros(paragraph_count)
    latest = odds[0]  # A short paragraph may have no passage of its own, and goes with the one before it.
    for paragraph in range(paragraph_count):
        own = paragraph_of == paragraph
        if own.any():
            latest = np.average(odds[own], weights=lengths[own])
        paragraph_odds[paragraph] = latest
    odds = (1 - CONTEXT_WEIGHT) * odds + CONTEXT_WEIGHT * paragraph_odds[paragraph_of]

    count = min(math.ceil(DECIDING_SHARE * len(body)), MOST_DECIDING)
    best = np.argsort(-odds)[:count]
    whole = float(expit(SHARPNESS * np.average(odds[best], weights=lengths[best])))
    passage_chances = np.minimum(expit(SHARPNESS * odds), whole)
    paragraph_chances = np.minimum(expit(SHARPNESS * paragraph_odds), whole)
    return Teaching(whole, np.concatenate([[whole], passage_chances]), paragraph_chances)


def _not_ruled_out(subsection: Subsection, body: list[Query]) -> Teaching:
    return Teaching(1.0, np.ones(1 + len(body)), np.ones(len(subsection.paragraphs.all())))
