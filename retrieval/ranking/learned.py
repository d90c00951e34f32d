"""What a fine-tuned encoder has learned from, and so cannot be tested on. Light enough for the web process."""

from collections.abc import Iterable, Sequence

from enrich_site.batches import batches
from enrich_site.errors import InputError
from retrieval.models.books import Book, Figure, Section
from retrieval.models.evaluations import Evaluation
from retrieval.models.images import Image
from retrieval.models.training import Training
from retrieval.models.vectors import Encoder
from retrieval.ranking.choosing import illustrated_sections

HASHES_PER_QUERY = 10_000


def pictures_learned(base: Encoder, hashes: Iterable[str]) -> list[str]:
    """For `Training.pictures`: these hashes, their groups of near-duplicates, and what `base` had learned."""
    learned = set(hashes)
    for some in batches(sorted(learned), HASHES_PER_QUERY):
        learned.update(Image.objects.filter(pk__in=some).values_list("group", flat=True))
    for earlier in base.trainings.values_list("pictures", flat=True):
        learned.update(earlier)
    return sorted(learned)


def unseen_sections(book: Book, encoders: Iterable[Encoder]) -> list[Section]:
    """The illustrated sections that none of the encoders was trained on. Refuses a book that has none left."""
    sections = illustrated_sections(book)
    for encoder in encoders:
        trainings = list(encoder.trainings.all())
        if encoder.label and not trainings:
            raise InputError(f"The training of “{encoder}” was deleted, so nothing says what it has learned from.")
        for training in trainings:
            sections = _unseen_by(training, book, sections)
            if not sections:
                raise InputError(
                    f"“{encoder}” was trained on “{book}” or on its figures, so its score there would be too high. "
                    "Test it on another book."
                )
    return sections


def encoders_scored_on_their_training(evaluation: Evaluation) -> list[str]:
    """The labels of those that had learned from its book. Only an evaluation of version 0.1.0 can have any."""
    if evaluation.collections is not None:
        return []
    labels = {row["encoder"] for row in evaluation.rows}
    trainings = Training.objects.filter(checkpoint__label__in=labels, created__lt=evaluation.created)
    sections = illustrated_sections(evaluation.book)
    inflated = []
    for training in trainings:
        if _unseen_by(training, evaluation.book, sections) != sections:
            inflated.append(str(training.checkpoint))
    return inflated


def _unseen_by(training: Training, book: Book, sections: Sequence[Section]) -> list[Section]:
    """Those of the book's sections that have no figure that the training learned from."""
    if book.slug in training.seen or book.digest in training.seen:
        return []
    # Another edition, format or chapter of a training book has a name and digest of its own, but the same figures.
    learned = set(training.pictures)
    figures = Figure.objects.filter(subsection__section__book=book)
    seen = set()
    for section, image, group in figures.values_list("subsection__section", "entry__image", "entry__image__group"):
        if image in learned or group in learned:
            seen.add(section)
    return [section for section in sections if section.pk not in seen]
