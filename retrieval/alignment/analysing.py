"""Making the three kinds of analysis. This loads models, so it runs in a job."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.alignment import language
from retrieval.alignment.articles import Article
from retrieval.alignment.evaluation import evaluate
from retrieval.alignment.guesses import best_sentences
from retrieval.alignment.sources import Source, article_titles, load_articles, scorable_articles, with_captions
from retrieval.encoders.registry import find_sentence_encoder
from retrieval.encoders.store import text_vectors
from retrieval.models.alignment import Analysis
from retrieval.models.books import Book

GUESSES_KEPT = 5  # for each picture


def make_analysis(source: Source, kind: str, parameters: dict[str, Any], progress: Progress) -> Analysis:
    """Work out an analysis of this kind, and store it in place of an earlier one with the same parameters."""
    progress.start("Reading the text")
    result = ANALYSES[kind](source, progress, **parameters)
    progress.changed()  # the last moment to be cancelled
    analysis, _ = source.analyses.update_or_create(kind=kind, parameters=parameters, defaults={"result": result})
    return analysis


def _guesses(source: Source, progress: Progress, method: str, article: int | None) -> dict[str, Any]:
    numbers = list(article_titles(source)) if article is None else [article]
    guesses = best_sentences(load_articles(source, numbers), method, GUESSES_KEPT, progress)
    return {"guesses": [guess._asdict() for guess in guesses]}


def _evaluation(
    source: Source, progress: Progress, methods: list[str], caption_sets: list[str], sample: int | None
) -> dict[str, Any]:
    articles = load_articles(source, scorable_articles(source, sample), scoring=True)
    return evaluate(articles, methods, caption_sets, progress)


def _language(source: Source, progress: Progress, caption_sets: list[str], sample: int | None) -> dict[str, Any]:
    articles = load_articles(source, scorable_articles(source, sample), scoring=True)
    english = not isinstance(source, Book) or source.language.lower().startswith("en")
    return compare_language(articles, caption_sets, english, progress)


# Each takes the source, a `Progress` and `Analysis.parameters`, and returns `Analysis.result`.
ANALYSES: dict[str, Callable[..., dict[str, Any]]] = {
    Analysis.Kind.GUESSES: _guesses,
    Analysis.Kind.EVALUATION: _evaluation,
    Analysis.Kind.LANGUAGE: _language,
}


def compare_language(
    articles: Sequence[Article], caption_sets: Sequence[str], english: bool, progress: Progress
) -> dict[str, Any]:
    groups: dict[str, list[str]] = {"Matched sentences": [], "Unmatched sentences": []}
    for article in articles:
        matched = {row for row, _ in article.matched}
        for row, text in enumerate(article.texts):
            groups["Matched sentences" if row in matched else "Unmatched sentences"].append(text)
    for name in caption_sets:
        pictures = [picture for article in with_captions(articles, name) for picture in article.pictures]
        groups[f"Captions: {name}"] = [picture.caption for picture in pictures if picture.caption]
    notes = [f"{name}: left out, with fewer than two texts." for name, texts in groups.items() if len(texts) < 2]
    groups = {name: texts for name, texts in groups.items() if len(texts) >= 2}
    if len(groups) < 2:
        raise InputError("There is too little to compare: two kinds of text need at least two texts each.")
    plotted = language.sampled(groups, language.MOST_PLOTTED)
    vectors = text_vectors(find_sentence_encoder(), [text for texts in plotted.values() for text in texts], progress)
    progress.start("Mapping the texts")
    places = np.split(language.project(vectors), np.cumsum([len(texts) for texts in plotted.values()])[:-1])
    return {
        "groups": language.describe(groups),
        "points": [group.astype(float).round(2).tolist() for group in places],
        "tags": language.compare_tags(groups, progress) if english and language.has_tagger() else [],
        "english": english,
        "notes": notes,
    }
