"""What Enrich writes into an OpenStax book: references, labels and footnotes."""

import pytest

from retrieval.readers.formats import open_books
from retrieval.text.plain import analyse, one_line
from retrieval.text.references import LABEL, blind, mark_written, reword, series, stand_in
from retrieval.text.words import LANGUAGES
from tests.factories.books import zipped

COLLECTION = """<collection><metadata><title>T</title><slug>t</slug><language>{}</language></metadata>
<content><subcollection><title>C</title><content><module document="m1"/></content></subcollection></content>
</collection>"""
MODULE = """<document><title>M</title><content><para>{}</para><equation id="e">v</equation>
<figure id="f"><media><image src="a.png"/></media></figure><exercise id="x"><para>Why?</para></exercise>
<table id="t"><tgroup><tbody><row><entry>2</entry></row></tbody></tgroup></table></content></document>"""


def read(tmp_path, language, paragraph):
    links = {name: f'<link target-id="{name}"/>' for name in "eftx"}
    files = {
        "collections/t.collection.xml": COLLECTION.format(language),
        "modules/m1/index.cnxml": MODULE.format(paragraph.format(**links)),
    }
    (tmp_path / "book.zip").write_bytes(zipped(files))
    with open_books(tmp_path / "book.zip") as [book]:
        return book


@pytest.mark.parametrize(
    ("language", "written", "expected"),
    [
        ("es", "Usamos la {e} y la {f}. La {t} (vea la {f}).", "Usamos la ecuación y la figura. La tabla 1.1."),
        ("", "Con la {e} y el {x} se ve que es una ley.", "Con la ecuación y el ejercicio se ve que es una ley."),
        ("de", "Die {e} erklärt {f} und {t}.", "Die Gleichung erklärt Abbildung und Tabelle 1.1."),
        ("pl", "{f} pokazuje to.", "Rysunek pokazuje to."),
        ("en", "{e} and <emphasis>the</emphasis> {e} solve {x}.", "The equation and the equation solve the exercise."),
    ],
)
def test_references_are_in_the_books_language(tmp_path, language, written, expected):
    paragraph = read(tmp_path, language, written).blocks[2]
    assert analyse(paragraph.html, language)[0] == expected


def test_a_footnote_is_linked_and_a_boxs_label_is_kept(tmp_path):
    book = read(tmp_path, "en", "Balls<footnote>In Padua.</footnote> roll.<note><label>Try This</label>Roll.</note>")
    note = book.blocks[-1]
    assert (note.kind, note.key, note.number, one_line(note.html)) == ("note", "note-m1-1", "1", "In Padua.")
    assert book.blocks[2].html == '<p>Balls<sup><a role="doc-noteref" href="#note-m1-1">1</a></sup> roll.</p>'
    assert [(one_line(block.html), block.teaching) for block in book.blocks[3:5]] == [
        ("Try This", False),
        ("Roll.", True),
    ]


@pytest.mark.parametrize("words", LANGUAGES.values(), ids=LANGUAGES)
def test_our_own_labels_are_recognised(words):
    assert LABEL.fullmatch(f"{words.figure} 2")
    assert LABEL.fullmatch(f"{words.illustration} 2")
    assert series(f"{words.figure} 2") == ""
    assert series(f"{words.illustration} 2") == words.illustration


@pytest.mark.parametrize(
    ("language", "written", "expected"),
    [
        ("fr", "Voyez cette figure 2.", "Voyez cette figure"),
        ("es", "Según la Fig. 2.", "Según la figura"),
        ("de", "Wie Fig. 2.", "Wie Abbildung"),
        ("ca", "Com mostra aquesta Fig. 2.", "Com mostra aquesta figure"),
    ],
)
def test_a_typed_reference_gets_no_english_article(language, written, expected):
    marked, _ = stand_in(mark_written(written, lambda number: "key"))
    assert reword(marked, language)[:-2] == expected


def test_raters_get_no_english_article_either():
    html = mark_written("<p>Cette figure 2 montre les ondes dans une corde.</p>", lambda number: "key")
    assert blind(html) == "<p>Cette figure montre les ondes dans une corde.</p>"
