"""Where pictures belong, on vectors whose right answers are known."""

import numpy as np
import pytest

from retrieval.encoders.arrays import unit
from retrieval.picture_text.store import Line, save_lines
from retrieval.ranking.bank import load_bank
from retrieval.ranking.confidence import FITS, WEAK, WEIGHTS
from retrieval.ranking.methods import enrich
from retrieval.ranking.scoring import score_sections, section_scorers
from tests.factories.bank import make_entries
from tests.factories.books import book_from_json
from tests.factories.ranking import make_confident

pytestmark = pytest.mark.usefixtures("db", "tiny_models")
PARTS = 12


def noise(count, seed):
    return unit(np.random.default_rng(seed).normal(size=(count, 768))).astype(np.float32)


def sections_with(paragraphs):
    subsections = [{"id": str(at), "title": f"Part {at}", "paragraphs": own} for at, own in enumerate(paragraphs)]
    book = book_from_json({"title": "Unit", "sections": [{"id": "1", "title": "One", "subsections": subsections}]})
    return list(book.sections.all())


@pytest.fixture
def chances(monkeypatch):
    """Scores subsections with these topics against pictures with these vectors."""
    make_entries(PARTS, caption="")
    monkeypatch.setattr(enrich, "portrait_chances", lambda vectors, _: np.zeros(len(vectors)))

    def score(topics, pictures, sections):
        pixels = enrich.VectorChannel(topics, [1] * PARTS, noise(20, 99), pictures, 79)
        monkeypatch.setattr(enrich, "_pixel_channel", lambda *_: pixels)
        monkeypatch.setattr(enrich, "passages", lambda subsection: [enrich.Query(subsection.title)])
        [shortlist] = score_sections(sections, load_bank(), "enrich")
        return shortlist.confidence

    return score


def test_confidence_is_high_only_where_the_bank_is_on_the_subject(chances):
    sections = sections_with([["Some text."]] * PARTS)
    topics = noise(PARTS, 0)

    fitting = chances(topics, unit(0.2 * topics + noise(PARTS, 1)), sections)
    unrelated = chances(topics, unit(0.3 * noise(PARTS, 1) + noise(1, 2)), sections)

    assert ((fitting >= FITS) == np.eye(PARTS)).all()
    assert np.median(unrelated.max(axis=1)) < WEAK


def test_a_picture_goes_to_the_longer_of_two_parts_that_it_matches_equally(chances):
    sections = sections_with([["Short."], ["A longer paragraph. " * 20] * 4] + [["Some text. " * 9]] * (PARTS - 2))
    topics = noise(PARTS, 0)
    topics[1] = topics[0]

    found = chances(topics, unit(0.1 * topics + noise(PARTS, 1)), sections)

    assert found[1, 0] > 2 * found[0, 0]


def test_text_that_teaches_nothing_gets_not_even_a_weak_match(monkeypatch):
    make_entries(3)
    make_confident(monkeypatch)
    monkeypatch.setattr(enrich, "teaching_chances", lambda *_: np.array([0.1, 0.9]))

    [shortlist] = score_sections(sections_with([["Name: ___"], ["Waves carry energy."]]), load_bank(), "enrich")

    assert shortlist.confidence[0].max() < WEAK
    assert shortlist.confidence[1].min() > FITS


def test_a_portrait_of_someone_else_is_not_even_a_weak_match(monkeypatch):
    make_entries(1, caption="A portrait of Wilhelm Wundt in his study.")
    make_confident(monkeypatch)
    stories = ["In 1895 Wilhelm Röntgen found rays that pass through flesh.", "Psychology began with Wilhelm Wundt."]
    sections = [{"id": str(at), "title": "One", "subsections": []} for at in range(2)]
    for section, story in zip(sections, stories, strict=True):
        section["subsections"].append({"id": section["id"], "title": "History", "paragraphs": [story]})
    book = book_from_json({"title": "People", "sections": sections})

    about_roentgen, about_wundt = score_sections(list(book.sections.all()), load_bank(), "enrich")

    assert about_roentgen.confidence.max() < WEAK
    assert about_wundt.confidence.max() > FITS


def test_the_weights_are_those_of_the_features_and_others_can_replace_them():
    make_entries(3)
    sections = sections_with([["Waves carry energy."], ["Bats hear echoes."]])
    [(_, places, scorer)] = section_scorers(sections, load_bank())

    [shortlist] = score_sections(sections, load_bank(), "enrich", weights={"gap": 0.0})

    assert scorer.features(places, np.arange(3)).keys() == WEIGHTS.keys()
    assert (shortlist.confidence == 0.5).all()


def test_the_text_in_a_picture_joins_the_bank_once_it_is_read():
    [entry] = make_entries(1, caption="")
    before = load_bank()

    save_lines({entry.image_id: [Line(text, 0.9, 0.1) for text in ("Cochlea", "(a)", "12", "1895", "Ear drum")]})

    assert before.labels == [""]
    assert load_bank().labels == ["Cochlea 1895 Ear drum"]
    assert load_bank().signature != before.signature
