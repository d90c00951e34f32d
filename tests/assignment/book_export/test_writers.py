"""What a newly written book keeps, with pandoc as the reader."""

import re
import subprocess

import pytest
from lxml import etree

from assignment.book_export import sequence
from assignment.book_export.arrival import expected_contents
from assignment.book_export.edition import Edition, Illustration
from assignment.book_export.exporting import export_book
from assignment.book_export.formats.word_runs import run
from assignment.book_export.xhtml import with_links
from retrieval.books.importing import import_books
from retrieval.readers.audit.compare import missing
from retrieval.readers.audit.trees import count_tree
from tests.factories.bank import photo
from tests.factories.books import unzipped
from tests.factories.epubcheck import epubcheck

SUFFIXES = [".docx", ".epub", ".html", ".md"]
READERS = {".docx": "docx", ".epub": "epub", ".html": "html", ".md": "markdown-smart-implicit_figures"}
W = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}


def mark(number):
    return f'<sup><a role="doc-noteref" href="#note-{number}">{number}</a></sup>'


def note(number, html):
    return f'<aside role="doc-footnote" id="note-{number}" data-number="{number}">{html}</aside>'


def fraction(top, bottom):
    return f"<math><mfrac><mi>{top}</mi><mi>{bottom}</mi></mfrac></math>"


MATRIX = "<mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr><mtr><mtd><mn>3</mn></mtd><mtd><mn>4</mn></mtd></mtr>"
BOOK = f"""
<h1>Tides</h1>
<h2>Moon</h2>
<p>The moon pulls{mark(1)}(hard) with 2{fraction("a", "b")}3 of <u>its might</u>, for $5 or $6 and x^2^.</p>
<p>It is <math><mi>p</mi><mo>&lt;</mo><mi>q</mi></math> at <ruby>富士<rt>ふじ</rt></ruby>, <em>“so”</em>they say.</p>
<p><math display="block"><mrow><mo>[</mo><mtable>{MATRIX}</mtable><mo>]</mo></mrow></math></p>
<table><tr><th>Name</th><th>Size</th></tr>
<tr><td>{fraction("c", "d")}</td><td><math><mo>|</mo><mi>z</mi><mo>|</mo></math>{mark(2)}</td></tr></table>
<figure><img src="sea.jpg" alt="Sea"><figcaption>Figure 1. Ebb of {fraction("e", "f")}{mark(3)}</figcaption></figure>
<ol type="a"><li>neap</li><li>spring</li></ol>
<h2>Sun</h2>
<p><math display="block"><mi>r</mi></math> <math display="block"><mi>s</mi></math></p>
<p>The sun pulls too.{mark(1)}</p>
<ol start="7"><li>seventh</li><li>eighth</li></ol>
<dl><dd>An indented remark.</dd></dl>
{note(1, f'<p>By {fraction("g", "h")}, says <a href="https://example.org/a">Newton</a>.</p><p>Twice daily.</p>')}
{note(2, "<p>Never negative.</p>")}{note(3, "<p>At noon.</p>")}{note(4, "<p>Nothing points here.</p>")}
"""


@pytest.fixture
def export(db, tmp_path):
    """Imports a web page, and returns its book, the exported file and the export's notes."""

    def export(body, suffix, language="en"):
        (tmp_path / "sea.jpg").write_bytes(photo(3))
        page = tmp_path / "page.html"
        page.write_text(f'<html lang="{language}"><meta charset="utf-8"><body>{body}</body></html>')
        book = import_books(page)[0].book
        path = tmp_path / f"out/book{suffix}"
        return book, path, export_book(book, path)

    return export


def pandoc(path):
    command = ["pandoc", "-f", READERS[path.suffix], "-t", "html", "--mathml", "--wrap", "none", path]
    html = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return etree.HTML(html.replace(' aria-hidden="true"', ""))  # It says so of every caption.


def texts(root, path):
    return ["".join(element.itertext()) for element in root.xpath(path)]


def word_part(path, name="document"):
    return etree.fromstring(unzipped(path.read_bytes())[f"word/{name}.xml"])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_pandoc_finds_the_whole_book_and_the_shape_of_its_formulas(export, suffix):
    book, path, notes = export(BOOK, suffix)
    read = pandoc(path)

    assert set(texts(read, "//mfrac")) == {"ab", "cd", "ef", "gh"}
    assert texts(read, "//mtd") == ["1", "2", "3", "4"]
    assert texts(read, "//u[not(ancestor::a)]") == ["its might"]
    assert read.xpath("//ol[li = 'neap' or li/p = 'neap']/@type") == ["a"] or '<ol type="a">' in path.read_text()
    assert read.xpath("//ol/@start") == ["7"]
    assert "for $5 or $6 and x^2^." in "".join(read.itertext())
    assert not [note for note in notes if "arrive" in note]
    lost = missing(expected_contents(Edition(book)), count_tree(read))
    assert lost.formulas == lost.pictures == []
    assert [run.text for run in lost.runs if suffix != ".docx" or "富士" not in run.text] == []  # It skips Word's ruby.


