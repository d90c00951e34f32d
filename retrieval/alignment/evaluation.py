"""Comparing aligners on a ground truth."""

from collections.abc import Sequence
from typing import Any

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.alignment.aligners import MOST_PAIRS, load_aligner
from retrieval.alignment.articles import Article
from retrieval.alignment.guesses import require_captions
from retrieval.alignment.methods import DEFAULT_METHOD, TEXT_ONLY, TO_SENTENCE, CaptionUse, aligner_entry
from retrieval.alignment.metrics import mean_interval
from retrieval.alignment.refits import unseen_articles
from retrieval.alignment.sources import with_captions
from retrieval.alignment.tables import Cell, measure
from retrieval.ranking.bank import NO_CAPTIONS

# The direction, measure, level and sentences of the cell on which the verdict rests.
DECIDING_CELL = (TO_SENTENCE, "top-1", "article", "all")


def evaluate(
    articles: Sequence[Article], methods: Sequence[str], caption_sets: Sequence[str], progress: Progress = SILENT
) -> dict[str, Any]:
    """The ground truth's size, the `cells` of each method with each caption set it can read, `leads` and `notes`."""
    notes = []
    unseen = unseen_articles(articles, methods)
    if len(unseen) < len(articles):
        notes.append(f"Articles left out, since a refit learned from them: {len(articles) - len(unseen)}.")
    articles = unseen
    if not any(article.matched for article in articles):
        raise InputError("There is nothing to score: no sentence is tied to a picture.")
    sentences = sum(len(article.sentences) for article in articles)
    images: set[str] = set()
    for article in articles:
        images.update(article.images)

    entire_set_fits = sentences * len(images) <= MOST_PAIRS
    if not entire_set_fits:
        notes.append(f"The entire set has over {MOST_PAIRS:,} pairs, so that level is left out.")

    cells = []
    deciding = {}
    for method, caption_set in _rows(methods, caption_sets):
        described = with_captions(articles, caption_set)
        require_captions(described, method)
        missing = sum(article.captions.count("") for article in described)
        if caption_set and missing:
            notes.append(f"Pictures without a caption in the set “{caption_set}”: {missing:,}.")
        aligner = load_aligner(method, described, progress)
        progress.start(f"Scoring {aligner_entry(method).label}")
        for cell in measure(described, aligner.scores, entire_set_fits and aligner.scores_across_articles):
            cells.append({"method": method, "captions": caption_set, **cell.figures()})
            if (cell.direction, cell.measure, cell.level, cell.sentences) == DECIDING_CELL:
                deciding[method, caption_set] = cell

    return {
        "articles": len(articles),
        "sentences": sentences,
        "pictures": len(images),
        "matches": sum(len(article.matched) for article in articles),
        "cells": cells,
        "leads": paired_leads(deciding),
        "notes": list(dict.fromkeys(notes)),
    }


def paired_leads(cells: dict[tuple[str, str], Cell]) -> list[dict[str, Any]]:
    """The gap from the best row to each other one, the closest first. Rows are a method and a caption set."""
    best, *others = sorted(cells, key=lambda row: -cells[row].value)
    leads = []
    for other in others:
        gaps = cells[best].values - cells[other].values
        low, high = mean_interval(gaps, cells[best].articles)
        leads.append(
            {
                "first": list(best),
                "second": list(other),
                "share": cells[best].value,
                "pictures": len(gaps),
                "gap": float(gaps.mean()),
                "low": low,
                "high": high,
            }
        )
    return leads


def _rows(methods: Sequence[str], caption_sets: Sequence[str]) -> list[tuple[str, str]]:
    """The method and caption set of each row of the tables. Our aligner brings its baseline."""
    if DEFAULT_METHOD in methods:
        methods = [*methods, TEXT_ONLY]
    rows = []
    for method in methods:
        captions = aligner_entry(method).captions
        if captions != CaptionUse.IGNORED:
            rows += [(method, caption_set) for caption_set in caption_sets]
        if captions != CaptionUse.REQUIRED:
            rows.append((method, NO_CAPTIONS))
    return rows
