import io

import numpy as np
import pytest
from django.core.management import call_command

from retrieval.alignment.aligners import chooser
from retrieval.alignment.articles import Article, ArticlePicture, Sentence
from retrieval.alignment.guesses import best_sentences
from retrieval.alignment.relatedness import lead
from retrieval.alignment.screening import guess_sentences
from retrieval.alignment.sources import article_titles, load_articles, with_captions
from retrieval.models.books import Figure
from tests.factories.align import citing_book, plant_vectors

LAVA = "Glowing lava pours from the crater of Mount Etna."


@pytest.fixture
def book(db, tiny_models, settings):
    """Of its three pictures, in sections of six sentences and of three, only one shows a sentence."""
    settings.MCSE_ENCODER = settings.SENTENCE_ENCODER
    book = citing_book()
    plant_vectors(book, {"etna.jpg": LAVA})
    return book


@pytest.mark.parametrize(
    ("method", "captions"),
    [("enrich", "original"), ("enrich", ""), ("clip", ""), ("sbert", "original"), ("mcse", "original")],
)
def test_in_a_short_article_only_a_related_picture_gets_a_sentence(book, method, captions):
    articles = with_captions(load_articles(book, article_titles(book)), captions)
    guesses = best_sentences(articles, method, 6)
    assert [(guess.image, guess.sentence) for guess in guesses if guess.chosen] == [("etna.jpg", LAVA)]


def test_a_lone_sentence_is_no_certain_match(book):
    volcanoes = load_articles(book, article_titles(book))[0]
    article = Article("", [Sentence(LAVA, 0, 0)], sorted(volcanoes.pictures, key=lambda picture: picture.name))
    scores, chosen = chooser("enrich", [article])(article)
    assert scores[0] == pytest.approx([1, 0], abs=0.05)
    assert chosen.tolist() == [[True, False]]


def test_vilt_can_answer_none(db, monkeypatch):
    class Vilt:
        def __init__(self, name):
            pass

        def scores(self, sentences, picture):
            return [9 if text == "Ice flows." else len(text) % 3 for text in sentences]

    monkeypatch.setattr("retrieval.alignment.aligners.vilt.Vilt", Vilt)
    citing_book()
    pictures = [ArticlePicture(Figure.objects.first().entry.image_id)]
    articles = [Article("", [Sentence(text, 0, 0)], pictures) for text in ("Ice flows.", "Taxes rose.")]
    assert [guess.chosen for guess in best_sentences(articles, "vilt", 1)] == [True, False]


def test_raters_get_no_guess_for_an_unrelated_picture(book):
    etna = Figure.objects.get(entry__name="etna.jpg")
    paragraph = etna.subsection.paragraphs.get(text__contains="Glowing")
    assert guess_sentences(list(book.sections.all())) == {(paragraph.pk, etna.entry.image_id): [1]}


def test_the_command_names_the_pictures_without_a_sentence(book):
    notes = io.StringIO()
    call_command("align", "earth", stdout=io.StringIO(), stderr=notes)
    assert "No sentence is a match for: plume-of-ash.jpg, a-long-glacier.jpg." in notes.getvalue()


def test_a_lead_is_the_same_in_any_encoders_range():
    scores, references = np.random.default_rng(0).normal(size=(2, 6, 3))
    assert lead(0.8 + scores / 50, 0.8 + references / 50) == pytest.approx(lead(scores, references), rel=1e-3)
