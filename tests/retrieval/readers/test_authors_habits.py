"""Manuscripts as people type them, and as their programs save them."""

import io
import json

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from enrich_site.errors import InputError
from retrieval.books.outline import cut, guess_levels
from retrieval.readers.formats import open_books
from retrieval.text.plain import one_line
from tests.factories.books import epub, read_file, zipped

A = '<p><img src="a.png"></p>'
B = '<p><img src="b.png"></p>'


def taught(book):
    return [(block.level, one_line(block.html)) for block in book.blocks if block.teaching and block.kind != "figure"]


@pytest.mark.parametrize(
    ("html", "captions"),
    [
        (f"<p>Figure 1. Ant</p>{A}<p>Figure 2. Bee</p>{B}", ["Ant", "Bee"]),
        (f"{A}<p>Figure 1. Ant</p>{B}<p><em>Figure </em>2: Bee</p>", ["Ant", "Bee"]),
        (f"<table><tr><td>{A}<td>{B}<tr><td>Fig. 1 Ant<td>Fig. 2 Bee</table>", ["Ant", "Bee"]),
        (f"{A}{B}<p>Figure 1. Both</p><p>Source: Ann</p>", ["Both", "Both Source: Ann"]),
        (f'{A}<p><em>Ant</em></p>{B}<p class="wp-caption-text">Bee</p>', ["Ant", "Bee"]),
        (f'<ol><li>{A}<p class="caption">Ant</p><li>{B}<p>Figure 2. Bee</p></ol>', ["Ant", "Bee"]),
        (f"{A}<p>图1 蚂蚁</p>{B}<p>Рис. 2. Пчела</p>", ["蚂蚁", "Пчела"]),
        ('<img src="a.png" alt="Figure 1: Ant">', ["Ant"]),
        ("<p>Figure 2. A chart that is no picture</p>", []),
    ],
)
def test_captions_go_to_their_pictures_and_never_into_the_text(tmp_path, html, captions):
    book, blocks = read_file(tmp_path, "a.html", f"<p>Before.</p>{html}<p>After.</p>")
    assert [text for kind, text in blocks if kind == "figure"] == captions
    assert taught(book) == [(0, "Before."), (0, "After.")]


@pytest.mark.parametrize(
    "text", ["Figure 1 (left) shows it.", "Figure 1(a) is big.", "Figure 1, like 2, is.", "图1显示它。"]
)
def test_a_sentence_about_a_figure_is_no_caption(tmp_path, text):
    assert taught(read_file(tmp_path, "a.html", f"{A}<p>{text}</p>")[0]) == [(0, text)]


def test_figure_numbers_may_start_again_in_each_chapter(tmp_path):
    chapter = "# {0}\n\nIt is (Map 1).\n\n![]({0}.png)\n\nMap 1. {0}\n\nMore.\n\n"
    book, _ = read_file(tmp_path, "a.md", chapter.format("Ants") + chapter.format("Bees"))
    for section in cut(book, guess_levels(book.blocks)):
        [part] = section.subsections
        assert (part.text, part.paragraphs[0].citations[0].figure) == ("It is.\nMore.", part.figures[0][1].key)


def test_word_headings_by_size_and_by_outline_level(tmp_path):
    document = docx.Document()
    for text, size in ("Earth", 26), ("Rocks", 18), ("Basalt", 14), ("It is a dark rock that forms from lava.", 11):
        document.add_paragraph().add_run(text).font.size = Pt(size)
    document.add_paragraph("Granite")._p.get_or_add_pPr().append(parse_xml(f'<w:outlineLvl {nsdecls("w")} w:val="2"/>'))
    document.add_paragraph("It is pale.")
    file = io.BytesIO()
    document.save(file)
    book, _ = read_file(tmp_path, "a.docx", file.getvalue())
    assert (book.title, book.authors, [block.level for block in book.blocks]) == ("Earth", "", [1, 2, 3, 0, 3, 0])


def test_word_numbers_on_after_a_remark_and_a_text_box_stands_at_its_anchor(tmp_path):
    document = docx.Document()
    for text in "One", "A remark.", "Two":
        paragraph = document.add_paragraph(text)
        if "remark" not in text:
            numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
            numbering.get_or_add_ilvl().val = 0
            numbering.get_or_add_numId().val = 5
    box = (
        "<v:shape><v:textbox><w:txbxContent><w:p><w:r><w:t>Box.</w:t></w:r></w:p></w:txbxContent></v:textbox></v:shape>"
    )
    run = document.add_paragraph().add_run("Anchor.")._r
    run.append(parse_xml(f'<w:pict {nsdecls("w")} xmlns:v="urn:schemas-microsoft-com:vml">{box}</w:pict>'))
    file = io.BytesIO()
    document.save(file)
    book, _ = read_file(tmp_path, "a.docx", file.getvalue())
    assert [(block.html, block.origin) for block in book.blocks[2:]] == [
        ('<ol start="2"><li>Two</li></ol>', "2"),
        ("<p>Anchor.</p>", "3"),
        ("<p>Box.</p>", "3"),
    ]


def test_an_epub_with_unclosed_line_breaks(tmp_path):
    assert read_file(tmp_path, "a.epub", epub("<p>a<br>b<br></br>c<br />d</p><hr>"))[1][1] == ("text", "a\nb\nc\nd")


def test_bold_lines_rank_by_their_numbers_and_a_subtitle_is_no_level(tmp_path):
    book, _ = read_file(tmp_path, "a.md", "**Chapter 1**\n\n**1.1 Rocks**\n\nHard.\n\n**Air**\n\nThin.")
    assert [block.level for block in book.blocks] == [2, 3, 0, 3, 0]
    book, _ = read_file(tmp_path, "b.md", "# Earth\n### A guide\n## Rocks\n#### Basalt\nDark.\n## Air\nThin.")
    assert guess_levels(book.blocks) == (0, 2, 4)