@pytest.mark.parametrize("suffix", [".docx", ".epub", ".md"])
def test_pandoc_takes_the_notes_for_footnotes(export, suffix):
    _, path, _ = export(BOOK, suffix)
    footnotes = texts(pandoc(path), "//li[starts-with(@id, 'fn')]")

    for footnote, words in zip(footnotes, ["Twice daily.", "Never negative.", "At noon."], strict=False):
        assert words in footnote
    assert len(footnotes) >= 3
    assert "Nothing points here" not in "".join(footnotes)


def test_marks_and_notes_link_to_each_other_in_html(export):
    _, path, _ = export(BOOK, ".html")
    page = etree.HTML(path.read_bytes())
    ids = page.xpath("//@id")

    assert len(page.xpath("//a[@role='doc-noteref']")) == 4
    assert len(page.xpath("//a[@role='doc-backlink']")) == 3
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in page.xpath("//@href[starts-with(., '#')]")} <= set(ids)
    assert texts(page, "//ruby/rt") == ["ふじ"]


def test_word_gets_ruby_and_one_footnote_for_a_note_with_two_marks(export):
    _, path, _ = export(BOOK, ".docx")
    document = word_part(path)

    assert document.xpath("//w:footnoteReference/@w:id", namespaces=W) == ["1", "2", "3"]
    assert document.xpath("//w:fldSimple[contains(@w:instr, 'NOTEREF')]//w:t/text()", namespaces=W) == ["1"]
    assert document.xpath("//w:ruby/*/w:r/w:t/text()", namespaces=W) == ["ふじ", "富士"]
    assert b"https://example.org/a" in unzipped(path.read_bytes())["word/_rels/footnotes.xml.rels"]


def test_an_epub_with_formulas_notes_and_odd_links_is_valid(export):
    link = '<p dir="rtl">שלום <a href="https://example.org/100%/a[1]|b#c#d">קישור</a></p>'
    book, path, _ = export(BOOK + link, ".epub")
    book.full_text.blocks.append({"kind": "list", "html": "<dl><dd>As version 0.1 stored an indent.</dd></dl>"})
    export_book(book, path)
    epubcheck(path)


HEBREW = "<h1>הרים</h1><p>DNA הוא (מאוד) ארוך.</p><table><tr><td>אחד</td></tr></table><pre>x = 1</pre>"


def test_a_right_to_left_book_runs_that_way_in_word(export):
    _, path, _ = export(HEBREW, ".docx", "he")
    document = word_part(path)

    assert texts(document, "//*[local-name()='p'][*/*[local-name()='bidi']]") == ["הרים", "DNA הוא (מאוד) ארוך.", "אחד"]
    assert document.xpath("//w:r[not(w:rPr/w:rtl)]/w:t/text()", namespaces=W) == ["DNA", "x = 1"]
    assert document.xpath("//w:tblPr/w:bidiVisual", namespaces=W)


@pytest.mark.parametrize(
    ("suffix", "expected"),
    [(".epub", 'page-progression-direction="rtl"'), (".epub", '<body dir="rtl">'), (".md", "lang: he\ndir: rtl\n")],
)
def test_a_right_to_left_book_runs_that_way_elsewhere(export, suffix, expected):
    _, path, _ = export(HEBREW, suffix, "he")
    files = unzipped(path.read_bytes()).values() if suffix == ".epub" else [path.read_bytes()]
    assert any(expected.encode() in file for file in files)


def test_hebrew_words_in_an_english_paragraph_are_runs_of_their_own():
    assert re.findall(r"<w:rtl/></w:rPr><w:t [^>]*>([^<]*)", run("Say שלום עולם, twice.")) == ["שלום עולם"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_notes_name_what_a_writer_lost(export, monkeypatch, suffix):
    all_parts = sequence.parts

    def lossy_parts(edition, **options):
        for part in all_parts(edition, **options):
            if not isinstance(part, Illustration) and "<mtable" not in part.html and "The sun" not in part.html:
                yield part

    monkeypatch.setattr(sequence, "parts", lossy_parts)
    _, _, notes = export(BOOK, suffix)

    assert "Did not arrive whole: the text “The sun pulls too.”, under “Sun”." in notes
    assert "Did not arrive whole: the formula “[1234]”, under “Moon”." in notes
    assert "Did not arrive whole: the picture “Figure 1”, under “Moon”." in notes


def test_a_link_in_a_credit_ends_before_the_punctuation():
    html = with_links("<A>, https://example.org/a_(b), (see https://example.org/c).")
    assert re.findall(r'href="([^"]*)"', html) == ["https://example.org/a_(b)", "https://example.org/c"]
    assert "".join(etree.HTML(html).itertext()) == "<A>, https://example.org/a_(b), (see https://example.org/c)."
