from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.text.plain import analyse, plain, split_credit, usable
from retrieval.text.references import blind, mark_written


def read(html):
    return analyse(mark_written(f"<p>{html}</p>", known), "en")


def known(number):
    return {"1": "a", "2": "b", "4.2": "c"}.get(number, "")


@pytest.mark.parametrize(
    ("written", "text", "cited"),
    [
        ("Cells divide (Figure 1). They grow.", "Cells divide. They grow.", [(0, "a", True)]),
        ("They grow. Cells (see Fig. 4.2) divide.", "They grow. Cells divide.", [(1, "c", True)]),
        ("Cells divide. (See Figure 1.) They grow.", "Cells divide. They grow.", [(0, "a", True)]),
        ("It ends. (Figure 1). Next.", "It ends. Next.", [(0, "a", True)]),
        ("Zara, (Figure 1), the shop.", "Zara, the shop.", [(0, "a", True)]),
        ("A <em>cell </em>(Figure&nbsp;1b) lives.", "A cell lives.", [(0, "a", True)]),
        ("It grows (Smith, 2010; Figure 1).", "It grows (Smith, 2010).", [(0, "a", True)]),
        ("Both (Figures 1 and 2) grow.", "Both grow.", [(0, "a", True), (0, "b", True)]),
        ("It grows. Figure 2 shows how.", "It grows. The figure shows how.", [(1, "b", False)]),
        ("As in Figure 9, it grows.", "As in the figure, it grows.", []),
        (
            "It is in <em>Figure </em>1 (<strong>Figure</strong> 2).",
            "It is in the figure.",
            [(0, "a", False), (0, "b", True)],
        ),
        ("It grows (see figure 9).", "It grows.", []),
        ("It grows (Figure 1, left; Li 2010).", "It grows (Li 2010).", [(0, "a", True)]),
        ("It (x &lt; Figure 1) grows.", "It (x < the figure) grows.", [(0, "a", False)]),
        ("Plate 1 is charged.", "Plate 1 is charged.", []),
        ("<pre>print('Figure 1')</pre>", "print('Figure 1')", []),
        ("Sie wächst (siehe Abb. 1).", "Sie wächst.", [(0, "a", True)]),
        ("Wie die Abbildung 2 zeigt.", "Wie die Abbildung zeigt.", [(0, "b", False)]),
        ("Comme sur la figure 2.", "Comme sur la figure.", [(0, "b", False)]),
        ("Она растёт (см. рис. 1).", "Она растёт.", [(0, "a", True)]),
        ("如图2所示，它很大（见图1）。", "如图所示，它很大。", [(0, "b", False), (0, "a", True)]),
        ("The sales figures 2019 rose.", "The sales figures 2019 rose.", []),
    ],
)
def test_references_leave_the_text_and_become_citations(written, text, cited):
    found, _, citations = read(written)
    assert (found, citations) == (text, cited)


def test_raters_get_no_figure_number_and_no_link():
    html = mark_written('<p>A <a href="https://example.org/x">cell</a> (Figure 1) as in Figure 2.</p>', known)
    assert blind(html) == "<p>A cell as in the figure.</p>"
    assert blind(mark_written("<em>A cell (Figure</em> 1) lives.", known)) == "<em>A cell</em> lives."


def test_lists_tables_and_formulas_read_as_lines():
    html = (
        '<h4>Area</h4><p>Is <math alttext="x^2"><msup><mi>x</mi><mn>2</mn></msup></math> &lt; 4'
        '<sup data-note="">[1]</sup></p>'
        "<ul><li>one</li><li>two</li></ul><table><tr><td><p>a</p></td> <td><p>b</p></td></tr></table>"
    )
    assert plain(html) == "Area\nIs x^2 < 4\none\ntwo\na | b"


def test_a_credit_splits_off_its_caption():
    assert split_credit("A duck (male). (credit: Ann (UK)/Flickr)") == ("A duck (male).", "Ann (UK)/Flickr")


PIECES = [
    "Dr. Li",
    "🧬 grows",
    ". ",
    "? ",
    " ",
    "(Figure 1)",
    "Figure 2",
    "<br>",
    "Größe",
    "细胞。",
    "“Yes.”",
    "(",
    ")",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4).map(usable).map(escape), max_size=14))
def test_sentences_cover_the_text_in_order(pieces):
    text, sentences, citations = read("".join(pieces))
    bounds = [bound for sentence in sentences for bound in sentence]
    assert bounds == sorted(bounds)
    assert "".join("".join(text[start:end] for start, end in sentences).split()) == "".join(text.split())
    assert all(citation.sentence < len(sentences) for citation in citations)
    assert usable(text) == text
