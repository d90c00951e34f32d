"""Our method, on vectors whose right answers are known."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer

from retrieval.encoders.arrays import unit
from retrieval.ranking import channels, matching, scoring
from retrieval.ranking.bank import load_bank
from retrieval.ranking.channels import VectorChannel, WordChannel
from retrieval.ranking.matching import CAPTIONED, LABELLED, PLAIN, Channels, match
from retrieval.ranking.passages import LIMIT, estimate_tokens, most_telling, passages, without_punctuation
from retrieval.ranking.queries import Query
from tests.factories.books import book_from_json, make_book


def noise(count, seed):
    return unit(np.random.default_rng(seed).normal(size=(count, 768))).astype(np.float32)


def channel(queries, items, sharpness=79):
    return VectorChannel(queries, [1] * len(queries), noise(20, 99), items, sharpness)


def by_pixels(pixels):
    return match(Channels(np.full(len(pixels.pictures), PLAIN), pixels))


def word_channel(texts, captions):
    return WordChannel([text.split() for text in texts], [[] for _ in texts], [text.split() for text in captions])


@pytest.mark.parametrize("tile", [1, 4, 100])
def test_tiles_give_what_the_formulas_say(monkeypatch, tile):
    monkeypatch.setattr(matching, "TILE", tile)
    queries = noise(6, 0)
    references = noise(3, 1)
    images = noise(9, 2)
    groups = [unit(own + channels.CONTEXT * unit(own.sum(axis=0))) for own in np.split(queries, [1, 4])]
    affinity = np.array([np.exp(79.0 * own @ images.T, dtype=float).mean(axis=0) for own in groups])
    reference = np.exp(79 * references @ images.T, dtype=float).mean(axis=0)
    usual = (affinity.sum(axis=0) + channels.REFERENCE_WEIGHT * reference) / (3 + channels.REFERENCE_WEIGHT)
    power = matching.WEIGHTS[PLAIN]["pixels"]
    odds = (affinity / usual) ** power
    demand = odds.sum(axis=0) + np.exp(matching.REFERENCE_LEAD) * (reference / usual) ** power

    pixels = VectorChannel(queries, [1, 3, 2], references, images, 79)
    scores, to_evidence, to_claim = by_pixels(pixels)

    np.testing.assert_allclose(scores, np.log(odds / demand**matching.COMPETITION), atol=1e-3)
    np.testing.assert_allclose(scores + to_evidence, power * np.log(affinity / reference), atol=1e-3)
    np.testing.assert_allclose(scores + to_claim, np.log(odds / demand), atol=1e-3)
    some = np.array([2, 7])
    np.testing.assert_allclose(pixels.lifts_again(slice(1, 3), some), np.log(affinity / usual)[1:, some], atol=1e-3)
    sim = softmax(79 * np.vstack(groups) @ images.T, axis=1)
    np.testing.assert_allclose(pixels.sim(slice(1, 4), some), sim[1:4, some], atol=1e-4)


def test_a_picture_that_suits_everything_gives_way_to_the_specific_ones():
    axes = np.eye(768, dtype=np.float32)
    queries = unit(axes[:40] + axes[100])
    images = unit(np.vstack([0.20 * axes[:40], 0.21 * axes[100:101]]) + axes[200])

    assert set((queries @ images.T).argmax(axis=1)) == {40}
    assert by_pixels(channel(queries, images)).scores.argmax(axis=1).tolist() == list(range(40))


def test_the_word_cues_are_those_of_scikit_learn_and_of_the_formula():
    texts = ["piaget study child child", "max planck study light"]
    captions = ["max planck", "piaget dog", "dog"]
    cues = word_channel(texts, captions).cues(np.arange(3))

    def with_pairs(text):
        return text.split() + [frozenset(pair) for pair in pairwise(text.split())]

    vectoriser = TfidfVectorizer(analyzer=lambda text: [str(sorted(term)) for term in with_pairs(text)])
    weights = vectoriser.set_params(sublinear_tf=True).fit_transform([*texts, "", *captions]).toarray()
    cosines = weights[:3] @ weights[3:].T
    np.testing.assert_allclose(cues["words"], np.log1p(cosines / channels.SMALL_COSINE), atol=1e-4)
    rarity = np.log(6 / 3)  # Each word of the captions is in two of the six documents.
    shares = np.array([[0, 1, 0], [2, 0, 0], [0, 0, 0]]) * rarity / (2 * rarity + channels.UNSEEN_WEIGHT)
    np.testing.assert_allclose(cues["coverage"], shares, atol=1e-6)


def test_the_words_in_a_picture_decide_between_two_that_look_alike():
    topics = noise(40, 0)
    images = np.repeat(noise(1, 1), 40, axis=0)
    texts = [f"organ{number} part{number}" for number in range(40)]
    meaning = channel(topics, images, 17)

    matches = match(Channels(np.full(40, LABELLED), channel(topics, images), meaning, word_channel(texts, texts)))

    assert matches.scores.argmax(axis=1).tolist() == list(range(40))


@pytest.mark.parametrize("every", [2, 10])
def test_captions_on_some_pictures_help_and_favour_neither_kind(every):
    topics = noise(400, 0)
    captioned = np.arange(400) % every == 0
    images = unit(0.11 * topics + noise(400, 1))
    captions = unit(0.5 * topics + noise(400, 2))
    words = word_channel(["text"] * 400, ["caption"] * 400)
    kinds = np.where(captioned, CAPTIONED, PLAIN)

    without = by_pixels(channel(topics, images)).scores.argmax(axis=1)
    first = match(Channels(kinds, channel(topics, images), channel(topics, captions, 17), words)).scores.argmax(axis=1)

    assert captioned[first].mean() == pytest.approx(1 / every, abs=0.04)
    assert (first == np.arange(400)).mean() > (without == np.arange(400)).mean()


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
