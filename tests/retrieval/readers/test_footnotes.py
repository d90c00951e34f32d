"""Footnotes of web pages and EPUBs, as their tools write them."""

import re
import subprocess

import pytest

from retrieval.text.plain import plain
from tests.factories.books import epub, read_file, zipped

TOOLS = {
    "aria": (
        '<a role="doc-noteref" href="#x" id="r">1</a>',
        '<aside role="doc-footnote" id="x" hidden=""><p><a href="#r">1</a>. Mostly.</p></aside>',
    ),
    "epub": (
        '<a epub:type="noteref" href="#x">1</a>',
        '<aside epub:type="footnote" id="x"><p>1. Mostly.</p></aside>',
    ),
    "pressbooks": (
        '<a class="footnote" id="return-footnote-5-1" href="#footnote-5-1"><sup class="footnote">[1]</sup></a>',
        '<div class="footnotes"><ol><li id="footnote-5-1">Mostly. '
        '<a href="#return-footnote-5-1" class="return-footnote">↵</a></li></ol></div>',
    ),
    "pressbooks for print": ('<span class="footnote">Mostly.</span>', ""),
    "word": (
        '<a href="#_ftn1" name="_ftnref1"><span>[1]</span></a>',
        '<div id="ftn1"><p><a href="#_ftnref1" name="_ftn1"><span>[1]</span></a> Mostly.</p></div>',
    ),
    "sphinx": (
        '<a class="footnote-reference" href="#f" id="id1"><span>[</span>1<span>]</span></a>',
        '<aside class="footnote" id="f"><span class="label"><span>[</span><a role="doc-backlink" href="#id1">1</a>'
        "<span>]</span></span><p>Mostly.</p></aside>",
    ),
    "older sphinx": (
        '<a class="footnote-reference" href="#f" id="id1">1</a>',
        '<dl class="footnote"><dt id="f"><a class="fn-backref" href="#id1">1</a></dt><dd><p>Mostly.</p></dd></dl>',
    ),
    "mdbook": (
        '<sup class="footnote-reference"><a href="#a">1</a></sup>',
        '<div class="footnote-definition" id="a"><sup class="footnote-definition-label">1</sup><p>Mostly.</p></div>',
    ),
    "calibre": (
        '<a id="pos1"></a><a href="#pos9"><sup>1</sup></a>',
        '<p><a id="pos9"></a><a href="#pos1"><sup>1</sup></a> Mostly.</p>',
    ),
}


def notes_by_mark(book):
    """(the mark's number, its note's number, its note's text) for each mark, in reading order."""
    notes = {block.key: block for block in book.blocks if block.kind == "note"}
    marks = re.findall(r'<a role="doc-noteref" href="#([^"]+)">([^<]*)', "".join(block.html for block in book.blocks))
    return [(number, notes[key].number, plain(notes[key].html)) for key, number in marks]


def taught(book):
    return [plain(block.html) for block in book.blocks if block.teaching and block.kind != "heading"]


@pytest.mark.parametrize("name", ["a.html", "a.epub"])
@pytest.mark.parametrize("tool", TOOLS)
def test_a_note_is_linked_and_is_not_teaching_text(tmp_path, name, tool):
    mark, note = TOOLS[tool]
    body = f"<h1>Ice</h1><p>Ice floats.{mark} It melts.</p>{note}<p>Snow is white.</p>"
    book, _ = read_file(tmp_path, name, epub(body) if name == "a.epub" else body)
    assert notes_by_mark(book) == [("1", "1", "Mostly.")]
    assert taught(book) == ["Ice floats. It melts.", "Snow is white."]
    assert len(book.blocks) == 4


@pytest.mark.parametrize("output", ["html", "epub2", "epub3"])
def test_pandocs_notes(tmp_path, output):
    text = "# Ice\n\nIt floats.[^a]\n\n# Air\n\nIt rises.[^b]\n\n[^a]: 1 kg does.\n\n    So do two.\n\n[^b]: If warm."
    command = ["pandoc", "-s", "-M", "title=Earth", "-t", output, "-o", "-"]
    data = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    book, _ = read_file(tmp_path, f"a.{output[:4]}", data)
    assert [text for _, _, text in notes_by_mark(book)] == ["1 kg does.\nSo do two.", "If warm."]
    assert taught(book) == ["It floats.", "It rises."]


