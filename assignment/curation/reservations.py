"""The suggestions that are stored for each section. They reserve its pictures, and count what is to review.

Beside them is stored what they were solved with. So a reader can tell, without solving, which sections are out of
date, for instance because a picture has been blocked. It solves those in memory, and the next decision stores them.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from assignment.curation.book_pictures import BookPictures, SolvedWith
from assignment.curation.review import SectionReview, Suggestion
from assignment.models.curation import CuratedSection, Curation
from retrieval.models.books import Subsection

MOST_ROUNDS = 5  # A picture that one section gives up may change another, and so on.


def suggestion_counts(book_pictures: BookPictures) -> dict[int, int]:
    """How many suggestions each section's page would show now, by the section's id. Writes nothing."""
    counts = {section_id: len(curated.suggested) for section_id, curated in book_pictures.sections.items()}
    for section_id in _outdated_sections(book_pictures):
        counts[section_id] = len(SectionReview(book_pictures, section_id).solve())
    return counts


def store_suggestions(curation: Curation, changed_section: int | None = None, reclaimed: Collection[str] = ()) -> None:
    """Solve and store every section that is out of date. Call it after a change, outside its transaction.

    The section that was changed chooses first, and may take back the `reclaimed` pictures from other sections.
    """
    book_pictures = BookPictures(curation)
    book_pictures.release(reclaimed)
    for _ in range(MOST_ROUNDS):
        outdated = _outdated_sections(book_pictures)
        if not outdated:
            return
        outdated.sort(key=lambda section_id: section_id != changed_section)
        for section_id in outdated:
            review = SectionReview(book_pictures, section_id)
            note_suggestions(review, review.solve())
            # If a colleague has just changed the section, their request stores it.
            unchanged = CuratedSection.objects.filter(pk=review.curated.pk, version=review.version)
            unchanged.update(suggested=review.curated.suggested, solved_with=review.curated.solved_with)


def note_suggestions(review: SectionReview, suggestions: Sequence[Suggestion]) -> None:
    """Reserve these pictures, and note on `review.curated` what they were solved with. Nothing is saved."""
    section_id = review.section.pk
    images = {suggestion.image for suggestion in suggestions}
    review.book_pictures.set_suggested(section_id, images)
    fitting = review.fitting_entries()
    review.curated.solved_with = SolvedWith(
        version=review.version,
        concepts=review.listed_concepts,
        least_chance=review.curation.least_chance,
        fitting=fitting,
        free=review.book_pictures.free(fitting, section_id),
        chosen=sorted({candidate.entry for candidate in review.candidates if candidate.image in images}),
        picks=list(suggestions),
    )


def _outdated_sections(book_pictures: BookPictures) -> list[int]:
    """The ids of the scored sections whose stored suggestions may no longer be the solver's, in reading order."""
    curation = book_pictures.curation
    unscored = set(curation.sections.filter(scores__isnull=True).values_list("section", flat=True))
    concepts = _concepts_by_section(curation)
    all_fitting = set()
    for curated in book_pictures.sections.values():
        if curated.solved_with:
            all_fitting.update(curated.solved_with["fitting"])
    book_pictures.load_entries(all_fitting)

    outdated = []
    for section_id in book_pictures.sections:
        if section_id not in unscored and not book_pictures.suggestions_hold(section_id, concepts[section_id]):
            outdated.append(section_id)
    return outdated


def _concepts_by_section(curation: Curation) -> dict[int, list[str]]:
    concepts: dict[int, list[str]] = defaultdict(list)
    subsections = Subsection.objects.filter(section__book=curation.book_id).order_by("position")
    for section_id, own in subsections.values_list("section", "concepts"):
        concepts[section_id] += own
    return concepts
