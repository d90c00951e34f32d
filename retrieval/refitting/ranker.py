"""What the ranker learns from a campaign's ratings, and how its agreement with the raters is measured."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from enrich_site.progress import Progress
from retrieval.books.queries import sections_with_text
from retrieval.models.books import Book, Section, Subsection
from retrieval.models.refits import RatedPicture, RatingSet
from retrieval.ranking.bank import load_bank
from retrieval.ranking.choosing import chosen_collections
from retrieval.ranking.confidence import WEIGHTS, Weights
from retrieval.ranking.methods.enrich import EnrichScorer
from retrieval.ranking.scoring import section_scorers
from retrieval.refitting.held_out import Judgements
from retrieval.refitting.ratings import section_mark, text_mark
from retrieval.refitting.regression import refitted, share_in_order

CONSTANTS = ("constant, captioned", "constant, uncaptioned")  # Every picture has one of these features.


class RatedSection(NamedTuple):
    features: np.ndarray  # [rated picture, feature], in the order of `WEIGHTS`
    fits: np.ndarray  # [rated picture]


class Rating(NamedTuple):
    subsection: Subsection
    picture: RatedPicture


def rated_sections(
    ratings: RatingSet, collections: Sequence[str], caption_set: str, progress: Progress
) -> Judgements[RatedSection, Weights]:
    """The sections in which raters preferred one picture to another, as the ranker sees them today."""
    pictures = list(ratings.pictures.order_by("book", "text", "image"))
    sections = []
    marks = set()
    found = 0
    for book, of_book in _ratings_by_book(pictures).items():
        bank = load_bank(book, chosen_collections(collections), caption_set, progress)
        for section, places, scorer in section_scorers(list(of_book), bank, progress=progress):
            in_bank = [rating for rating in of_book[section] if rating.picture.image_id in bank.index]
            found += len(in_bank)
            if len({rating.picture.fit for rating in in_bank}) > 1:
                sections.append(_rated_section(in_bank, scorer, places))
                marks.add(section_mark(section))
                marks.update(rating.picture.text for rating in in_bank)

    notes = []
    if found < len(pictures):
        notes.append(
            f"Rated pictures left out: {len(pictures) - found:,} of {len(pictures):,}. "
            "They are blocked or not in the chosen collections, or their book was deleted."
        )
    return Judgements(sections, WEIGHTS, _fit, _agreement, marks, notes)


def _ratings_by_book(pictures: Sequence[RatedPicture]) -> dict[Book, dict[Section, list[Rating]]]:
    """Each rating with its subsection, in the newest revision that has the text as raters saw it."""
    waiting = defaultdict(list)
    for picture in pictures:
        waiting[picture.book, picture.text].append(picture)
    by_book: dict[Book, dict[Section, list[Rating]]] = defaultdict(lambda: defaultdict(list))
    for book in Book.objects.filter(slug__in={picture.book for picture in pictures}).order_by("-pk"):
        if not any(slug == book.slug for slug, _ in waiting):
            continue
        for section in sections_with_text(book):
            for subsection in section.subsections.all():
                for picture in waiting.pop((book.slug, text_mark(subsection)), []):
                    by_book[book][section].append(Rating(subsection, picture))
    return by_book


def _rated_section(ratings: Sequence[Rating], scorer: EnrichScorer, places: slice) -> RatedSection:
    pictures = np.array([scorer.bank.index[rating.picture.image_id] for rating in ratings])
    different, columns = np.unique(pictures, return_inverse=True)
    rows = [rating.subsection.position for rating in ratings]
    features = scorer.features(places, different)  # each [subsection, different picture]
    table = np.column_stack([features[name][rows, columns] for name in WEIGHTS]).astype(float)
    return RatedSection(table, np.array([rating.picture.fit for rating in ratings]))


def _fit(sections: Sequence[RatedSection]) -> Weights:
    """It learns from differences within sections. The rated pictures keep their mean logit."""
    within = np.vstack([section.features - section.features.mean(axis=0) for section in sections])
    features = np.vstack([section.features for section in sections])
    fits = np.concatenate([section.fits for section in sections])
    shipped = _in_order(WEIGHTS)
    fitted = refitted(within, fits, shipped)
    weights = dict(zip(WEIGHTS, fitted.tolist(), strict=True))
    mean_rise = float(np.mean(features @ (fitted - shipped)))
    for name in CONSTANTS:
        weights[name] -= mean_rise
    return weights


def _agreement(section: RatedSection, weights: Weights) -> float:
    return share_in_order(section.features @ _in_order(weights), section.fits)


def _in_order(weights: Weights) -> np.ndarray:
    return np.array([weights[name] for name in WEIGHTS])
