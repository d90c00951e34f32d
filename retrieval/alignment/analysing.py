"""Making the three kinds of analysis. This loads models, so it runs in a job."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.alignment import language
from retrieval.alignment.articles import Article, languages_of
from retrieval.alignment.evaluation import evaluate
from retrieval.alignment.guesses import best_sentences
from retrieval.alignment.sources import Source, article_titles, load_articles, scorable_articles, with_captions
from retrieval.encoders.registry import sentence_encoder_for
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
    """How matched sentences, unmatched ones and captions differ. Tags are compared only in English."""
    groups = {}
    notes = []
    for name, texts in _groups_of_texts(articles, caption_sets).items():
        if len(texts) >= 2:
            groups[name] = texts
        else:
            notes.append(f"{name}: left out, with fewer than two texts.")
    if len(groups) < 2:
        raise InputError("There is too little to compare: two kinds of text need at least two texts each.")
    return {
        "groups": language.describe(groups),
        "points": _map_of_meanings(groups, languages_of(articles), progress),
        "tags": language.compare_tags(groups, progress) if english and language.has_tagger() else [],
        "english": english,
        "notes": notes,
    }


def _groups_of_texts(articles: Sequence[Article], caption_sets: Sequence[str]) -> dict[str, list[str]]:
    matched = []
    unmatched = []
    for article in articles:
        matched_rows = {row for row, _ in article.matched}
        for row, text in enumerate(article.texts):
            if row in matched_rows:
                matched.append(text)
            else:
                unmatched.append(text)
    groups = {"Matched sentences": matched, "Unmatched sentences": unmatched}

    for caption_set in caption_sets:
        captions = []
        for article in with_captions(articles, caption_set):
            captions += [picture.caption for picture in article.pictures if picture.caption]
        groups[f"Captions: {caption_set}"] = captions
    return groups


def _map_of_meanings(groups: language.Groups, languages: set[str], progress: Progress) -> list[list[list[float]]]:
    """For each group, the x and y of a sample of its texts."""
    samples = list(language.sampled(groups, language.MOST_PLOTTED).values())
    vectors = text_vectors(sentence_encoder_for(languages), list(chain.from_iterable(samples)), progress)
    progress.start("Mapping the texts")
    points = language.project(vectors).astype(float).round(2)
    ends = np.cumsum([len(sample) for sample in samples])
    return [of_group.tolist() for of_group in np.split(points, ends[:-1])]
