"""A book's standing decisions and stored candidates, as the correction reads them. Imports NumPy."""

from collections.abc import Mapping, Sequence

import numpy as np

from assignment.curation import log
from assignment.curation.review import SectionReview
from assignment.curation.scores import Candidate
from assignment.learning.correction import CANDIDATES_CORRECTED, Example, Outcome, Pictures
from enrich_site.batches import batches
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import read_vectors
from retrieval.encoders.vector_rows import KEYS_PER_QUERY, missing_keys
from retrieval.models.images import Entry
from retrieval.models.vectors import Vector
from retrieval.ranking.descriptions import caption_with_alt


def entries_to_correct(review: SectionReview) -> set[int]:
    """The best of each subsection's candidates, by their uncorrected chances."""
    entry_ids: set[int] = set()
    for unit in range(len(review.subsections)):
        entry_ids.update(candidate.entry for candidate in _stored_shortlist(review, unit)[:CANDIDATES_CORRECTED])
    return entry_ids


def load_pictures(reviews: Sequence[SectionReview]) -> tuple[Pictures, dict[int, int]]:
    """The candidates to correct and the pictures decided on, with the row of each entry that still exists."""
    entry_ids: set[int] = set()
    for review in reviews:
        entry_ids.update(entries_to_correct(review))
        entry_ids.update(decision.entry_id for decision in review.decisions.values())

    row_of_entry: dict[int, int] = {}
    images: list[str] = []
    captions = []
    collections = []
    for batch in batches(sorted(entry_ids), KEYS_PER_QUERY):
        entries = Entry.objects.filter(pk__in=batch).order_by("pk")
        for pk, image, caption, alt, collection in entries.values_list("pk", "image", "caption", "alt", "collection"):
            row_of_entry[pk] = len(images)
            images.append(image)
            captions.append(caption_with_alt(caption, alt))
            collections.append(collection)
    return Pictures(_stored_vectors(images), captions, collections), row_of_entry


def examples_of(review: SectionReview, row_of_entry: Mapping[int, int]) -> list[Example]:
    """The section's decisions, and the candidates that were passed over beside them."""
    examples = []
    for decision in review.decisions.values():
        shortlist = _stored_shortlist(review, decision.subsection.position)
        chances = {candidate.image: candidate.chance for candidate in shortlist}
        outcome = Outcome.TAKEN if decision.state in log.IN_THE_BOOK else Outcome.REJECTED
        examples.append(Example(row_of_entry[decision.entry_id], chances.get(decision.entry.image_id, 0), outcome))

    still_suggested = set(review.curated.suggested)
    for unit in sorted({decision.subsection.position for decision in review.decisions.values()}):
        for candidate in _stored_shortlist(review, unit)[:CANDIDATES_CORRECTED]:
            is_passed_over = candidate.image not in review.decisions and candidate.image not in still_suggested
            if is_passed_over and candidate.entry in row_of_entry:
                examples.append(Example(row_of_entry[candidate.entry], candidate.chance, Outcome.PASSED_OVER))
    return examples


def _stored_shortlist(review: SectionReview, unit: int) -> list[Candidate]:
    return [Candidate(*row) for row in review.scores["candidates"][unit]]


def _stored_vectors(images: Sequence[str]) -> np.ndarray:
    """Zeros for a picture that has none, as a fresh upload does: learning loads no model."""
    encoder = find_encoder()
    missing = set(missing_keys(encoder, Vector.Kind.IMAGE, images))
    rows = [row for row, image in enumerate(images) if image not in missing]
    stored = read_vectors(encoder, Vector.Kind.IMAGE, [images[row] for row in rows])
    vectors = np.zeros((len(images), stored.shape[1]), np.float32)
    vectors[rows] = stored
    return vectors
