"""Scoring a book once, so that each decision can solve its section again from stored scores. Imports NumPy."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils import timezone

from assignment.curation.amount import share_out
from assignment.curation.book_pictures import BookPictures
from assignment.curation.reservations import note_suggestions, store_suggestions
from assignment.curation.review import SectionReview, Suggestion
from assignment.curation.revisions import curation_of
from assignment.curation.scores import NO_PARAGRAPH, Candidate, StoredScores, filled_in
from assignment.curation.signals import curation_changed
from assignment.models.curation import CuratedSection, Curation
from assignment.runs.assign import Assigner
from assignment.runs.plan import Budget, Plan
from assignment.solver.sections import ScoredSection
from assignment.solver.systems import ENRICH_BETA, OPTIONS_PER_UNIT
from enrich_site.progress import SILENT, Progress
from retrieval.encoders.arrays import top
from retrieval.models.books import Book, Section, Subsection
from retrieval.ranking.choosing import chosen_sections
from retrieval.ranking.confidence import FITS, WEAK


def suggest(book: Book, progress: Progress = SILENT, **bank: Any) -> int:
    """Score every section with these fields of a `Plan`. Returns how many pictures are suggested."""
    curation = curation_of(book)
    scores = score(book, chosen_sections(book, ()), progress, **bank)
    return store_scores(curation, scores, bank, progress)


def score(book: Book, sections: list[Section], progress: Progress, **bank: Any) -> dict[int, StoredScores]:
    """The scores of these sections, by their ids. Nothing is saved."""
    assigner = Assigner(book, sections, Plan(budget=Budget.PREDICTED, **bank), progress)
    scored_sections = assigner.free_sections()
    scores = {}
    for section, scored in zip(progress.track(sections, "Choosing suggestions"), scored_sections, strict=True):
        scores[section.pk] = _scores_to_store(section, scored, assigner)
    return scores


def store_scores(
    curation: Curation,
    scores: dict[int, StoredScores],
    bank: dict[str, Any],
    progress: Progress,
    in_use: Callable[[], set[int]] = set,
) -> int:
    """Give sections new scores and suggestions. Returns how many pictures are suggested in the whole book.

    `in_use` returns the ids of the sections that keep their cards, and the scores behind them.
    """
    is_saved = False
    while not is_saved:
        curation.refresh_from_db(fields=["about", "least_chance"])
        book_pictures = BookPictures(curation)
        if not scores.keys() <= book_pictures.sections.keys():
            return 0  # The book was revised meanwhile.
        staying = in_use()
        changed, unchanged = _choose_anew(book_pictures, scores, staying)
        progress.start("Saving")
        with transaction.atomic():  # Or a cancelled job would leave half the sections scored against the old bank.
            # A page that opens a section takes this lock too, so it is either seen here or sees what is saved.
            Curation.objects.select_for_update().filter(pk=curation.pk).first()
            if in_use() <= staying:
                _save(curation, changed, unchanged, bank)
                progress.commit()
                is_saved = True
    store_suggestions(curation)  # Editors may have decided meanwhile.
    curation_changed.send(Curation, curation=curation)
    return sum(len(images) for images in curation.sections.values_list("suggested", flat=True))


def _choose_anew(
    book_pictures: BookPictures, scores: dict[int, StoredScores], staying: set[int]
) -> tuple[list[CuratedSection], list[CuratedSection]]:
    """In memory: the sections with their new scores and suggestions, and those that stay."""
    kept = [_keeping_cards(book_pictures, section_id, scores.get(section_id)) for section_id in sorted(staying)]
    reviews = []
    for section_id, section_scores in scores.items():
        if section_id not in staying:
            curated = book_pictures.sections[section_id]
            curated.scores = section_scores
            curated.solved_with = None
            reviews.append(SectionReview(book_pictures, section_id))
    share_out(book_pictures.curation, reviews)
    # A picture that the others have just given up would otherwise displace a card that is on a screen.
    for review, suggestions in kept:
        note_suggestions(review, suggestions)
    return [review.curated for review in reviews], [review.curated for review, _ in kept]


def _keeping_cards(
    book_pictures: BookPictures, section_id: int, new_scores: StoredScores | None
) -> tuple[SectionReview, list[Suggestion]]:
    """A section in use, with the suggestions that it shows and with first ones for subsections that awaited them."""
    review = SectionReview(book_pictures, section_id)
    suggestions = review.solve()
    awaited = review.scores.get("awaited")
    if awaited and new_scores:
        shown = {suggestion.image for suggestion in suggestions}
        review.curated.scores = filled_in(review.scores, new_scores, shown)
        review.curated.solved_with = None
        review = SectionReview(book_pictures, section_id)
        suggestions += [suggestion for suggestion in review.solve() if suggestion.unit in awaited]
    book_pictures.set_suggested(section_id, {suggestion.image for suggestion in suggestions})
    return review, suggestions


def _save(
    curation: Curation, changed: list[CuratedSection], unchanged: list[CuratedSection], bank: dict[str, Any]
) -> None:
    for curated in changed:
        stored = CuratedSection.objects.filter(pk=curated.pk)
        stored.update(scores=curated.scores, suggested=curated.suggested, solved_with=curated.solved_with)
    for curated in unchanged:
        stored = CuratedSection.objects.filter(pk=curated.pk)
        stored.update(scores=curated.scores, solved_with=None)
        as_read = stored.filter(version=curated.version)  # After a decision, it is solved anew.
        as_read.update(suggested=curated.suggested, solved_with=curated.solved_with)
    Curation.objects.filter(pk=curation.pk).update(
        bank=bank, least_chance=curation.least_chance, learned_at=timezone.now()
    )


def _scores_to_store(section: Section, scored: ScoredSection, assigner: Assigner) -> StoredScores:
    covers = {}
    for image, concepts in zip(scored.images, scored.covers, strict=True):
        if concepts:
            covers[image] = sorted(concepts)
    return StoredScores(
        concepts=list(scored.shortlist.concepts),
        covers=covers,
        budgets=[unit.budget for unit in scored.units],
        candidates=[_shortlist(subsection, scored, assigner) for subsection in section.subsections.all()],
        beta=ENRICH_BETA,
        fits=FITS,
        weak=WEAK,
    )


def _shortlist(subsection: Subsection, scored: ScoredSection, assigner: Assigner) -> list[Candidate]:
    """The best pictures for the subsection, best first."""
    bank = assigner.bank
    chances = scored.fit_chances(subsection.position)
    best = top(chances, OPTIONS_PER_UNIT)
    images = [scored.images[at] for at in best]
    reasons = assigner.paragraph_finder.find(subsection, scored.shortlist, images)
    shortlist = []
    for at, image, reason in zip(best, images, reasons, strict=True):
        candidate = Candidate(
            entry=bank.entry_ids[bank.index[image]],
            image=image,
            chance=float(chances[at]),
            paragraph=reason.paragraph if reason else NO_PARAGRAPH,
            start=reason.start if reason else 0,
            end=reason.end if reason else 0,
        )
        shortlist.append(candidate)
    return shortlist
