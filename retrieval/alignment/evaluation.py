"""Comparing aligners on a ground truth."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.alignment.aligners import MOST_PAIRS, aligner
from retrieval.alignment.articles import Article
from retrieval.alignment.guesses import require_captions
from retrieval.alignment.methods import CAPTION_METHODS, DEFAULT_METHOD, LABELS, TEXT_ONLY
from retrieval.alignment.sources import with_captions
from retrieval.alignment.tables import measure
from retrieval.ranking.bank import NO_CAPTIONS


def evaluate(
    articles: Sequence[Article], methods: Sequence[str], caption_sets: Sequence[str], progress: Progress = SILENT
) -> dict[str, Any]:
    """The cells of each method with each caption set that it can read. Ours also runs without captions, and blind."""
    if not any(article.matched for article in articles):
        raise InputError("There is nothing to score: no sentence is tied to a picture.")
    sentences = sum(len(article.sentences) for article in articles)
    pictures = len({image for article in articles for image in article.images})
    entire_set = sentences * pictures <= MOST_PAIRS
    notes = [] if entire_set else [f"The entire set has over {MOST_PAIRS:,} pairs, so that level is left out."]
    cells = []
    for method in [*methods, *([TEXT_ONLY] if DEFAULT_METHOD in methods else [])]:
        sets = caption_sets if method in (*CAPTION_METHODS, DEFAULT_METHOD) else []
        for caption_set in [*sets, *([] if method in CAPTION_METHODS else [NO_CAPTIONS])]:
            described = with_captions(articles, caption_set)
            require_captions(described, method)
            if caption_set and (missing := sum(not caption for one in described for caption in one.captions)):
                notes.append(f"Pictures without a caption in the set “{caption_set}”: {missing:,}.")
            scorer = aligner(method, described, progress)
            progress.start(f"Scoring {LABELS[method]}")
            found = measure(described, scorer, entire_set and method != "vilt")
            cells += [{"method": method, "captions": caption_set, **asdict(cell)} for cell in found]
    matches = sum(len(article.matched) for article in articles)
    counts = {"articles": len(articles), "sentences": sentences, "pictures": pictures, "matches": matches}
    return {**counts, "cells": cells, "notes": list(dict.fromkeys(notes))}
