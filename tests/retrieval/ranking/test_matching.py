"""Our method, on vectors whose right answers are known."""

import numpy as np
import pytest
from scipy.special import softmax

from retrieval.encoders.arrays import unit
from retrieval.ranking import channels, matching, scoring
from retrieval.ranking.bank import load_bank
from retrieval.ranking.channels import CaptionChannels, VectorChannel, WordChannel
from retrieval.ranking.confidence import FITS, confidence, features
from retrieval.ranking.matching import match
from retrieval.ranking.passages import LIMIT, estimate_tokens, most_telling, passages, without_punctuation
from retrieval.ranking.queries import Query
from tests.factories.books import book_from_json, make_book


def noise(count, seed):
    return unit(np.random.default_rng(seed).normal(size=(count, 768))).astype(np.float32)


def channel(queries, items, sharpness=79):
    return VectorChannel(queries, [1] * len(queries), noise(20, 99), items, sharpness)


@pytest.mark.parametrize("tile", [1, 4, 100])
def test_tiles_give_what_the_formulas_say(monkeypatch, tile):
    monkeypatch.setattr(matching, "TILE", tile)
    queries = noise(6, 0)
    references = noise(3, 1)
    images = noise(9, 2)
    groups = [unit(own + channels.CONTEXT * unit(own.sum(axis=0))) for own in np.split(queries, [1, 4])]
    affinity = np.array([np.exp(79 * own @ images.T).mean(axis=0) for own in groups])
    reference = np.exp(79 * references @ images.T).mean(axis=0)
    weight = matching.REFERENCE_WEIGHT
    usual = (affinity.sum(axis=0) + weight * reference) / (3 + weight)

    pixels = VectorChannel(queries, [1, 3, 2], references, images, 79)
    scores, to_evidence = match(pixels, None, np.zeros(9, bool))

    alone = matching.PIXELS_ALONE
    np.testing.assert_allclose(scores, alone * np.log(affinity / usual**matching.HUB_CORRECTION), atol=1e-3)
    np.testing.assert_allclose(scores + to_evidence, alone * np.log(affinity / reference), atol=1e-3)
    sim = softmax(79 * np.vstack(groups) @ images.T, axis=1)
    np.testing.assert_allclose(pixels.sim(slice(1, 4), np.array([2, 7])), sim[1:4, [2, 7]], atol=1e-4)


def test_a_picture_that_suits_everything_gives_way_to_the_specific_ones():
    axes = np.eye(768, dtype=np.float32)
    queries = unit(axes[:40] + axes[100])
    images = unit(np.vstack([0.20 * axes[:40], 0.21 * axes[100:101]]) + axes[200])

    assert set((queries @ images.T).argmax(axis=1)) == {40}
    assert match(channel(queries, images), None, np.zeros(41, bool)).scores.argmax(axis=1).tolist() == list(range(40))


def test_shared_words_find_a_name():
    words = WordChannel(
        ["Jean Piaget studied children.", "Max Planck studied light."], ["Max Planck", "Piaget", "A dog"]
    )
    assert words.affinities(np.arange(3))[:2].argmax(axis=1).tolist() == [1, 0]


@pytest.mark.parametrize("every", [2, 10])
def test_captions_on_some_pictures_help_and_favour_neither_kind(every):
    topics = noise(400, 0)
    captioned = np.arange(400) % every == 0
    images = unit(0.11 * topics + noise(400, 1))
    captions = unit(0.5 * topics + noise(400, 2))
    words = WordChannel(["text"] * 400, ["caption"] * 400)

    by_pixels = match(channel(topics, images), None, captioned & False).scores.argmax(axis=1)
    by_captions = CaptionChannels(channel(topics, captions, 17), words)
    first = match(channel(topics, images), by_captions, captioned).scores.argmax(axis=1)

    assert captioned[first].mean() == pytest.approx(1 / every, abs=0.04)
    assert (first == np.arange(400)).mean() > (by_pixels == np.arange(400)).mean()


def test_confidence_is_high_only_where_the_bank_is_on_the_subject():
    topics = noise(30, 0)
    none = np.zeros(30, bool)

    def chances(images):
        matches = match(channel(topics, images), None, none)
        return confidence(features(matches, none), matches.scores - matches.scores.max(axis=1, keepdims=True))

    fitting = chances(unit(0.2 * topics + noise(30, 1)))

    assert ((fitting >= FITS) == np.eye(30)).mean() > 0.99 and np.median(fitting.diagonal()) > 0.9
    assert np.median(chances(noise(30, 1)).max(axis=1)) < FITS / 2


def test_passages_are_whole_sentences_and_hold_every_word_once(db):
    sentences = [f"Sentence number {'very ' * length}long ends here." for length in (3, 40, 30, 2, 90, 1, 20)]
    paragraphs = [" ".join(sentences[:4]), "…", " ".join(sentences[4:])]
    subsection = {"id": "a", "title": "Oaks", "concepts": ["oak", "acorn"], "paragraphs": paragraphs}
    book = book_from_json({"title": "Trees", "sections": [{"id": "1", "title": "One", "subsections": [subsection]}]})

    heading, *body = passages(book.sections.get().subsections.get())

    texts = [query.text for query in body]
    assert heading == Query("Oaks, acorn")
    assert without_punctuation(" ".join(texts)) == without_punctuation(" ".join(sentences))
    assert max(estimate_tokens(texts)) <= LIMIT
    assert [any(one in text for text in texts) for one in sentences] == [True] * 4 + [False] + [True] * 2


def test_punctuation_goes_but_accents_and_vowel_signs_stay():
    assert without_punctuation("“Cafe\u0301-au-lait”, हिन्दी + 1.5!") == "Cafe\u0301 au lait हिन्दी 1 5"


def test_the_most_telling_passages_have_names():
    queries = map(Query, ["Heading", "A long plain sentence here.", "Then came Max Planck.", "Short.", "So."])
    assert most_telling(list(queries), 1 / 2).tolist() == [True, True, True, False, False]


@pytest.mark.usefixtures("db", "tiny_models")
def test_a_long_book_is_scored_in_even_parts(monkeypatch):
    monkeypatch.setattr(scoring, "MOST_SUBSECTIONS", 6)
    book = make_book(sections=4)
    sections = list(book.sections.all())
    bank = load_bank(book)

    whole = scoring.score_sections(sections, bank, "enrich")

    np.testing.assert_allclose(whole[3].relevance, scoring.score_sections(sections[2:], bank, "enrich")[1].relevance)
