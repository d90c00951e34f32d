import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.books.concepts import Mentions, distinct
from retrieval.books.keyphrases import key_phrases
from retrieval.models.books import Subsection
from tests.factories.books import book_from_json, book_from_markdown

PAIRS = (
    "cell/cells gas/gases lens/lenses body/bodies analysis/analyses nucleus/nuclei bacterium/bacteria leaf/leaves "
    "phenomenon/phenomena larva/larvae matrix/matrices woman/women child/children mouse/mice volcano/volcanoes"
)


@pytest.mark.parametrize("pair", PAIRS.split())
def test_number_and_case_are_ignored(pair):
    singular, plural = pair.split("/")
    assert Mentions([singular]).find(f"Two {plural.upper()}.") == [(0, 4, 4 + len(plural))]
    assert Mentions([plural.title()]).within(f"one {singular}") == {0}


@pytest.mark.parametrize(
    ("concept", "text"),
    [
        ("cell", "cellar"),
        ("ion", "nation"),
        ("tense", "ten"),
        ("news", "new"),
        ("cell wall", "a cell. Wall"),
        ("C++", "C"),
    ],
)
def test_other_words_are_no_mention(concept, text):
    assert Mentions([concept]).find(text) == []


def test_offsets_are_code_points_and_mentions_may_overlap():
    text = "🧬 Newton’s cell-walls, Cafe\u0301, 细胞壁"
    found = Mentions(["cell wall", "wall", "Newton's", "café", "细胞"]).find(text)
    assert [text[start:end] for _, start, end in found] == ["Newton’s", "cell-walls", "walls", "Cafe\u0301", "细胞"]


WORDS = st.lists(st.sampled_from(["red", "oak", "tree", "bark"]), min_size=1, max_size=12)


@given(WORDS, st.lists(WORDS.map(lambda words: words[:2]), max_size=4))
def test_mentions_agree_with_a_search_for_words(words, concepts):
    text = " ".join(words)
    expected = {index for index, concept in enumerate(concepts) if f" {' '.join(concept)} " in f" {text} "}
    assert Mentions([" ".join(concept) for concept in concepts]).within(text) == expected


def test_distinct_keeps_the_first_spelling():
    assert distinct(["Cell walls", " cell  wall.", "cell", "", "?"]) == ["Cell walls", "cell"]


def test_key_phrases_are_what_sets_a_text_apart():
    volcano = "The magma chamber lies under the volcano. Students see that the magma chamber quickly filled."
    glacier = "A glacier is a river of ice. Students see that the glacier slowly moved."
    phrases = key_phrases([volcano, glacier], {0, 1})
    assert (phrases[0][0], phrases[1][0]) == ("magma chamber", "glacier")
    assert not {"quickly", "filled", "moved"} & set(" ".join(phrases[0] + phrases[1]).split())


def test_concepts_are_the_heading_and_bold_terms_or_else_key_phrases(db):
    book_from_markdown(
        "# Earth\n## 1.2 Rocks\n**Note:** a **basalt** is dark. **Never heat a wet rock in a camp fire at night.**\n"
        "## Introduction\nThe magma chamber is deep. Gas leaves the magma chamber."
    )
    rocks, introduction = Subsection.objects.order_by("pk")
    assert rocks.concepts == ["Rocks", "basalt"]
    assert introduction.concepts[0] == "magma chamber"


def test_given_concepts_are_not_added_to(db):
    subsection = {"id": "a", "title": "Lava", "paragraphs": ["The magma chamber is deep."], "concepts": []}
    book_from_json({"title": "T", "sections": [{"id": 1, "title": "S", "subsections": [subsection]}]})
    assert Subsection.objects.get().concepts == ["Lava"]


def test_a_mark_for_what_could_not_be_read_is_no_concept(db):
    mark = '<span class="unread">[picture]</span>'
    book_from_markdown(f"# Earth\n\n## Rocks {mark}\n\nThe {mark} of basalt is <b>{mark}</b>.\n\n## Air\n\nIt is thin.")
    assert Subsection.objects.first().concepts == ["Rocks", "basalt"]
