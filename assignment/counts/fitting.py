"""Fitting the regression on this site's books."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignment.counts.budget import texts_of
from assignment.counts.features import FEATURES, Floats, count_mentions, measure
from assignment.counts.regression import (
    PAPER_COEFFICIENTS,
    Sample,
    coefficients_of,
    correlation,
    fit,
    predict,
    predict_unseen,
)
from assignment.models.analyses import CountFit
from assignment.runs.plan import ILLUSTRATED
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.books.queries import current_books, sections_with_text
from retrieval.books.subjects import subject_of
from retrieval.models.books import Book


def measure_book(book: Book) -> tuple[Sample, list[NDArray[np.intp]]]:
    """The book's features and, for each section, the mentions that they rest on."""
    features, pictures, mentions, paragraphs = [np.empty((0, len(FEATURES)))], list[int](), [], set[int]()
    for section in sections_with_text(book):
        if texts := texts_of(section):
            mentions.append(count_mentions(texts))
            features.append(measure(texts, mentions[-1]))
            pictures += [len(one.figures.all()) for one in section.subsections.all()]
            paragraphs.update(hash(paragraph) for text in texts for paragraph in text.paragraphs)
    subject = subject_of(book.subject, book.title)
    return Sample(subject, np.vstack(features), np.array(pictures, float), frozenset(paragraphs)), mentions


def fit_counts(progress: Progress = SILENT) -> CountFit:
    """Store the coefficient `table`, and the correlations of `all` books together and of each of the `books`."""
    measured = {book: measure_book(book)[0] for book in progress.track(current_books(), "Measuring books")}
    books = {book: s for book, s in measured.items() if s.pictures.sum() >= ILLUSTRATED * len(s.pictures) > 0}
    samples = list(books.values())
    table = fit(samples) if samples else []
    if not table:
        raise InputError("The regression needs some thirty subsections with differing numbers of figures.")
    predictions = [
        {
            "fitted": predict(coefficients_of(table), sample.features, sample.subject),
            "unseen": predict_unseen(sample, samples),
            "paper": predict(PAPER_COEFFICIENTS, sample.features, sample.subject),
        }
        for sample in progress.track(samples, "Leaving out each book")
    ]
    each = [
        {"book": book.title, "subject": sample.subject, **_correlations([sample], [predicted])}
        for (book, sample), predicted in zip(books.items(), predictions, strict=True)
    ]
    return CountFit.objects.create(result={"table": table, "books": each, "all": _correlations(samples, predictions)})


def _correlations(samples: Sequence[Sample], predictions: Sequence[dict[str, Floats | None]]) -> dict[str, Any]:
    row: dict[str, Any] = {"subsections": sum(len(sample.pictures) for sample in samples)}
    for name in predictions[0]:
        pairs = [
            np.c_[p, s.pictures] for s, made in zip(samples, predictions, strict=True) if (p := made[name]) is not None
        ]
        row[name] = correlation(*np.vstack(pairs).T) if pairs else None
    return row
