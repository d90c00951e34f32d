"""Q3 and Q4 for a stored book. They embed text and pictures, so they run as a job."""

from itertools import accumulate
from typing import Any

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
from retrieval.ranking.queries import subsection_queries


def profile_pictures(book: Book, progress: Progress = SILENT) -> None:
    digest, encoder = concepts_digest(book), find_encoder()
    trios: list[tuple[Subsection | None, Subsection, Subsection | None]] = []
    for section in sections_with_text(book):
        own = list(section.subsections.all())
        trios += [trio for trio in zip([None, *own], own, [*own[1:], None], strict=False) if trio[1].figures.all()]
    if not trios:
        raise InputError(f"“{book.title}” has no figures of its own to compare with its text.")

    needed = list(dict.fromkeys(one for trio in trios for one in trio if one))
    progress.start("Cutting the text into phrases")
    texts = [[query.text for query in queries] for queries in subsection_queries("phrases", needed, encoder)]
    vectors = text_vectors(encoder, [text for own in texts for text in own], progress)
    phrases = dict(zip([*needed, None], np.split(vectors, list(accumulate(map(len, texts)))), strict=True))
    wording = dict(zip(needed, texts, strict=True))
    hashes = sorted({figure.entry.image_id for _, one, _ in trios for figure in one.figures.all()})
    pixels = dict(zip(hashes, image_vectors(encoder, hashes, progress), strict=True))

    places, curves = np.zeros((2, len(PLACES))), []
    for before, one, after in progress.track(trios, "Comparing pictures and phrases"):
        pictures = np.array([pixels[figure.entry.image_id] for figure in one.figures.all()])
        if before or after:
            places += best_places(pictures, [phrases[before], phrases[one], phrases[after]])
        if any(mentions := list(map(Mentions(one.concepts).within, wording[one]))):
            curves.append(concepts_reached(pictures, phrases[one], mentions))

    result: dict[str, Any] = {"encoder": str(encoder), "q3": None, "q4": None}
    if compared := round(places[0].sum()):
        shares, chance = (places / compared).tolist()
        result["q3"] = {"pictures": compared, "shares": shares, "chance": chance, "elsewhere": shares[0] + shares[2]}
    if curves:
        shares, chance = np.mean(curves, axis=0).tolist()
        result["q4"] = {"subsections": len(curves), "shares": shares, "chance": chance}
    PictureProfile.objects.update_or_create(book=book, defaults={"concepts_digest": digest, "result": result})
