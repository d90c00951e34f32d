"""Scoring a book once, so that each decision can solve its section again from stored scores. Imports NumPy."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from assignment.curation.amount import share_out
from assignment.curation.book_pictures import BookPictures
from assignment.curation.reservations import store_suggestions
from assignment.curation.review import SectionReview
from assignment.curation.revisions import curation_of
from assignment.curation.scores import NO_PARAGRAPH, Candidate, StoredScores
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
    sections = chosen_sections(book, ())
    assigner = Assigner(book, sections, Plan(budget=Budget.PREDICTED, **bank), progress)
    scored_sections = assigner.free_sections()
    curation.refresh_from_db(fields=["about"])
    book_pictures = BookPictures(curation)
    reviews = []
    for section, scored in zip(progress.track(sections, "Choosing suggestions"), scored_sections, strict=True):
        if section.pk not in book_pictures.sections:
            return 0  # The book was revised meanwhile.
        curated = book_pictures.sections[section.pk]
        curated.scores = _scores_to_store(section, scored, assigner)
        curated.solved_with = None
        reviews.append(SectionReview(book_pictures, section.pk))
    share_out(curation, reviews)

    progress.start("Saving")
    with transaction.atomic():  # Or a cancelled job would leave half the sections scored against the old bank.
        for review in reviews:
            curated = review.curated
            CuratedSection.objects.filter(pk=curated.pk).update(
                scores=curated.scores, suggested=curated.suggested, solved_with=curated.solved_with
            )
        stored = Curation.objects.filter(pk=curation.pk)
        stored.update(bank=bank, least_chance=curation.least_chance, learned_at=timezone.now())
        progress.commit()
    store_suggestions(curation)  # Editors may have decided meanwhile.
    curation_changed.send(Curation, curation=curation)
    return sum(len(images) for images in curation.sections.values_list("suggested", flat=True))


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