def test_an_epub_whose_looks_are_in_its_stylesheet(tmp_path):
    first = '<p class="a">Entry 1</p><p><span class="a">Basalt</span></p><p>It is <span class="a">la</span><b>va</b>.'
    first += '<a href="#fn1" class="footnote-ref">1</a></p><div class="footnotes"><p>Hot.</p></div>'
    data = epub(first, "<p>Thin.</p>", version="2.0", extra={"OPS/a.css": ".b{color:red} .a { font-weight: bold }"})
    book, _ = read_file(tmp_path, "a.epub", data)
    assert taught(book) == [(1, "Entry 1"), (2, "Basalt"), (0, "It is lava."), (1, "Entry 2"), (0, "Thin.")]
    assert "<strong>lava</strong>" in book.blocks[2].html


def test_a_saved_page_loses_the_site_around_it(tmp_path):
    page = """<title>Bees | Site</title><header><h1>Site</h1></header><div role="dialog">Cookies?</div><article>
    <h1>Bees</h1><p>They fly<span hidden>!</span> far.<sup><a href="#n">1</a></sup></p>
    <img src="data:image/gif;base64,AA" data-src="bee.jpg"><h2>Wax<a href="#wax">#</a></h2><p>It melts.</p>
    <h2>Bibliographie</h2><p>Frisch.</p></article><aside><h2>Recent</h2></aside><footer>© Site</footer>"""
    book, _ = read_file(tmp_path, "a.html", page)
    assert taught(book) == [(1, "Bees"), (0, "They fly far."), (2, "Wax"), (0, "It melts.")]
    assert (book.title, book.blocks[2].picture) == ("Bees", "bee.jpg")


def test_markdown_dialects(tmp_path):
    text = (
        '+++\ntitle = "Bees"\n+++\n## Wax {#wax}\n\n::: note\nIt is $a*b*c$, or $5 to $6.\n:::\n\n> [!TIP]\n> Melt it.'
    )
    book, _ = read_file(tmp_path, "a.qmd", text + "\n\n![a\\*](a.png){width=50%}\n\n![[b c.png|300]]\n")
    assert taught(book) == [(2, "Wax"), (0, "It is a∗b∗c, or $5 to $6."), (0, "Tip: Melt it.")]
    assert (book.title, [(b.picture, b.alt) for b in book.blocks[-2:]]) == ("Bees", [("a.png", "a*"), ("b c.png", "")])


def test_a_stray_formula_sign_swallows_no_heading(tmp_path):
    book, _ = read_file(tmp_path, "a.md", "$$ is cheap.\n\n## Wax\n\nIt costs $$")
    assert taught(book) == [(0, "$$ is cheap."), (2, "Wax"), (0, "It costs $$")]


def test_plain_text_in_chinese_and_lines_that_are_no_headings(tmp_path):
    book, _ = read_file(
        tmp_path, "a.txt", "养蜂\n\n第一章 蜂群\n\n第一节 蜂王\n\n它产卵。\n\n— Ann\n\n[A queen]\n\n第二章 蜜源\n"
    )
    assert [block.level for block in book.blocks] == [1, 2, 3, 0, 0, 0, 2]


def test_book_json_loses_nothing_in_silence(tmp_path):
    part = {"id": 2, "title": "U", "paragraphs": "One.\n\nTwo.", "concepts": "ant, bee", "image": "a.png"}
    data = {"title": "B", "sections": [{"id": 1, "title": "S", "paragraphs": ["Lead."], "subsections": [part]}]}
    book, _ = read_file(tmp_path, "a.json", json.dumps(data))
    assert taught(book) == [(2, "S"), (0, "Lead."), (3, "U"), (0, "One."), (0, "Two.")]
    assert book.blocks[2].concepts == ["ant", "bee"]
    assert book.notes == ['Not kept: 1 × the key "image" (a.json, section 1, subsection 1).']


@pytest.mark.parametrize(
    ("files", "titles"),
    [
        ({"ch10.md": "# J", "Ch2.md": "# B", "appendix.md": "# Z", "preface.md": "# A", "README.md": "# No"}, "ABJZ"),
        (
            {"top/1/README.md": "# A", "top/2/a.md": "---\ntitle: B\n---", "top/2/b/C.md": "", "top/README.md": ""},
            "ABC",
        ),
        ({"src/SUMMARY.md": "- [x](./z%201.md)\n  - [y](b/a.md)", "src/z 1.md": "# A", "src/b/a.md": "# B"}, "AB"),
        ({"_quarto.yml": "book:\n  chapters:\n    - z.qmd\n    - a.qmd", "z.qmd": "# A", "a.qmd": "# B"}, "AB"),
        ({"book.md": "# A", "notes/old.md": "# No"}, "A"),
        ({"1.txt": "A\n===", "2.txt": "B\n==="}, "AB"),
    ],
)
def test_chapter_files_make_one_book(tmp_path, files, titles):
    book, _ = read_file(tmp_path, "a.zip", zipped({name: f"{text}\n\nSome text." for name, text in files.items()}))
    assert taught(book) == [block for title in titles for block in ((1, title), (0, "Some text."))]


def test_two_drafts_are_not_two_chapters(tmp_path):
    for name in "v1.md", "v2.md":
        (tmp_path / name).write_text("".join(f"{letter * 120}\n\n" for letter in "abc") + name)
    with pytest.raises(InputError, match=r"several manuscripts \(v1.md, v2.md\)"), open_books(tmp_path):
        pass
