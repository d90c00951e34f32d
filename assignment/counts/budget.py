"""The regression as a budget."""

from collections.abc import Sequence

from assignment.counts.features import Text, count_mentions, measure
from assignment.counts.regression import PAPER_COEFFICIENTS, coefficients_of, predict, whole_counts
from assignment.models.analyses import CountFit
from retrieval.books.subjects import subject_of
from retrieval.models.books import Book, Section


def current_coefficients() -> dict[str, float]:
    chosen = CountFit.objects.filter(in_use=True).first()
    return coefficients_of(chosen.result["table"]) if chosen else PAPER_COEFFICIENTS


def texts_of(section: Section) -> list[Text]:
    return [Text([p.text for p in one.paragraphs.all()], one.concepts) for one in section.subsections.all()]


def predicted_counts(book: Book, sections: Sequence[Section]) -> dict[int, int]:
    """Pictures for each subsection, by its primary key. A subsection without text gets none."""
    coefficients, subject = current_coefficients(), subject_of(book.subject, book.title)
    counts: dict[int, int] = {}
    for section in sections:
        texts, keys = texts_of(section), [one.pk for one in section.subsections.all()]
        counts |= dict.fromkeys(keys, 0)
        if written := [at for at, text in enumerate(texts) if text.paragraphs]:
            expected = predict(coefficients, measure(texts, count_mentions(texts)), subject)
            counts |= zip([keys[at] for at in written], whole_counts(expected[written]), strict=True)
    return counts
