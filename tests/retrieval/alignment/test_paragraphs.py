import random
from itertools import pairwise

import numpy as np
import pytest

from retrieval.alignment.paragraph_by_words import paragraph_by_words
from retrieval.alignment.paragraphs import ParagraphFinder
from retrieval.alignment.pieces import pieces_of
from retrieval.alignment.shared_words import SharedWords, terms
from retrieval.encoders.registry import sentence_encoder_for
from retrieval.encoders.store import save_vectors, text_key
from retrieval.models.vectors import Vector
from retrieval.picture_text.store import Line, save_lines
from retrieval.ranking.bank import Bank
from retrieval.ranking.passages import passages
from retrieval.ranking.shortlist import Phrase, Shortlist
from tests.factories.books import book_from_markdown

BATS = "Night falls. Bats hunt moths by their echoes."
DOLPHINS = "Dolphins click under water, and so they find the fish that hide in the sand of a murky bay."


def subsection_of(*paragraphs, picture=""):
    book = book_from_markdown("\n\n".join(["# Sound", "## Echoes", *paragraphs, picture]), "sound")
    return book.sections.last().subsections.last()


def shortlist_of(subsection, image="a", sims=None):
    """By default the picture suits all passages alike."""
    phrases = [Phrase(subsection.position, one.paragraph, one.start, one.end, ()) for one in passages(subsection)]
    sim = np.array(sims or [0.1] * len(phrases), np.float32)[:, None]
    return Shortlist((image,), tuple(phrases), (), sim, sim[:1], None, 1)


def reason_for(subsection, caption, image="a", sims=None, language="en"):
    bank = Bank([image], [1], ["picture"], [caption], [""], {image: 0}, "original")
    [reason] = ParagraphFinder(language, bank).find(subsection, shortlist_of(subsection, image, sims), [image])
    paragraph = subsection.paragraphs.all()[reason.paragraph]
    return reason.paragraph, paragraph.text[reason.start : reason.end]


def plant(vectors, languages):
    keys = [text_key(text) for text in vectors]
    save_vectors(sentence_encoder_for(languages), Vector.Kind.TEXT, keys, np.array(list(vectors.values()), float))


def test_a_bat_follows_the_bats_though_most_of_its_passage_is_on_dolphins(db, tiny_models):
    subsection = subsection_of(BATS, DOLPHINS)
    assert [passage.paragraph for passage in passages(subsection)] == [-1, 1]
    caption = "A brown bat is flying out of the cave in which it sleeps"
    plant({BATS: [1, 0], DOLPHINS: [1, 0], caption: [1, 0]}, ["en"])
    assert reason_for(subsection, caption) == (0, "Bats hunt moths by their echoes.")


def test_meaning_divides_a_passage_where_the_caption_is_in_another_language(db, tiny_models):
    bats = "Fledermäuse jagen nachts."
    dolphins = "Delfine klicken unter Wasser und finden so die Fische im Sand."
    caption = "A brown bat is flying out of the cave in which it sleeps"
    plant({bats: [0.8, 0.6], dolphins: [0, 1], caption: [1, 0]}, ["de", "en"])
    assert reason_for(subsection_of(dolphins, bats), caption, language="de") == (1, bats)


def test_the_text_in_a_picture_stands_in_for_its_caption(db):
    subsection = subsection_of(BATS, DOLPHINS, picture="![](diagram.jpg)")
    image = subsection.figures.get().entry.image_id
    save_lines({image: [Line("Bat", 1, 0.1), Line("Moth", 1, 0.1)]})
    assert reason_for(subsection, "", image) == (0, "Bats hunt moths by their echoes.")
    save_lines({image: [Line("Dolphin", 1, 0.1), Line("Fish", 1, 0.1)]})
    assert reason_for(subsection, "", image) == (1, DOLPHINS)


@pytest.mark.parametrize("best", [0, 1, 2])
def test_without_words_the_best_passage_decides(db, best):
    texts = [f"{name} " + "runs on and on " * 10 + "here." for name in ("One", "Two", "Three")]
    sims = [0.9] + [0.3 if paragraph == best else 0.01 for paragraph in range(3)]
    assert reason_for(subsection_of(*texts), "", sims=sims) == (best, texts[best])


def test_a_subsection_without_scored_text_gives_no_reason(db):
    subsection = subsection_of("…")
    bank = Bank(["a"], [1], ["picture"], [""], [""], {"a": 0}, "")
    assert ParagraphFinder("en", bank).find(subsection, shortlist_of(subsection), ["a"]) == [None]


@pytest.mark.parametrize(("alt", "expected"), [("A bat", 0), ("Two dolphins", 1), ("The top of a volcano", None)])
def test_a_picture_found_by_search_goes_by_its_words(db, alt, expected):
    subsection = subsection_of(BATS, DOLPHINS, picture=f"![{alt}](found.jpg)")
    entry = subsection.figures.get().entry
    assert paragraph_by_words(subsection, entry, "en") == expected
    subsection.paragraphs.all().delete()
    assert paragraph_by_words(subsection, entry, "en") is None


def test_the_pieces_hold_every_word_once_even_where_the_text_repeats_itself(db):
    generator = random.Random(0)
    texts = [" ".join(["Echo echo echo."] * generator.choice([1, 1, 2, 5, 30])) for _ in range(40)]
    subsection = subsection_of(*texts)
    found = [[] for _ in texts]
    for piece in pieces_of(subsection, shortlist_of(subsection)):
        assert texts[piece.paragraph][piece.start : piece.end] == piece.text
        found[piece.paragraph].append(piece.text)
    assert [" ".join(pieces) for pieces in found] == texts


def test_the_pieces_leave_no_letter_out_where_long_sentences_are_cut_at_signs(db):
    generator = random.Random(0)
    words = ["echo ", "wave—", "& ", "(bat) ", "1972 ", "蝙蝠", "sound, "]
    texts = ["".join(generator.choices(words, k=generator.choice([3, 20, 150]))) + "end." for _ in range(40)]
    subsection = subsection_of(*texts)
    left = [list(text) for text in texts]
    pieces = pieces_of(subsection, shortlist_of(subsection))
    for piece in pieces:
        left[piece.paragraph][piece.start : piece.end] = " " * len(piece.text)
    assert not any(letter.isalnum() for text in left for letter in text)
    assert any(one.paragraph == other.paragraph and one.end > other.start for one, other in pairwise(pieces))


def test_words_meet_in_their_own_languages_forms():
    assert terms("The mice of the house", "en") == terms("a mouse, houses", "en") == ["mouse", "house"]
    assert terms("Die Mäuse und das Haus", "de") == ["maus", "haus"]
    assert set(terms("蝙蝠", "zh")) < set(terms("蝙蝠用回声捕食", "zh"))


def test_rare_words_and_first_mentions_count_most():
    words = SharedWords([["wave"], ["wave", "bat"], ["wave", "bat"], []], [["bat", "wave", "cave"], []])
    wave, bat = np.log(5 / 3.5), np.log(5 / 2.5)
    length = np.sqrt(wave**2 + bat**2 + 1)
    assert words.coverage()[:, 0] * length == pytest.approx([wave, wave + bat, wave + bat, 0])
    assert words.first_mentions()[:, 0] * length == pytest.approx([wave, wave / 2 + bat, wave / 3 + bat / 2, 0])
    assert not words.coverage()[:, 1].any()
    assert SharedWords([[]], [["bat"]]).first_mentions().tolist() == [[0]]