def test_notes_in_a_file_of_their_own(tmp_path):
    first = '<h1>Ice</h1><p>It floats.<sup><a id="r1" href="c3.xhtml#n1">1</a></sup></p>'
    second = '<h1>Air</h1><p>It rises.<a epub:type="noteref" href="c3.xhtml#n2">1</a>'
    second += '<a epub:type="noteref" href="c3.xhtml#gone">2</a></p>'
    notes = '<h1>Notes</h1><p id="n1"><a href="c1.xhtml#r1">1.</a> On water, at least.</p><p id="n2">If it is warm.</p>'
    book, _ = read_file(tmp_path, "a.epub", epub(first, second, notes))
    assert notes_by_mark(book) == [("1", "1", "On water, at least."), ("1", "1", "If it is warm.")]
    assert taught(book) == ["It floats.", "It rises."]


def test_chapters_that_use_the_same_ids_keep_their_own_notes(tmp_path):
    mark, note = TOOLS["aria"]
    files = {f"{name}.html": f"<h1>{name}</h1><p>So.{mark}</p>{note.replace('Mostly', name)}" for name in "AB"}
    book, _ = read_file(tmp_path, "a.zip", zipped(files))
    assert [text for _, _, text in notes_by_mark(book)] == ["A.", "B."]


def test_a_raised_link_to_ordinary_text_takes_nothing_from_it(tmp_path):
    book, _ = read_file(tmp_path, "a.html", '<p>As shown.<sup><a href="#rule">2</a></sup></p><p id="rule">A rule.</p>')
    assert taught(book) == ["As shown.", "A rule."]
    assert notes_by_mark(book) == []


def test_links_back_from_a_note_make_no_note_of_the_text(tmp_path):
    mark = '<sup id="ref-note-{0}" class="reference"><a href="#n">[1]</a></sup>'
    links_back = '<a href="#ref-note-a"><sup>a</sup></a> <a href="#ref-note-b"><sup>b</sup></a>'
    page = f'<p>One.{mark.format("a")}</p><p>Two.{mark.format("b")}</p><ol><li id="n">{links_back} Both.</li></ol>'
    book, _ = read_file(tmp_path, "a.html", page)
    assert taught(book) == ["One.", "Two."]
    assert notes_by_mark(book) == [("1", "1", "Both.")] * 2


def test_several_marks_in_one_place(tmp_path):
    page = '<p>So.<sup><a href="#fn1">1</a>, <a href="#fn2">2</a></sup> Yes.<sup><a href="#fn1">1</a></sup></p>'
    book, _ = read_file(tmp_path, "a.html", page + '<ol><li id="fn1">One.</li><li id="fn2">Two.</li></ol>')
    assert [text for _, _, text in notes_by_mark(book)] == ["One.", "Two.", "One."]
    assert taught(book) == ["So. Yes."]


@pytest.mark.parametrize(
    ("name", "licence", "source"),
    [
        ("wikipedia-duck.html", "CC BY-SA 4.0", "https://en.wikipedia.org/wiki/Duck"),
        ("wikipedia-mozilla-older-markup.html", "CC BY-SA 3.0", "https://en.wikipedia.org/wiki/Mozilla"),
    ],
)
def test_wikipedia_keeps_its_notes_and_its_credit(tmp_path, shared, name, licence, source):
    page = (shared / "data/formats" / name).read_text()
    book, _ = read_file(tmp_path, name, page)
    assert sum(block.kind == "note" for block in book.blocks) == page.count('<li id="cite_note')
    assert len(notes_by_mark(book)) == page.count('href="#cite_note')
    assert (book.authors, book.licence, book.source_url) == ("Wikipedia's authors", licence, source)
