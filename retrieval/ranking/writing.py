"""Sets up the evidence from writing: what pictures' captions say and what is written in them, against a book's text."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from enrich_site.progress import Progress
from retrieval.encoders.registry import sentence_encoder_for
from retrieval.encoders.store import text_vectors
from retrieval.models.books import Subsection
from retrieval.models.vectors import Encoder
from retrieval.ranking.channels import VectorChannel, WordChannel
from retrieval.ranking.picture_languages import picture_languages
from retrieval.ranking.queries import Query, paragraph_texts, texts_of
from retrieval.ranking.references import REFERENCES
from retrieval.ranking.terms import comparable_terms
from retrieval.text.languages import base_language

MEANING_SHARPNESS = 17


class Writing(NamedTuple):
    meaning: VectorChannel
    words: WordChannel
    encoder: Encoder  # the sentence encoder that suits the languages
    language: str  # of most pictures
    has_terms: np.ndarray  # [picture]: false if it has no writing, or only such as "(a)" and "12 cm"


def book_language(subsections: Sequence[Subsection]) -> str:
    return base_language(subsections[0].section.book.language) or "en"


def writing_channels(
    subsections: Sequence[Subsection],
    queries: list[list[Query]],
    captions: Sequence[str],
    labels: Sequence[str],
    progress: Progress,
) -> Writing:
    """`queries` are each subsection's, its heading first. `captions` and `labels` are each picture's, or empty."""
    of_book = book_language(subsections)
    picture_texts = [f"{caption} {label}".strip() for caption, label in zip(captions, labels, strict=True)]
    of_pictures = picture_languages(picture_texts, of_book)
    [(commonest, _)] = Counter(of_pictures).most_common(1)
    encoder = sentence_encoder_for([of_book, *set(of_pictures)])

    headings = [own[0].text for own in queries]
    whole_texts = [" ".join([subsection.title, *paragraph_texts(subsection)]) for subsection in subsections]
    languages = [of_book] * (2 * len(subsections)) + of_pictures
    terms = comparable_terms(whole_texts + headings + picture_texts, languages, commonest, encoder, progress)
    text_terms = terms[: len(subsections)]
    heading_terms = terms[len(subsections) : 2 * len(subsections)]
    picture_terms = terms[2 * len(subsections) :]
    words = WordChannel(text_terms, heading_terms, picture_terms)

    # Loose labels would only blur the meaning of a caption.
    descriptions = [caption or label for caption, label in zip(captions, labels, strict=True)]
    meaning = _meaning_channel(queries, descriptions, encoder, progress)
    has_terms = np.array([bool(own) for own in picture_terms])
    return Writing(meaning, words, encoder, commonest, has_terms)


def _meaning_channel(
    queries: list[list[Query]], descriptions: list[str], encoder: Encoder, progress: Progress
) -> VectorChannel:
    query_texts = texts_of(queries)
    vectors = text_vectors(encoder, query_texts + REFERENCES + descriptions, progress)
    boundaries = [len(query_texts), len(query_texts) + len(REFERENCES)]
    query_vectors, reference_vectors, description_vectors = np.split(vectors, boundaries)

    counts = [len(own) for own in queries]
    return VectorChannel(query_vectors, counts, reference_vectors, description_vectors, MEANING_SHARPNESS)
