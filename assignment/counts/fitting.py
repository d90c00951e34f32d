"""Fitting the regression on this site's books."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignment.counts.budget import texts_of
from assignment.counts.coefficients import FEATURES, ILLUSTRATED, PAPER_COEFFICIENTS, coefficients_of
from assignment.counts.features import Floats, count_mentions, measure
from assignment.counts.regression import Sample, correlation, fit, predict, predict_unseen
from assignment.models.analyses import CountFit
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.books.queries import current_books, sections_with_text
from retrieval.books.subjects import subject_of
from retrieval.models.books import Book

# A book's expected counts by the fit on all books ("fitted"), by one without it ("unseen") and by the "paper".
Predictions = dict[str, Floats | None]


def measure_book(book: Book) -> tuple[Sample, list[NDArray[np.intp]]]:
    """The book's features and, for each section, the mentions that they rest on."""
    features = [np.empty((0, len(FEATURES)))]
    pictures: list[int] = []
    mentions_of_sections = []
    paragraph_hashes: set[int] = set()
    for section in sections_with_text(book):
        texts = texts_of(section)
        if not texts:
            continue
        mentions = count_mentions(texts)
        mentions_of_sections.append(mentions)
        features.append(measure(texts, mentions))
        pictures += [len(subsection.figures.all()) for subsection in section.subsections.all()]
        for text in texts:
            paragraph_hashes.update(hash(paragraph) for paragraph in text.paragraphs)
    sample = Sample(
        subject=subject_of(book.subject, book.title),
        features=np.vstack(features),
        pictures=np.array(pictures, float),
        paragraphs=frozenset(paragraph_hashes),
    )
    return sample, mentions_of_sections


def fit_counts(progress: Progress = SILENT) -> CountFit:
    """Store the coefficient `table`, and the correlations of `all` books together and of each of the `books`."""
    titles = []
    samples = []
    for book in progress.track(current_books(), "Measuring books"):
        sample, _ = measure_book(book)
        if _is_illustrated(sample):
            titles.append(book.title)
            samples.append(sample)
    table = fit(samples) if samples else []
    if not table:
        raise InputError("The regression needs some thirty subsections with differing numbers of figures.")

    predictions: list[Predictions] = []
    for sample in progress.track(samples, "Leaving out each book"):
        fitted = predict(coefficients_of(table), sample.features, sample.subject)
        unseen = predict_unseen(sample, samples)
        paper = predict(PAPER_COEFFICIENTS, sample.features, sample.subject)
        predictions.append({"fitted": fitted, "unseen": unseen, "paper": paper})

    books = []
    for title, sample, predicted in zip(titles, samples, predictions, strict=True):
        correlations = _correlations([sample], [predicted])
        books.append({"book": title, "subject": sample.subject, **correlations})
    return CountFit.objects.create(result={"table": table, "books": books, "all": _correlations(samples, predictions)})


def _is_illustrated(sample: Sample) -> bool:
    subsections = len(sample.pictures)
    return subsections > 0 and sample.pictures.sum() >= ILLUSTRATED * subsections


def _correlations(samples: Sequence[Sample], predictions: Sequence[Predictions]) -> dict[str, Any]:
    """The number of subsections, and how each kind of prediction correlates with the counts, over these books."""
    row: dict[str, Any] = {"subsections": sum(len(sample.pictures) for sample in samples)}
    for kind in predictions[0]:
        expected = []
        actual = []
        for sample, of_book in zip(samples, predictions, strict=True):
            predicted = of_book[kind]
            if predicted is not None:
                expected.append(predicted)
                actual.append(sample.pictures)
        row[kind] = correlation(np.concatenate(expected), np.concatenate(actual)) if expected else None
    return row
