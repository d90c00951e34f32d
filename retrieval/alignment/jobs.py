"""The job behind every analysis."""

from collections.abc import Sequence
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
from retrieval.models.alignment import Analysis, GroundTruth
from retrieval.models.books import Book

GUESSES_KEPT = 5  # for each picture


def analyse(progress: Progress, kind: str, owner: dict[str, int], parameters: dict[str, Any]) -> dict[str, Any]:
    source: Source | None = Book.objects.filter(pk=owner.get("book_id", 0)).first()
    source = source or GroundTruth.objects.filter(pk=owner.get("truth_id", 0)).first()
    if source is None:
        raise InputError("The book or ground truth was deleted.")
    progress.start("Reading the text")
    if kind == Analysis.Kind.GUESSES:
        numbers = article_titles(source) if parameters["article"] is None else [parameters["article"]]
        guesses = best_sentences(load_articles(source, numbers), parameters["method"], GUESSES_KEPT, progress)
        result: dict[str, Any] = {"guesses": [guess._asdict() for guess in guesses]}
    else:
        articles = load_articles(source, scorable_articles(source, parameters["sample"]), scoring=True)
        if kind == Analysis.Kind.EVALUATION:
            result = evaluate(articles, parameters["methods"], parameters["caption_sets"], progress)
        else:
            english = not isinstance(source, Book) or source.language.lower().startswith("en")
            result = compare_language(articles, parameters["caption_sets"], english, progress)
    progress.changed()  # the last moment to be cancelled
    analysis, _ = source.analyses.update_or_create(kind=kind, parameters=parameters, defaults={"result": result})
    return {"url": analysis.get_absolute_url(), "analysis": analysis.pk}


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
