"""The regression as a budget."""

from collections.abc import Sequence

from assignment.counts.features import SubsectionText, count_mentions, measure
from assignment.counts.fits import current_coefficients
from assignment.counts.regression import predict, whole_counts
from retrieval.books.subjects import subject_of
from retrieval.models.books import Book, Section


def texts_of(section: Section) -> list[SubsectionText]:
    texts = []
    for subsection in section.subsections.all():
        paragraphs = [paragraph.text for paragraph in subsection.paragraphs.all()]
        texts.append(SubsectionText(paragraphs, subsection.concepts))
    return texts


def predicted_counts(book: Book, sections: Sequence[Section]) -> dict[int, int]:
    """Pictures for each subsection, by its primary key. A subsection without text gets none."""
    coefficients = current_coefficients()
    subject = subject_of(book.subject, book.title)
    counts: dict[int, int] = {}
    for section in sections:
        subsections = list(section.subsections.all())
        for subsection in subsections:
            counts[subsection.pk] = 0
        texts = texts_of(section)
        with_text = [index for index, text in enumerate(texts) if text.paragraphs]
        if not with_text:
            continue
        features = measure(texts, count_mentions(texts))
        expected = predict(coefficients, features, subject)
        for index, count in zip(with_text, whole_counts(expected[with_text]), strict=True):
            counts[subsections[index].pk] = count
    return counts
