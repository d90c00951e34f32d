"""What the aligner says about pairs. It loads models, so it is imported only where it is used."""

import math

from annotation.tasks.items import NewItem
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.models.books import Section

NEEDS_A_BOOK = "The aligner can order and guess only pairs that come from an imported book."


def likeliest_first(pairs: list[NewItem], progress: Progress) -> list[NewItem]:
    """Set each pair's `score`, and return them from the highest to the lowest. Those without one come last."""
    from retrieval.alignment.screening import score_pairs

    scores = score_pairs(_sections_of(pairs), progress)
    for pair in pairs:
        pair.score = scores.get(_paragraph_and_image(pair))
    return sorted(pairs, key=lambda pair: math.inf if pair.score is None else -pair.score)


def add_guesses(pairs: list[NewItem], progress: Progress) -> None:
    """Set each pair's `guess` to the spans of the sentences that the aligner matches with its picture."""
    from retrieval.alignment.screening import guess_sentences

    guesses = guess_sentences(_sections_of(pairs), progress)
    for pair in pairs:
        indices = guesses.get(_paragraph_and_image(pair), [])
        pair.guess = [pair.passage.sentences[index] for index in indices]


def _paragraph_and_image(pair: NewItem) -> tuple[int, str]:
    return pair.passage.paragraph_id or 0, pair.pictures[0].image_id


def _sections_of(pairs: list[NewItem]) -> list[Section]:
    paragraph_ids = {pair.passage.paragraph_id for pair in pairs}
    if None in paragraph_ids:
        raise InputError(NEEDS_A_BOOK)
    return list(Section.objects.filter(subsections__paragraphs__in=paragraph_ids).distinct())
