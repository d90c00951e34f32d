"""Whatever a source shows is stored or named in the report, also where a reader drops it without a word."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from enrich_site.errors import InputError
from retrieval.books.importing import import_books
from retrieval.readers import registry
from retrieval.readers.audit.compare import missing
from retrieval.readers.audit.contents import Contents, Shown
from retrieval.readers.audit.markdown import count_markdown
from retrieval.readers.audit.word import count_word
from retrieval.readers.formats import open_books
from retrieval.readers.omissions import UNREAD, Omissions
from retrieval.readers.structure import BookFile
from tests.factories.bank import photo
from tests.factories.books import any_picture, epub, read_file, zipped

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
M = "http://schemas.openxmlformats.org/officeDocument/2006/math"
MATHML = "http://www.w3.org/1998/Math/MathML"


def word_file(body):
    return zipped(
        {
            "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
            "_rels/.rels": '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            '<Relationship Id="r" Target="word/document.xml" '
            'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>'
            "</Relationships>",
            "word/document.xml": f'<w:document xmlns:w="{W}" xmlns:m="{M}"><w:body>{body}</w:body></w:document>',
        }
    )


def word_paragraph(text):
    return f'<w:p><w:r><w:t xml:space="preserve">{text}</w:t></w:r></w:p>'


def openstax(content):
    return zipped(
        {
            "collections/a.collection.xml": "<collection><metadata><title>Earth</title></metadata>"
            '<content><module document="m1"/></content></collection>',
            "modules/m1/index.cnxml": f"<document><title>Rocks</title>\n<content>{content}</content></document>",
        }
    )


def unread(book):
    return [(entry.what.split()[0], entry.place) for entry in book.lost.entries if entry.what in UNREAD]


def runs(*texts):
    return Contents(runs=[Shown(text, f"run {number}") for number, text in enumerate(texts, 1)])


@pytest.fixture
def careless_readers(monkeypatch):
    """Every reader drops, in silence, its pictures and each block that has a formula or the word "basalt"."""
    read = registry.InputFormat.read

    def read_carelessly(input_format, file):
        book = read(input_format, file)
        kept = [block for block in book.blocks if "basalt" not in block.html and "<math" not in block.html]
        book.blocks = [block for block in kept if block.kind != "figure"]
        return book

    monkeypatch.setattr(registry.InputFormat, "read", read_carelessly)


PAGE = (
    f'<p>Rocks are hard.</p>\n<p>So is basalt.</p>\n<p><math xmlns="{MATHML}"><mi>x</mi></math></p>\n<img src="a.png"/>'
)
WORD_FORMULA = "<w:p><m:oMath><m:r><m:t>x</m:t></m:r></m:oMath></w:p>"
SUBSECTION = {"id": "2", "paragraphs": ["Rocks are hard.", "So is basalt."], "images": ["a.png"]}
LOSSES = {
    "a.html": (PAGE, ["line 2: “So is basalt.”", "line 3: “x”", "line 4: “a.png”"]),
    "a.epub": (
        epub(PAGE),
        [f"OPS/text/c1.xhtml, line {place}" for place in ["5: “So is basalt.”", "6: “x”", "7: “a.png”"]],
    ),
    "a.md": ("Rocks are hard.\n\nSo is basalt.\n\n![A\nrock](a.png)", ["line 3: “So is basalt.”", "line 5: “a.png”"]),
    "a.txt": ("Rocks are hard.\n\nSo is basalt.", ["line 3: “So is basalt.”"]),
    "a.docx": (
        word_file(word_paragraph("Rocks are hard.") + word_paragraph("So is basalt.") + WORD_FORMULA),
        ["paragraph 2: “So is basalt.”", "paragraph 3: “x”"],
    ),
    "a.json": (
        json.dumps({"title": "Earth", "sections": [{"id": "1", "subsections": [SUBSECTION]}]}),
        ["sections 1 subsections 1 paragraphs 2: “So is basalt.”", "sections 1 subsections 1 images 1: “a.png”"],
    ),
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_whole_import_reports_nothing(tmp_path, name):
    book, _ = read_file(tmp_path, name, LOSSES[name][0])
    assert book.notes == []


@pytest.mark.parametrize("name", LOSSES)
def test_what_a_reader_drops_is_named_with_its_place(tmp_path, careless_readers, name):
    data, places = LOSSES[name]
    book, _ = read_file(tmp_path, name, data)
    assert [place for _, place in unread(book)] == places
    assert all(place in " ".join(book.notes) for place in places)


def test_a_line_that_is_dropped_from_a_pdf_is_named(shared, monkeypatch):
    read = registry.InputFormat.read

    def read_no_text(input_format, file):
        book = read(input_format, file)
        book.blocks = [block for block in book.blocks if block.kind == "figure"]
        return book

    monkeypatch.setattr(registry.InputFormat, "read", read_no_text)
    with open_books(shared / "cases/pdf-arabic-reversed/book.pdf") as [book]:
        assert [(kind, place[:7]) for kind, place in unread(book)] == [("text", "page 1:")]


DIALECTS = r"""\newcommand{\R}{\mathbb{R}}

