"""Search by text: the pictures that have its words, and those that the encoder finds near enough to it."""

from collections.abc import Sequence
from typing import NamedTuple

from retrieval.bank import nearest
from retrieval.bank.word_search import pictures_with_words
from retrieval.encoders.registry import find_encoder, load
from retrieval.models.images import Image

MOST_WEAK_HITS = 12


class Floors(NamedTuple):
    """Cosines of a text and a picture."""

    shown: float  # A picture below it is left out.
    good: float  # If none reaches it, the search is weak. Nonsense scores as high as a poor match, and stays below.


# From `benchmarks/search_floors.py`. Each encoder has a scale of its own, so the others have no floor.
FLOORS = {"google/siglip2-base-patch16-224": Floors(shown=0.08, good=0.125)}
NO_FLOORS = Floors(shown=-1, good=-1)


class TextMatches(NamedTuple):
    scores: dict[str, float | None]  # by hash, the best first; None for a picture that has no vector yet
    pending: int  # pictures that have no vector yet
    weak: bool  # Nothing fits well, and these are only the nearest.


def search_by_text(text: str, collection_id: int | None, licences: Sequence[str], limit: int) -> TextMatches:
    """Pictures with the words come first. They leave half of the places to pictures that fit better by their looks."""
    encoder = find_encoder()
    floors = FLOORS.get(encoder.name, NO_FLOORS)
    query = load(encoder).texts([text])[0]
    by_looks, pending = nearest.nearest_pictures(query, collection_id, licences, limit)
    with_words = pictures_with_words(text, nearest.allowed_entries(collection_id, licences))
    scores = nearest.scores_of(query, with_words) | by_looks

    def best_first(sha256: str) -> tuple[float, str]:
        return -scores.get(sha256, -1), sha256

    near_enough = [sha256 for sha256, score in by_looks.items() if score >= floors.shown]
    looks_are_weak = bool(near_enough) and by_looks[near_enough[0]] < floors.good
    if looks_are_weak:
        near_enough = near_enough[:MOST_WEAK_HITS]
    leading = sorted(with_words, key=best_first)[: (limit + 1) // 2]
    following = sorted(with_words.union(near_enough) - set(leading), key=best_first)
    chosen = _one_of_each_group(leading + following)[:limit]
    weak = looks_are_weak and not with_words
    return TextMatches({sha256: scores.get(sha256) for sha256 in chosen}, pending, weak)


def _one_of_each_group(hashes: list[str]) -> list[str]:
    group_of = dict(Image.objects.filter(pk__in=hashes).values_list("pk", "group"))
    first_of_group: dict[str, str] = {}
    for sha256 in hashes:
        first_of_group.setdefault(group_of.get(sha256, sha256), sha256)
    return list(first_of_group.values())
