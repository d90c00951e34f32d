"""Which concepts a picture covers, each on evidence about that concept. The paper's cov is in the solver."""

from collections.abc import Sequence

import numpy as np
import regex

from enrich_site.progress import SILENT, Progress
from retrieval.books.concepts import Mentions, without_article
from retrieval.encoders.store import image_vectors, text_vectors
from retrieval.models.vectors import Encoder
from retrieval.picture_text.store import stored_texts
from retrieval.ranking.bank import Bank
from retrieval.ranking.passages import without_punctuation
from retrieval.ranking.references import REFERENCES
from retrieval.ranking.shortlist import Shortlist
from retrieval.text.languages import base_language, language_of, main_language

# In standard deviations above the picture's match with texts on other subjects.
CLEAR_MATCH = 3.75
# Where this share of a bank has captions in the book's language, they suffice, and the slow image encoder is spared.
ENOUGH_CAPTIONS = 0.9
# A shorter word may mean something else in another language, as "Gift" and "red" do.
LETTERS_ACROSS_LANGUAGES = 7

_NAME = regex.compile(r"\p{Lu}\S* \p{Lu}")

Covers = list[frozenset[str]]  # for each of a shortlist's pictures, its concepts


def covered_concepts(
    shortlists: Sequence[Shortlist], bank: Bank, encoder: Encoder, language: str, progress: Progress = SILENT
) -> list[Covers]:
    """For each section of a book in this language, what each of its shortlisted pictures covers.

    A picture covers the concepts that its caption or the text in it names. In a bank without captions in the
    book's language, it also covers the concept that its pixels match best, if they match it clearly.
    """
    captions_suffice = _has_captions_in(bank, language)
    covers_by_section = []
    for shortlist in progress.track(shortlists, "Finding what pictures cover"):
        covers = _named(shortlist, bank, language)
        if shortlist.concepts and not captions_suffice:
            seen = _seen(shortlist, encoder, language)
            covers = [by_words | by_pixels for by_words, by_pixels in zip(covers, seen, strict=True)]
        covers_by_section.append(covers)
    return covers_by_section


def _has_captions_in(bank: Bank, language: str) -> bool:
    captioned = sum(bool(caption) for caption in bank.captions)
    if captioned < ENOUGH_CAPTIONS * len(bank):
        return False
    return main_language(bank.captions) in ("", base_language(language))


def _named(shortlist: Shortlist, bank: Bank, language: str) -> Covers:
    """The concepts that each picture's caption, alt text or own text names."""
    names = [without_article(concept, language) for concept in shortlist.concepts]
    mentions = Mentions(names, language)
    texts_in_pictures = stored_texts(shortlist.images)
    covers = []
    for image in shortlist.images:
        caption = bank.captions[bank.index[image]]
        labels = texts_in_pictures.get(image, "").replace("\n", " ")  # A label may run over two lines.
        named = set()
        for text in (caption, labels):
            for index in mentions.within(text):
                if len(names[index]) >= LETTERS_ACROSS_LANGUAGES or _may_be_in(text, language):
                    named.add(shortlist.concepts[index])
        covers.append(frozenset(named))
    return covers


def _may_be_in(text: str, language: str) -> bool:
    return language_of(text) in ("", base_language(language))


def _seen(shortlist: Shortlist, encoder: Encoder, language: str) -> Covers:
    """For each picture, the concept that it matches best, or nothing if that match is not clear."""
    texts = [without_punctuation(text) for text in [*shortlist.concepts, *REFERENCES]]
    matches = text_vectors(encoder, texts) @ image_vectors(encoder, shortlist.images).T  # [text, picture]
    by_concept, by_reference = np.split(matches, [len(shortlist.concepts)])
    is_clear = by_concept.max(axis=0) > by_reference.mean(axis=0) + CLEAR_MATCH * by_reference.std(axis=0)
    covers = []
    for picture, best in enumerate(by_concept.argmax(axis=0)):
        concept = shortlist.concepts[best]
        # Pixels cannot tell one bearded physicist from another.
        is_name = _NAME.search(without_article(concept, language))
        covers.append(frozenset({concept} if is_clear[picture] and not is_name else ()))
    return covers