# One {#sec-one}

Take $x\in\R^n$ and [a link
that is wrapped](https://example.org/page "Its title").[^first]

```{figure} a.png
---
name: leaf
---
The caption.
```

```{code-block} python
:linenos:
print(1)
```

```
![shown as code](b.png)
```

    ![also code](c.png)

7. Seventh

[^first]: The note.
"""


def test_markdowns_syntax_raises_no_alarm(tmp_path):
    book, _ = read_file(tmp_path, "a.md", DIALECTS)
    pictures = count_markdown(BookFile(DIALECTS.encode(), "a.md", any_picture)).pictures
    assert unread(book) == []
    assert pictures == [Shown("a.png", "line 8")]


def test_a_chapters_loss_is_named_with_its_file(tmp_path, careless_readers):
    files = {"1.md": "# Air\n\nAir is thin.", "2.md": "# Rocks\n\nRocks are hard.\n\nSo is basalt."}
    book, _ = read_file(tmp_path, "a.zip", zipped(files))
    assert book.notes[0] == "Not kept: 1 × text that Enrich could not read (2.md, line 5: “So is basalt.”)."


@pytest.mark.parametrize(
    ("source", "kept", "places"),
    [
        (["Water is H", "2", "O here."], ["Water is H2O here."], []),
        (["Photo\xadsynthesis ﬁxes it"], ["PHOTOSYNTHESIS", "fixes it."], []),
        (["First this.", "Then that."], ["Then that.", "First this."], []),
        (["富士山", "は", "火山", "です。"], ["富士山は火山です。"], []),
        (["富士山", "は", "火山", "です。"], ["はです。"], ["run 1", "run 3"]),
        (["Is it hot?", "Yes", "Is it dry?", "Yes", "Why?"], ["Is it hot? Yes Is it dry? Why?"], ["run 4"]),
        (["Water does not burn."], ["Water does burn."], ["run 1"]),
        (["Learning", "How we learn.", "Link to Learning"], ["Learning", "How we learn."], ["run 3"]),
        (["a", "≤", "b"], ["a b"], ["run 2"]),
    ],
)
def test_runs_are_compared_by_their_words(source, kept, places):
    assert [run.place for run in missing(runs(*source), runs(*kept)).runs] == places


def test_the_halves_of_a_word_are_one_run():
    halves = "<w:r><w:t>2</w:t></w:r><w:proofErr/><w:r><w:t>00</w:t></w:r>"
    hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>key</w:t></w:r>"
    data = word_file(f"<w:p>{halves}{hidden}</w:p>{word_paragraph('m')}")
    contents = count_word(BookFile(data, "a.docx", any_picture))
    assert [run.text for run in contents.runs] == ["200", "key", "m"]


def test_one_of_two_equal_paragraphs_is_missed():
    paragraph = "Wash your hands before you touch the slides in the tray."
    assert len(missing(runs(paragraph, "Then look.", paragraph), runs(paragraph, "Then look.")).runs) == 1


def test_a_formula_that_lost_a_part_is_missed():
    source = Contents(formulas=[Shown("a+b", "line 1"), Shown("14 6 C", "line 2"), Shown("x−1", "line 3")])
    kept = Contents(formulas=[Shown("a + b"), Shown("C"), Shown("x-1")])
    assert missing(source, kept).formulas == [Shown("14 6 C", "line 2")]


def test_the_report_has_one_short_line_for_a_kind():
    lost = Omissions()
    for number in range(1, 1201):
        lost.add("icon", f"line {number}")
    assert lost.describe() == ["Not kept: 1,200 × icon (line 1; line 2; line 3; line 4; line 5; and 1,195 more)."]


def test_each_file_of_a_folder_is_used_or_named(tmp_path):
    files = {"book/earth.md": "Rocks.\n\n![](img/a.png)", "book/img/a.png": photo(1), "book/img/b.png": photo(2)}
    files["book/costs.csv"] = "a,b"
    book, _ = read_file(tmp_path, "a.zip", zipped(files))
    assert book.notes == [
        "Files that were not used: 1 (book/costs.csv).",
        "Picture files that no figure shows: 1 (book/img/b.png).",
    ]


@pytest.mark.parametrize(
    ("opener", "chapters", "format_name"),
    [
        ("README.md", ["text/book.typ"], "Typst"),
        ("notes.md", ["text/1.org", "text/2.org"], "Org"),
        ("preface.html", ["one/1.html", "two/2.html"], "HTML"),
    ],
)
def test_a_folder_that_is_mostly_passed_over_is_refused(tmp_path, opener, chapters, format_name):
    files = dict.fromkeys(chapters, "Rocks are hard. " * 50)
    files[opener] = "How to build the book."
    with pytest.raises(InputError, match=format_name):
        read_file(tmp_path, "a.zip", zipped(files))


def test_what_is_built_from_a_book_does_not_outweigh_it(tmp_path):
    files = dict.fromkeys(["earth.tex", "_book/1.tex", "_book/2.tex", "web/1.html", "web/2.html"], "Rocks. " * 50)
    files["earth.md"] = "Rocks are hard."
    _, blocks = read_file(tmp_path, "a.zip", zipped(files))
    assert blocks == [("text", "Rocks are hard.")]


def test_a_file_with_new_looks_is_a_new_revision(db, tmp_path):
    path = tmp_path / "earth.docx"
    path.write_bytes(word_file(word_paragraph("Rocks are hard.")))
    [first] = import_books(path)
    [again] = import_books(path)
    centred = word_paragraph("Rocks are hard.").replace("<w:p>", '<w:p><w:pPr><w:jc w:val="center"/></w:pPr>')
    path.write_bytes(word_file(centred))
    [second] = import_books(path)
    assert (again.changed, second.changed, second.book.revision) == (False, True, 2)
    assert second.book.original != first.book.original


# Generated documents: a tree of elements, known and made up, in which every run of text is a word of its own.

HTML_TAGS = "p div span em table td li ul figure figcaption h2 button textarea object details aside nav x-box glyph"
CNXML_TAGS = "para note section title list item label figure caption table entry footnote param x-box glyph"
WORD_TAGS = "ins hyperlink smartTag sdt sdtContent fldSimple customXml ruby xBox glyph"


def trees(tags):
    """None stands for a run of text."""
    branches = st.recursive(
        st.none(),
        lambda children: st.tuples(st.sampled_from(tags.split()), st.lists(children, min_size=1, max_size=3)),
        max_leaves=6,
    )
    return st.lists(branches, min_size=1, max_size=3)


def written(tree, words, run="{} ", prefix=""):
    """The tree as markup. Its words are added to `words`."""
    markup = ""
    for branch in tree:
        if branch is None:
            words.append(f"word{len(words)}z")
            markup += run.format(words[-1])
        else:
            tag, children = branch
            markup += f"\n<{prefix}{tag}>{written(children, words, run, prefix)}</{prefix}{tag}>"
    return markup


def assert_stored_or_reported(folder, name, data, words):
    book, _ = read_file(folder, name, data)
    stored = " ".join(block.html for block in book.blocks)
    found_by_the_check = " ".join(place for _, place in unread(book))
    left_out = ""
    for entry in book.lost.entries:
        left_out += entry.content if isinstance(entry.content, str) else "".join(entry.content.itertext())
    for word in words:
        if word in stored or word in left_out:
            assert word not in found_by_the_check
        else:
            assert word in found_by_the_check or "…" in found_by_the_check


@settings(max_examples=40)
@given(trees(HTML_TAGS), st.sampled_from(["a.html", "a.epub", "a.md"]))
def test_generated_pages_lose_nothing_in_silence(tmp_path_factory, tree, name):
    words = []
    body = "<p>Rocks are hard.</p>" + written(tree, words)
    data = epub(body) if name == "a.epub" else body
    assert_stored_or_reported(tmp_path_factory.mktemp("book"), name, data, words)


@settings(max_examples=40)
@given(trees(CNXML_TAGS))
def test_generated_modules_lose_nothing_in_silence(tmp_path_factory, tree):
    words = []
    data = openstax(written(tree, words))
    assert_stored_or_reported(tmp_path_factory.mktemp("book"), "a.zip", data, words)


@settings(max_examples=40)
@given(trees(WORD_TAGS))
def test_generated_word_files_lose_nothing_in_silence(tmp_path_factory, tree):
    words = []
    content = written(tree, words, run='<w:r><w:t xml:space="preserve">{} </w:t></w:r>', prefix="w:")
    assert_stored_or_reported(tmp_path_factory.mktemp("book"), "a.docx", word_file(f"<w:p>{content}</w:p>"), words)


@given(st.lists(st.tuples(st.text("abc", min_size=1, max_size=4), st.booleans()), max_size=30))
def test_cutting_words_elsewhere_raises_no_alarm(pieces):
    source = runs(*[letters + " " * ends_word for letters, ends_word in pieces])
    kept = runs("".join(run.text for run in source.runs))
    assert missing(source, kept).runs == []
