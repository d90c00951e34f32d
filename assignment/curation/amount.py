"""How many pictures a book is offered. An editor changes that from stored scores, with no model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db import transaction

from assignment.curation.book_pictures import BookPictures
from assignment.curation.overview import is_scored
from assignment.curation.reservations import note_suggestions, store_suggestions
from assignment.curation.review import SectionReview, Suggestion, all_reviews
from assignment.curation.signals import curation_changed
from assignment.models.curation import CuratedSection, Curation
from assignment.runs.plan import MOST_PICTURES
from assignment.solver.choice import choose, least_chance_for
from enrich_site.errors import InputError

STEP = 1.5  # between the numbers behind "Fewer" and "More"


class Steps(NamedTuple):
    """The numbers to ask for next."""

    fewer: int
    more: int


def steps_from(accepted: int, waiting: int) -> Steps:
    total = accepted + waiting
    fewer = accepted + int(waiting / STEP)
    more = max(round(total * STEP), total + 2)
    return Steps(fewer, min(more, MOST_PICTURES))


def ask_for(curation: Curation, about: int | None) -> None:
    """Have the book gain about so many pictures, the editor's own included. None leaves the number to Enrich."""
    if not is_scored(curation):
        raise InputError("Find suggestions for this book first.")
    curation.about = about
    reviews = all_reviews(BookPictures(curation))
    share_out(curation, reviews)
    with transaction.atomic():
        Curation.objects.filter(pk=curation.pk).update(about=about, least_chance=curation.least_chance)
        for review in reviews:
            curated = review.curated
            stored = CuratedSection.objects.filter(pk=curated.pk)
            stored.update(suggested=curated.suggested, solved_with=curated.solved_with)
    store_suggestions(curation)  # Editors may have decided meanwhile.
    curation_changed.send(Curation, curation=curation)


def share_out(curation: Curation, reviews: Sequence[SectionReview]) -> None:
    """Solve these sections as one, so that a picture goes where it fits best. Nothing is saved.

    If they are not the whole book, the others keep their suggestions, and the least chance stays as it is.
    """
    if not reviews:
        return
    sharing = {review.section.pk for review in reviews}
    all_sections = reviews[0].book_pictures.sections
    reserved = set()
    for section_id in all_sections.keys() - sharing:
        reserved.update(all_sections[section_id].suggested)
    sections = []
    for review in reviews:
        candidates = review.candidates_among(review.available_entries())
        sections.append(replace(candidates, unavailable=candidates.unavailable | reserved))

    if curation.about is None:
        curation.least_chance = None
    elif sharing == all_sections.keys():
        kept = sum(len(review.kept) for review in reviews)
        curation.least_chance = least_chance_for(sections, curation.about - kept)
    shares = choose(sections, curation.least_chance)
    for review, options in zip(reviews, shares, strict=True):
        review.book_pictures.set_suggested(review.section.pk, [option.image for option in options])
    # Only now is it known which pictures the other sections leave free.
    for review, options in zip(reviews, shares, strict=True):
        note_suggestions(review, [Suggestion(option.unit, option.image) for option in options])
