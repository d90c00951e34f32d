import numpy as np
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

from retrieval.encoders.registry import find_sentence_encoder
from retrieval.models.vectors import Encoder
from retrieval.ranking import teaching, teaching_classifier
from retrieval.ranking.passages import passages
from retrieval.ranking.queries import Query
from retrieval.ranking.scoring import subsections_of
from retrieval.ranking.teaching import RULED_OUT, find_teaching, teaching_chances, weigh
from retrieval.ranking.teaching_examples import heading_examples, passage_examples
from tests.factories.books import book_from_json

PROSE = (
    "The mole lives in tunnels under the fields, and it feeds on the worms that fall into them. "
    "Its front paws are broad because they are used for digging, and its eyes are small and hidden in the fur."
)
QUIZ = "What does a mole eat? Why are its paws broad? Which of the following is its home? a) nest b) tunnel c) pond"
NAME_LINE = "Pupil: ____________ Form: ______ Date: ________"


def lesson(*parts):
    subsections = []
    for number, (title, paragraphs) in enumerate(parts):
        subsections.append({"id": f"part-{number}", "title": title, "paragraphs": paragraphs, "concepts": ["mole"]})
    book = book_from_json({"title": "Moles", "sections": [{"id": "1", "title": "Moles", "subsections": subsections}]})
    return subsections_of(list(book.sections.all()))


@pytest.fixture
def spelling_encoder(monkeypatch):
    """Stands in for a trained encoder: texts that are spelled alike get vectors that are alike."""
    counter = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 4), n_features=2048)
    monkeypatch.setattr(teaching_classifier, "LEAST_AUC", 0.6)  # Spelling says less than meaning.
    for module in (teaching, teaching_classifier):
        monkeypatch.setattr(module, "text_vectors", lambda _, texts, progress: counter.transform(texts).toarray())
    return Encoder(name="spelling")


def test_forms_and_quizzes_are_ruled_out(db, spelling_encoder):
    subsections = lesson(("Moles", [NAME_LINE]), ("Underground", [PROSE]), ("Moles again", [QUIZ]), ("Empty", []))
    chances = teaching_chances(subsections, spelling_encoder)
    assert (chances < RULED_OUT).tolist() == [True, False, True, False]


def test_teaching_that_ends_in_a_quiz_keeps_its_picture_but_not_by_the_quiz(db, spelling_encoder):
    [subsection] = lesson(("Underground", [PROSE, QUIZ]))
    [found] = find_teaching([subsection], spelling_encoder)
    assert found.whole > RULED_OUT
    assert (found.paragraphs < RULED_OUT).tolist() == [False, True]
    assert len(found.passages) == len(passages(subsection))
    assert found.passages[-1] < RULED_OUT


def test_an_encoder_with_random_weights_rules_out_nothing(db, tiny_models):
    subsections = lesson(("Quiz", [QUIZ]), ("Moles", [NAME_LINE]))
    assert teaching_chances(subsections, find_sentence_encoder()).tolist() == [1, 1]


def test_a_book_without_text(db, spelling_encoder):
    assert teaching_chances(lesson(("Empty", [])), spelling_encoder).tolist() == [1]
    assert teaching_chances([], spelling_encoder).tolist() == []


@pytest.mark.parametrize(
    ("passage_odds", "heading_odds", "is_kept"),
    [(-2, 9, False), (0.5, -4, False), (3, -9, True), (0, 0, True)],
)
def test_a_heading_counts_only_against_and_never_overrules_clear_teaching(passage_odds, heading_odds, is_kept):
    found = weigh([Query("text", 0)], np.array([passage_odds]), heading_odds, 1)
    assert (found.whole > RULED_OUT) == is_kept


@pytest.mark.parametrize("examples", [passage_examples(), heading_examples()])
def test_the_examples_are_distinct_and_of_both_kinds(examples):
    assert len({example.text for example in examples}) == len(examples)
    assert 0.4 < np.mean([example.teaches for example in examples]) < 0.6
