"""Q3 and Q4 for a stored book. They embed text and pictures, so they run as a job."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from assignment.models.analyses import PictureProfile
from assignment.profile.overview import concepts_digest
from assignment.profile.similarity import PLACES, best_places, concepts_reached
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.books.concepts import Mentions
from retrieval.books.queries import sections_with_text
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import image_vectors, text_vectors
from retrieval.models.books import Book, Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.scoring import subsection_queries


class Neighbours(NamedTuple):
    """An illustrated subsection, between those next to it in its section."""

    before: Subsection | None
    own: Subsection
    after: Subsection | None


def profile_pictures(book: Book, progress: Progress = SILENT) -> None:
    """Work out Q3 and Q4, and store them as the book's `PictureProfile`."""
    digest = concepts_digest(book)
    encoder = find_encoder()
    illustrated = _illustrated_subsections(book)
    if not illustrated:
        raise InputError(f"“{book.title}” has no figures of its own to compare with its text.")

    progress.start("Cutting the text into phrases")
    phrase_texts = _phrase_texts(illustrated, encoder)
    phrase_vectors = _phrase_vectors(phrase_texts, encoder, progress)
    picture_vectors = _picture_vectors(illustrated, encoder, progress)

    places = np.zeros((2, len(PLACES)))  # found, and by chance
    curves = []
    for before, own, after in progress.track(illustrated, "Comparing pictures and phrases"):
        pictures = np.array([picture_vectors[figure.entry.image_id] for figure in own.figures.all()])
        if before or after:
            places += best_places(pictures, [phrase_vectors[before], phrase_vectors[own], phrase_vectors[after]])
        finder = Mentions(own.concepts)
        mentions = [finder.within(text) for text in phrase_texts[own]]
        if any(mentions):
            curves.append(concepts_reached(pictures, phrase_vectors[own], mentions))

    result = {"encoder": str(encoder), "q3": _q3(places), "q4": _q4(curves)}
    PictureProfile.objects.update_or_create(book=book, defaults={"concepts_digest": digest, "result": result})


def _illustrated_subsections(book: Book) -> list[Neighbours]:
    illustrated = []
    for section in sections_with_text(book):
        subsections = list(section.subsections.all())
        for index, subsection in enumerate(subsections):
            if subsection.figures.all():
                before = subsections[index - 1] if index > 0 else None
                after = subsections[index + 1] if index + 1 < len(subsections) else None
                illustrated.append(Neighbours(before, subsection, after))
    return illustrated


def _phrase_texts(illustrated: Sequence[Neighbours], encoder: Encoder) -> dict[Subsection, list[str]]:
    """The phrases of the illustrated subsections and of their neighbours."""
    with_repeats = []
    for neighbours in illustrated:
        with_repeats += [subsection for subsection in neighbours if subsection]
    subsections = list(dict.fromkeys(with_repeats))
    texts = {}
    for subsection, queries in zip(subsections, subsection_queries("phrases", subsections, encoder), strict=True):
        texts[subsection] = [query.text for query in queries]
    return texts


def _phrase_vectors(
    phrase_texts: dict[Subsection, list[str]], encoder: Encoder, progress: Progress
) -> dict[Subsection | None, np.ndarray]:
    """Each subsection's [phrase, dimension]. None, the missing neighbour, has no phrases."""
    all_texts = []
    for texts in phrase_texts.values():
        all_texts += texts
    all_vectors = text_vectors(encoder, all_texts, progress)

    vectors: dict[Subsection | None, np.ndarray] = {None: all_vectors[:0]}
    start = 0
    for subsection, texts in phrase_texts.items():
        vectors[subsection] = all_vectors[start : start + len(texts)]
        start += len(texts)
    return vectors


def _picture_vectors(illustrated: Sequence[Neighbours], encoder: Encoder, progress: Progress) -> dict[str, np.ndarray]:
    images: set[str] = set()
    for neighbours in illustrated:
        images.update(figure.entry.image_id for figure in neighbours.own.figures.all())
    hashes = sorted(images)
    return dict(zip(hashes, image_vectors(encoder, hashes, progress), strict=True))


def _q3(places: np.ndarray) -> dict[str, Any] | None:
    pictures = round(places[0].sum())
    if not pictures:
        return None
    shares, chance = (places / pictures).tolist()
    before, _, after = shares
    return {"pictures": pictures, "shares": shares, "chance": chance, "elsewhere": before + after}


def _q4(curves: list[tuple[np.ndarray, np.ndarray]]) -> dict[str, Any] | None:
    if not curves:
        return None
    shares, chance = np.mean(curves, axis=0).tolist()
    return {"subsections": len(curves), "shares": shares, "chance": chance}
