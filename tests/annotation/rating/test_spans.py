import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.tasks.spans import Vote, is_whole_paragraph, snap, vote, words
from enrich_site.errors import InputError

TEXT = "The roof is green. It is old. Lions guard it."
SENTENCES = [(0, 19), (19, 30), (30, 45)]
texts = st.lists(
    st.sampled_from(["cell", "e\u0301", "👩‍🔬", "🇩🇪", "细", "שלום", "3.5", " ", "\r\n", ", ", "'", "-", "+"]),
    min_size=1,
).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It’s 3.5 m, well-known.", ["It’s", "3.5", "m", "well", "known"]),
        ("👩‍🔬 sees Cafe\u0301", ["👩‍🔬", "sees", "Cafe\u0301"]),
        ("DNA细胞 हिन्दी", ["DNA", "细", "胞", "हिन्दी"]),
        ("Photo\xadsyn\u2060these\xad a\u200bb", ["Photo\xadsyn\u2060these", "a", "b"]),
        ("E = mc²", ["E", "=", "mc", "²"]),
    ],
)
def test_words(text, expected):
    assert [text[start:end] for start, end in words(text)] == expected


def test_spans_widen_to_words_and_join_across_spaces_only():
    assert snap(TEXT, [(13, 14), (5, 6), (9, 10), (19, 20)]) == [(4, 17), (19, 21)]
    assert snap(TEXT, [(17, 19)]) == []


@pytest.mark.parametrize("span", [(5, 999), (-1, 3), (4, 4), (6, 2)])
def test_a_span_outside_the_text_is_refused(span):
    with pytest.raises(InputError):
        snap("0123456789", [span])


@given(texts, st.data())
def test_snapping_marks_exactly_the_words_that_were_touched(text, data):
    ends = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = data.draw(st.lists(ends, max_size=4))
    snapped = snap(text, spans)

    before, after = ({n for start, end in each for n in range(start, end)} for each in (spans, snapped))
    for start, end in words(text):
        letters = set(range(start, end))
        assert letters & after == (letters if letters & before else set())
    assert snap(text, snapped) == snapped
    assert not any(unicodedata.combining(text[end]) for _, end in snapped if end < len(text))


def test_a_paragraph_of_one_sentence_may_be_marked_whole():
    assert is_whole_paragraph(TEXT, SENTENCES, [(0, 44)])
    assert not is_whole_paragraph(TEXT, SENTENCES, [(4, 44)])
    assert not is_whole_paragraph(TEXT, [(0, 45)], [(0, 44)])


def test_the_majority_leaves_out_whole_paragraph_answers_and_reports_ties():
    votes = vote(TEXT, SENTENCES, [[(4, 17), (30, 35)], [(12, 17)], [(0, 44)]])
    assert votes == [Vote(2, 2), Vote(0, 2), Vote(1, 2)]
    assert [(each.matches, each.unanimous) for each in votes] == [(True, True), (False, True), (None, False)]
