"""Text in one language against captions in another."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retrieval.encoders.arrays import unit
from retrieval.ranking import translation, writing
from retrieval.ranking.by_captions import caption_scores
from retrieval.ranking.picture_languages import picture_languages
from retrieval.ranking.scoring import subsections_of
from retrieval.ranking.terms import comparable_terms, terms_of
from tests.factories.books import book_from_json

ENGLISH = "The photograph shows a dog that is running along the beach in the evening."
GERMAN = "Das Foto zeigt einen Hund, der am Abend über den Strand läuft."
SAME_MEANING = [("hund", "dog"), ("strand", "beach"), ("welle", "wave"), ("ohr", "ear"), ("auge", "eye")]


@pytest.fixture
def dictionary_encoder(monkeypatch):
    """Gives both words of a pair one vector, and any other word a vector of its own."""

    def vectors(encoder, words, progress):
        meanings = [dict(SAME_MEANING).get(word, word) for word in words]
        return unit(np.array([np.random.default_rng(list(word.encode())).normal(size=384) for word in meanings]))

    monkeypatch.setattr(translation, "text_vectors", vectors)


@pytest.mark.parametrize(
    ("text", "language", "terms"),
    [
        ("The Waves of 1895, and 12 bats (b).", "en", ["wave", "1895", "bat"]),
        ("Die Wellen und die Ohren", "de", ["welle", "ohr"]),
        ("los campos eléctricos", "es", ["campo", "eléctrico"]),
        ("细胞膜 DNA", "zh", ["细胞", "胞膜", "dna"]),
    ],
)
def test_terms_are_plain_forms_without_stop_words(text, language, terms):
    assert terms_of(text, language) == terms


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(max_size=40), st.sampled_from(["en", "de", "zh", ""]))
def test_any_text_gives_terms_that_are_not_empty(text, language):
    assert all(terms_of(text, language))


def test_each_caption_gets_its_language_where_they_are_mixed():
    texts = [ENGLISH] * 8 + [GERMAN, "", "ATP"]

    assert picture_languages(texts, "de") == ["en"] * 8 + ["de", "en", "en"]
    assert picture_languages(texts, "en") == ["en"] * 11
    assert picture_languages(["", "(a)"], "es") == ["es", "es"]


@pytest.mark.usefixtures("dictionary_encoder")
def test_words_are_translated_into_those_of_the_captions_or_left_alone():
    texts = ["Hunde am Strand, 1895, Quark", "Wellen im Ohr", "dogs on a beach, 1896", "a wave, an ear and an eye"]

    terms = comparable_terms(texts, ["de", "de", "en", "en"], "en", encoder=None)

    assert terms[:2] == [["dog", "beach", "1895", "quark"], ["wave", "ear"]]
    assert terms[2] == ["dog", "beach", "1896"]


@pytest.mark.usefixtures("db", "tiny_models", "dictionary_encoder")
def test_a_german_lesson_finds_english_captions_with_no_setting(monkeypatch):
    asked = []
    choose = writing.sentence_encoder_for
    monkeypatch.setattr(writing, "sentence_encoder_for", lambda languages: asked.extend(languages) or choose(languages))
    paragraphs = [GERMAN, "Eine Welle trifft auf das Ohr, und wir können sie dann als einen Ton hören."]
    subsections = [{"id": str(at), "title": "Teil", "paragraphs": [text]} for at, text in enumerate(paragraphs)]
    book = book_from_json({"title": "Heft", "sections": [{"id": "1", "title": "Eins", "subsections": subsections}]})
    captions = ["This drawing shows how a wave reaches the ear.", "This is the eye of a young woman.", ENGLISH]

    scores = caption_scores(subsections_of(list(book.sections.all())), captions)

    assert scores.argmax(axis=1).tolist() == [2, 0]
    assert set(asked) == {"de", "en"}
