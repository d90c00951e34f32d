"""Scoring a bank against sections: the operations behind ranking, assignment and evaluation."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from django.db.models import prefetch_related_objects

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.books.concepts import Mentions, distinct
from retrieval.encoders.arrays import top
from retrieval.encoders.registry import find_encoder
from retrieval.models.books import Section, Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.bank import Bank
from retrieval.ranking.methods import METHODS, PAPER_METHODS
from retrieval.ranking.queries import subsection_queries  # noqa: F401
from retrieval.ranking.scorers import EnrichScorer, PaperScorer
from retrieval.ranking.shortlist import Phrase, Shortlist

CANDIDATES = 30  # per subsection
MOST_SUBSECTIONS = 1000  # scored together; a longer book goes in parts, which bounds memory


def subsections_of(sections: Sequence[Section]) -> list[Subsection]:
    prefetch_related_objects(sections, "subsections__paragraphs")
    return [subsection for section in sections for subsection in section.subsections.all()]


def _parts(sections: Sequence[Section]) -> list[list[Section]]:
    """Runs of sections, about equal in their number of subsections."""
    total = len(subsections_of(sections))
    count = -(-total // MOST_SUBSECTIONS)
    parts: dict[int, list[Section]] = {}
    before = 0
    for section in sections:
        parts.setdefault(before * count // total, []).append(section)
        before += len(section.subsections.all())
    return list(parts.values())


def _scorer(
    sections: Sequence[Section], bank: Bank, method: str, encoder: Encoder | None, progress: Progress
) -> PaperScorer | EnrichScorer:
    if method not in METHODS:
        raise InputError(f"There is no method “{method}”. The methods are: {', '.join(METHODS)}.")
    scorer = PaperScorer if method in PAPER_METHODS else EnrichScorer
    return scorer(subsections_of(sections), bank, method, encoder or find_encoder(), progress)


def rank_subsections(
    sections: Sequence[Section], bank: Bank, method: str, encoder: Encoder | None = None, progress: Progress = SILENT
) -> Iterator[tuple[Subsection, np.ndarray]]:
    """Each subsection with a score for every picture of the bank."""
    for part in _parts(sections):
        rankings = _scorer(part, bank, method, encoder, progress).rankings()
        yield from zip(progress.track(subsections_of(part), "Ranking"), rankings, strict=True)


def score_sections(
    sections: Sequence[Section],
    bank: Bank,
    method: str,
    encoder: Encoder | None = None,
    progress: Progress = SILENT,
    candidates: int = CANDIDATES,
) -> list[Shortlist]:
    """A shortlist for each section."""
    return [
        shortlist
        for part in _parts(sections)
        for shortlist in _shortlists(_scorer(part, bank, method, encoder, progress), part, bank, progress, candidates)
    ]


def _shortlists(
    scorer: PaperScorer | EnrichScorer, sections: list[Section], bank: Bank, progress: Progress, candidates: int
) -> Iterator[Shortlist]:
    rankings, last = scorer.rankings(), 0
    for section in progress.track(sections, "Ranking"):
        subsections = section.subsections.all()
        first, last = last, last + len(subsections)
        best = np.unique([top(scores, candidates) for scores in islice(rankings, len(subsections))])
        images, sim, relevance, confidence = scorer.details(first, last, best)
        concepts = distinct(concept for one in subsections for concept in one.concepts)
        mentions = Mentions(concepts)
        phrases = tuple(
            Phrase(at, query.paragraph, query.start, query.end, tuple(sorted(mentions.within(query.text))))
            for at, own in enumerate(scorer.queries[first:last])
            for query in own
        )
        hashes = tuple(bank.images[at] for at in images)
        yield Shortlist(hashes, phrases, tuple(concepts), sim, relevance, confidence, len(bank))
