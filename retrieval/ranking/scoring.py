"""Scoring a bank against sections: the operations behind ranking, assignment and evaluation."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise

import numpy as np
from django.db.models import prefetch_related_objects

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.books.concepts import Mentions, distinct
from retrieval.encoders.arrays import top
from retrieval.encoders.registry import find_encoder, logit_scale
from retrieval.encoders.store import image_vectors, text_vectors
from retrieval.models.books import Section, Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.bank import Bank
from retrieval.ranking.clusters import cluster, round_robin
from retrieval.ranking.methods import METHODS
from retrieval.ranking.queries import subsection_queries
from retrieval.ranking.shortlist import Phrase, Shortlist
from retrieval.ranking.softmax import BankSoftmax

CANDIDATES = 30  # per subsection, besides each query's own best


def subsections_of(sections: Sequence[Section]) -> list[Subsection]:
    prefetch_related_objects(sections, "subsections__paragraphs")
    return [subsection for section in sections for subsection in section.subsections.all()]


class PaperScorer:
    """The mean, over a subsection's queries, of their softmax over the bank."""

    def __init__(self, subsections: list[Subsection], bank: Bank, method: str, encoder: Encoder, progress: Progress):
        images = image_vectors(encoder, bank.images, progress)
        self.queries = subsection_queries(method, subsections, encoder)
        self.starts = [0, *accumulate(map(len, self.queries))]
        vectors = text_vectors(encoder, [query.text for own in self.queries for query in own], progress)
        self.groups = None
        if method == "clustered-concepts":
            self.groups = [
                [rows + start for rows in cluster(vectors[start:end])] for start, end in pairwise(self.starts)
            ]
            vectors = vectors[np.concatenate([rows for own in self.groups for rows in own])]
        self.softmax = BankSoftmax(vectors, images, logit_scale(encoder))

    def rankings(self) -> Iterator[np.ndarray]:
        if self.groups is None:
            return self.softmax.sums([len(own) for own in self.queries])
        sums = self.softmax.sums([len(rows) for own in self.groups for rows in own])
        return (round_robin(islice(sums, len(own))) for own in self.groups)


def _scorer(
    sections: Sequence[Section], bank: Bank, method: str, encoder: Encoder | None, progress: Progress
) -> PaperScorer:
    if method not in METHODS:
        raise InputError(f"There is no method “{method}”. The methods are: {', '.join(METHODS)}.")
    return PaperScorer(subsections_of(sections), bank, method, encoder or find_encoder(), progress)


def rank_subsections(
    sections: Sequence[Section], bank: Bank, method: str, encoder: Encoder | None = None, progress: Progress = SILENT
) -> Iterator[tuple[Subsection, np.ndarray]]:
    """Each subsection with a score for every picture of the bank."""
    rankings = _scorer(sections, bank, method, encoder, progress).rankings()
    return zip(progress.track(subsections_of(sections), "Scoring"), rankings, strict=True)


def score_sections(
    sections: Sequence[Section], bank: Bank, method: str, encoder: Encoder | None = None, progress: Progress = SILENT
) -> list[Shortlist]:
    """A shortlist for each section."""
    sections = list(sections)
    scorer = _scorer(sections, bank, method, encoder, progress)
    rankings = scorer.rankings()
    shortlists, first = [], 0
    for section in progress.track(sections, "Scoring"):
        subsections = section.subsections.all()
        last = first + len(subsections)
        best = [top(scores, CANDIDATES) for scores in islice(rankings, len(subsections))]
        rows = slice(scorer.starts[first], scorer.starts[last])
        images = np.unique(np.concatenate([*best, scorer.softmax.best[rows].ravel()]))
        sim = scorer.softmax.sim(rows, images)
        concepts = distinct(concept for one in subsections for concept in one.concepts)
        mentions = Mentions(concepts)
        phrases = tuple(
            Phrase(at, query.paragraph, query.start, query.end, tuple(sorted(mentions.within(query.text))))
            for at, own in enumerate(scorer.queries[first:last])
            for query in own
        )
        relevance = np.add.reduceat(sim, np.array(scorer.starts[first:last], int) - rows.start)
        hashes = tuple(bank.images[at] for at in images)
        shortlists.append(Shortlist(hashes, phrases, tuple(concepts), sim, relevance, None, len(bank)))
        first = last
    return shortlists
