"""Scoring a bank against sections, by any method: the operations behind ranking, assignment and evaluation."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from django.db.models import prefetch_related_objects

from enrich_site.progress import SILENT, Progress
from retrieval.books.concepts import Mentions, distinct
from retrieval.encoders.arrays import top
from retrieval.encoders.registry import find_encoder
from retrieval.models.books import Section, Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.bank import Bank
from retrieval.ranking.confidence import Weights
from retrieval.ranking.methods import scorer_class
from retrieval.ranking.methods.base import CandidateScores, Scorer
from retrieval.ranking.methods.enrich import EnrichScorer
from retrieval.ranking.queries import Query
from retrieval.ranking.shortlist import Phrase, Shortlist

CANDIDATES = 30  # per subsection
MOST_SUBSECTIONS = 1000  # scored together; a longer book goes in parts, which bounds memory


def rank_subsections(
    sections: Sequence[Section], bank: Bank, method: str, encoder: Encoder | None = None, progress: Progress = SILENT
) -> Iterator[tuple[Subsection, np.ndarray]]:
    """Each subsection with a score [picture] for the whole bank. No `encoder` means the configured one."""
    make_scorer = scorer_class(method)
    for part in _parts(sections):
        subsections = subsections_of(part)
        rankings = make_scorer(subsections, bank, encoder or find_encoder(), progress).rankings()
        yield from zip(progress.track(subsections, "Ranking"), rankings, strict=True)


def score_sections(
    sections: Sequence[Section],
    bank: Bank,
    method: str,
    encoder: Encoder | None = None,
    progress: Progress = SILENT,
    candidates: int = CANDIDATES,
    weights: Weights | None = None,
) -> list[Shortlist]:
    """A shortlist for each section, with at least the best `candidates` pictures of each of its subsections.

    `weights` replace those that the confidence is shipped with.
    """
    make_scorer = scorer_class(method)
    shortlists = []
    for part in _parts(sections):
        scorer = make_scorer(subsections_of(part), bank, encoder or find_encoder(), progress)
        shortlists.extend(_shortlists(scorer, part, bank, candidates, weights, progress))
        del scorer  # Its arrays go before those of the next part are made.
    return shortlists


def section_scorers(
    sections: Sequence[Section], bank: Bank, encoder: Encoder | None = None, progress: Progress = SILENT
) -> Iterator[tuple[Section, slice, EnrichScorer]]:
    """Each section, with the places of its subsections in the scorer of our method that holds them.

    For fitting: `scorer.features(places, pictures)` gives what the confidence rests on.
    """
    for part in _parts(sections):
        scorer = EnrichScorer(subsections_of(part), bank, encoder or find_encoder(), progress)
        first = 0
        for section in part:
            places = slice(first, first + len(section.subsections.all()))
            yield section, places, scorer
            first = places.stop


def subsection_queries(method: str, subsections: Sequence[Subsection], encoder: Encoder) -> list[list[Query]]:
    """For each subsection, the texts that stand for it in this method."""
    return scorer_class(method).make_queries(subsections, encoder)


def subsections_of(sections: Sequence[Section]) -> list[Subsection]:
    """Their subsections in reading order, with the paragraphs loaded."""
    prefetch_related_objects(sections, "subsections__paragraphs")
    subsections: list[Subsection] = []
    for section in sections:
        subsections.extend(section.subsections.all())
    return subsections


def _parts(sections: Sequence[Section]) -> list[list[Section]]:
    """Runs of whole sections, each with about the same number of subsections and at most about `MOST_SUBSECTIONS`."""
    total = len(subsections_of(sections))
    part_count = math.ceil(total / MOST_SUBSECTIONS)
    parts = defaultdict(list)
    subsections_before = 0
    for section in sections:
        part_number = subsections_before * part_count // total
        parts[part_number].append(section)
        subsections_before += len(section.subsections.all())
    return list(parts.values())


def _shortlists(
    scorer: Scorer, sections: list[Section], bank: Bank, candidates: int, weights: Weights | None, progress: Progress
) -> list[Shortlist]:
    """A shortlist for each of the sections that the scorer was made for."""
    rankings = scorer.rankings()
    shortlists = []
    first = 0
    for section in progress.track(sections, "Ranking"):
        subsections = list(section.subsections.all())
        places = slice(first, first + len(subsections))
        best = np.unique([top(scores, candidates) for scores in islice(rankings, len(subsections))])
        scores = scorer.candidate_scores(places, best, weights)
        shortlists.append(_shortlist(subsections, scorer.queries[places], scores, bank))
        first = places.stop
    return shortlists


def _shortlist(
    subsections: list[Subsection], queries: list[list[Query]], scores: CandidateScores, bank: Bank
) -> Shortlist:
    """One section's scores, with its concepts and the queries that mention each."""
    all_concepts = []
    for subsection in subsections:
        all_concepts.extend(subsection.concepts)
    concepts = distinct(all_concepts)
    mentions = Mentions(concepts, subsections[0].section.book.language)

    phrases = []
    for place, own_queries in enumerate(queries):
        for query in own_queries:
            mentioned = tuple(sorted(mentions.within(query.text)))
            phrases.append(Phrase(place, query.paragraph, query.start, query.end, mentioned))
    return Shortlist(
        images=tuple(bank.images[picture] for picture in scores.pictures),
        phrases=tuple(phrases),
        concepts=tuple(concepts),
        sim=scores.sim,
        relevance=scores.relevance,
        confidence=scores.confidence,
        bank_size=len(bank),
    )
