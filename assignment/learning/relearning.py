"""Correcting the chances in the rest of a book by its standing decisions, and choosing again there. Imports NumPy."""

from collections.abc import Sequence
from datetime import datetime
from typing import cast

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from scipy.special import logit

from assignment.curation.book_pictures import BookPictures
from assignment.curation.overview import is_scored
from assignment.curation.reservations import note_suggestions
from assignment.curation.review import SectionReview, Suggestion, all_reviews
from assignment.curation.scores import Learned
from assignment.learning import correction
from assignment.learning.examples import entries_to_correct, examples_of, load_pictures
from assignment.learning.visits import sections_in_hand
from assignment.models.curation import CuratedSection, Curation
from assignment.solver.choice import SectionCandidates, choose, least_chance_for

DIGITS = 3
ROUNDING_MARGIN = 1e-6  # keeps the last picture that was counted above the least chance


def relearn(curation: Curation) -> int:
    """Learn afresh from the decisions that stand, so an undone one leaves no trace. Returns their number."""
    started = timezone.now()
    if not is_scored(curation):
        return 0
    in_hand = sections_in_hand(curation)
    reviews = all_reviews(BookPictures(curation))
    ahead = [review for review in reviews if review.section.pk not in in_hand and not review.decisions]
    decisions = sum(len(review.decisions) for review in reviews)
    if ahead:
        suggested_before = sum(len(review.curated.suggested) for review in ahead)
        _correct(reviews, ahead, decisions)
        if decisions and curation.about is not None:
            _keep_number(ahead, suggested_before)
        _choose_again(ahead)
        _save(curation, reviews, ahead, decisions, started)
    return decisions


def _correct(reviews: Sequence[SectionReview], ahead: Sequence[SectionReview], decisions: int) -> None:
    """Give the sections ahead their corrections, in memory."""
    if not decisions:
        for review in ahead:
            review.learn(None)
        return
    pictures, row_of_entry = load_pictures(reviews)
    examples = []
    for review in reviews:
        examples += examples_of(review, row_of_entry)
    taste = correction.taste(pictures, examples)
    level = 0.0
    if ahead[0].curation.about is None:
        level = round(correction.choosiness(examples, ahead[0].least_chance), DIGITS)
    for review in ahead:
        shifts = {}
        for entry_id in sorted(entries_to_correct(review) & row_of_entry.keys()):
            shifts[str(entry_id)] = round(float(taste[row_of_entry[entry_id]]), DIGITS)
        review.learn(Learned(decisions=decisions, level=level, shifts=shifts))


def _keep_number(ahead: Sequence[SectionReview], wanted: int) -> None:
    """Where an editor has asked for a number, learning changes which pictures are suggested, but not how many."""
    asked = ahead[0].least_chance
    needed = least_chance_for(_candidates(ahead), wanted)
    if max(asked, needed) < 1:
        level = float(logit(asked) - logit(needed)) + ROUNDING_MARGIN
        for review in ahead:
            learned = cast(Learned, review.curated.learned)
            learned["level"] = level
            review.learn(learned)


def _candidates(ahead: Sequence[SectionReview]) -> list[SectionCandidates]:
    """The solver's input, without the pictures that the sections in hand suggest."""
    book_pictures = ahead[0].book_pictures
    for review in ahead:
        book_pictures.set_suggested(review.section.pk, [])
        review.curated.withheld = []
    candidates = []
    for review in ahead:
        free = book_pictures.free(review.available_entries(), review.section.pk)
        candidates.append(review.candidates_among(set(free)))
    return candidates


def _choose_again(ahead: Sequence[SectionReview]) -> None:
    shares = choose(_candidates(ahead), ahead[0].least_chance)
    for review, options in zip(ahead, shares, strict=True):
        review.book_pictures.set_suggested(review.section.pk, [option.image for option in options])
    # Only now is it known which pictures the other sections leave free.
    for review, options in zip(ahead, shares, strict=True):
        note_suggestions(review, [Suggestion(option.unit, option.image) for option in options])


@transaction.atomic
def _save(
    curation: Curation,
    reviews: Sequence[SectionReview],
    ahead: Sequence[SectionReview],
    decisions: int,
    started: datetime,
) -> None:
    """Editors have gone on meanwhile. What they have opened since stays as it is, and no version is raised."""
    as_read = Curation.objects.filter(pk=curation.pk, book=curation.book_id, least_chance=curation.least_chance)
    not_overtaken = as_read.filter(Q(learned_at=None) | Q(learned_at__lte=started))
    if not not_overtaken.update(learned_at=started, learned_from=decisions):
        return

    in_hand = sections_in_hand(curation)
    changing = {review.section.pk: review.curated for review in ahead if review.section.pk not in in_hand}
    staying = []
    reserved: set[str] = set()
    released: set[str] = set()
    for stored in curation.sections.only("curation", "section", "suggested", "withheld"):
        if stored.section_id in changing:
            released.update(stored.suggested)
        else:
            reserved.update(stored.suggested)
            staying.append(stored)

    for curated in changing.values():
        if reserved.intersection(curated.suggested):
            curated.suggested = sorted(set(curated.suggested) - reserved)
            curated.solved_with = None
        released.difference_update(curated.suggested)
        CuratedSection.objects.filter(pk=curated.pk).update(
            learned=curated.learned, withheld=[], suggested=curated.suggested, solved_with=curated.solved_with
        )
    _withhold(released, staying, reviews)


def _withhold(released: set[str], staying: Sequence[CuratedSection], reviews: Sequence[SectionReview]) -> None:
    """A picture that the sections ahead have given up could otherwise displace a card that is on a screen."""
    review_of = {review.section.pk: review for review in reviews}
    for stored in staying:
        review = review_of[stored.section_id]
        fitting = {candidate.image for candidate in review.candidates if candidate.chance >= review.weak_chance}
        if released & fitting:
            withheld = sorted(released.intersection(fitting).union(stored.withheld))
            CuratedSection.objects.filter(pk=stored.pk).update(withheld=withheld)
