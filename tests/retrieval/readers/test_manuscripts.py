import ctypes
import io

import docx
import pypdfium2 as pdfium
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from enrich_site.errors import InputError
from retrieval.books.importing import import_books
from retrieval.books.outline import guess_levels
from retrieval.models.books import Figure, Paragraph
from retrieval.readers.formats import open_books
from tests.factories.bank import photo
from tests.factories.books import epub, read_file

PROSE = "The café’s “crème brûlée” costs €5 – a naïve price, señor, for über-rich guests."
SAME_BOOK = {
    "book.md": f"# Food\n\n## Sweets\n\n{PROSE}\n\n- one\n- two\n\n## Salt\n\nIt is\nwhite.\n",
    "book.html": f"<h1>Food</h1>\n<h2>Sweets</h2>\n<p>{PROSE}\n<ul><li>one<li>two</ul><H2>Salt</H2>It is\nwhite.",
    "book.txt": f"Food\n====\n\nSweets\n\n{PROSE}\n\n- one\n- two\n\nSalt\n\nIt is\nwhite.\n",
}


@pytest.mark.parametrize("name", SAME_BOOK)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r\n"), ("utf-16", "\r")]
)
def test_formats_encodings_and_line_ends_give_the_same_book(tmp_path, name, encoding, newline):
    book, blocks = read_file(tmp_path, name.upper(), SAME_BOOK[name].replace("\n", newline).encode(encoding), "cp1252")
    assert blocks == [
        ("heading", "Food"),
        ("heading", "Sweets"),
        ("text", PROSE),
        ("list", "one\ntwo"),
        ("heading", "Salt"),
        ("text", "It is white."),
    ]
    assert (book.title, guess_levels(book.blocks)) == ("Food", (0, 2, 0))


def test_plain_text_without_blank_lines(tmp_path):
    text = (
        "Chapter 1: Rocks\n1.1 Basalt\nIt is dark.\nIt cracks.\n1.2 Granite\nIt is pale.\nChapter 2: Air\nIt is thin."
    )
    book, _ = read_file(tmp_path, "earth.txt", text)
    assert [block.level for block in book.blocks] == [1, 2, 0, 0, 2, 0, 1, 0]


def test_markdown_front_matter_footnotes_and_titled_pictures(tmp_path):
    text = '---\ntitle: "Earth: a guide"\nauthor: [Ann, Bo]\n---\n'
    text += 'Rocks.[^a]\n\n[^a]: Hard.\n\n![alt](a%20b.png "Granite")\n'
    book, blocks = read_file(tmp_path, "a.md", text)
    assert (book.title, book.authors) == ("Earth: a guide", "Ann, Bo")
    assert blocks == [("text", "Rocks."), ("figure", "Granite"), ("note", "Hard.")]
    assert [(block.teaching, block.picture) for block in book.blocks] == [(True, ""), (True, "a b.png"), (False, "")]


def test_word_styles_fields_formulas_and_hidden_text(tmp_path):
    document = docx.Document()
    document.styles.add_style("My Chapter", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Heading 1"]
    document.add_paragraph("Earth", "Title")
    document.add_paragraph("Rocks", "My Chapter")
    paragraph = document.add_paragraph("See page ")
    paragraph._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>7:</w:t></w:r></w:fldSimple>'))
    paragraph.add_run("secret").font.hidden = True
    fraction = "<m:f><m:num><m:r><m:t>m</m:t></m:r></m:num><m:den><m:r><m:t>V</m:t></m:r></m:den></m:f>"
    paragraph._p.append(parse_xml(f"<m:oMath {nsdecls('m')}>{fraction}</m:oMath>"))
    document.add_paragraph("one", "List Bullet")
    document.add_picture(io.BytesIO(photo()))
    document.add_paragraph("A rock", "Caption")
    file = io.BytesIO()
    document.save(file)
    book, blocks = read_file(tmp_path, "a.docx", file.getvalue())
    assert blocks[1:] == [("heading", "Rocks"), ("text", "See page 7:m/V"), ("list", "one"), ("figure", "A rock")]
    assert (book.title, book.read_picture(book.blocks[-1].picture)) == ("Earth", photo())


def test_bold_lines_are_headings_where_there_are_no_others(tmp_path):
    _, blocks = read_file(tmp_path, "a.md", "**Rocks**\n\nHard.\n\n**Mind the edge!**\n\n**Air**\n\nThin.")
    assert [kind for kind, _ in blocks] == ["heading", "text", "text", "heading", "text"]


def test_epub_chapters_without_headings_take_theirs_from_the_contents(tmp_path):
    first = '<p>Entry 1</p><p>A&nbsp;rock<a epub:type="noteref">1</a>.</p><aside epub:type="footnote">Hard.</aside>'
    book, blocks = read_file(tmp_path, "a.epub", epub(first, "<div>Air.</div>"))
    assert [text for _, text in blocks] == ["Entry 1", "A rock.", "Hard.", "Entry 2", "Air."]
    assert [(block.level, block.teaching) for block in book.blocks] == [(1, 1), (0, 1), (0, 0), (1, 1), (0, 1)]


def test_an_epub_with_drm_says_so(tmp_path):
    locked = {"META-INF/encryption.xml": '<encryption><CipherReference URI="OPS/text/c1.xhtml"/></encryption>'}
    with pytest.raises(InputError, match="DRM"):
        read_file(tmp_path, "a.epub", epub("<p>x</p>", extra=locked))


def pdf(*pages):
    """Each page lists (height, size, text), or (height, None, JPEG bytes)."""
    document = pdfium.PdfDocument.new()
    for lines in pages:
        page = document.new_page(600, 800)
        for height, size, content in lines:
            if size:
                item = pdfium.raw.FPDFPageObj_NewTextObj(document, b"Helvetica", size)
                wide = ctypes.create_string_buffer((content + "\0").encode("utf-16-le"))
                pdfium.raw.FPDFText_SetText(item, ctypes.cast(wide, pdfium.raw.FPDF_WIDESTRING))
                pdfium.raw.FPDFPageObj_Transform(item, 1, 0, 0, 1, 60, height)
                pdfium.raw.FPDFPage_InsertObject(page, item)
            else:
                image = pdfium.PdfImage.new(document)
                image.load_jpeg(io.BytesIO(content))
                image.set_matrix(pdfium.PdfMatrix().scale(120, 90).translate(60, height))
                page.insert_obj(image)
        page.gen_content()
    file = io.BytesIO()
    document.save(file)
    document.close()
    return file.getvalue()


def test_pdf_headings_paragraphs_running_heads_and_pictures(tmp_path):
    first = [(770, 9, "Earth guide"), (700, 18, "Rocks"), (670, 11, "Rocks are made of many miner-")]
    first += [(656, 11, "als that grew together slowly."), (630, 11, "Basalt forms when lava cools"), (30, 9, "1")]
    second = [(770, 9, "Earth guide"), (700, 11, "at the surface."), (580, None, photo()), (560, 9, "Figure 1. Basalt")]
    second += [(520, 18, "Air"), (490, 11, "It is thin."), (30, 9, "2")]
    _, blocks = read_file(tmp_path, "a.pdf", pdf(first, second))
    assert blocks == [
        ("heading", "Rocks"),
        ("text", "Rocks are made of many minerals that grew together slowly."),
        ("text", "Basalt forms when lava cools at the surface."),
        ("figure", "Basalt"),
        ("heading", "Air"),
        ("text", "It is thin."),
    ]
    with open_books(tmp_path / "a.pdf") as [book]:
        assert book.read_picture(book.blocks[3].picture) == photo()
    with pytest.raises(InputError, match="no text layer"):
        read_file(tmp_path, "scan.pdf", pdf([(500, None, photo())]))


def test_pdf_headings_numbered_alike_rank_alike(tmp_path):
    lines = [
        (700, 14, "1.1 Rocks"),
        (670, 11, "They are hard and heavy."),
        (640, 15, "1.2 Air"),
        (610, 11, "It is thin."),
    ]
    assert [block.level for block in read_file(tmp_path, "a.pdf", pdf(lines))[0].blocks] == [1, 0, 1, 0]


def test_pdf_running_heads_of_two_lines_footnotes_and_a_picture_within_a_sentence(tmp_path):
    def page(number, section, *lines):
        return [(770, 11, section), *lines, (44, 11, "Draft"), (30, 11, f"Page {number} of 3")]

    first = [(700, 18, "Rocks"), (670, 11, "Rocks are hard.1 They are made of"), (560, None, photo())]
    first += [(545, 9, "Granite, polished."), (90, 8, "1 Most of them.")]
    second = [(700, 11, "minerals that grew together slowly.")]
    third = [(700, 18, "Air"), (670, 11, "Air is thin, and it is always moving.")]
    data = pdf(page(1, "Rocks", *first), page(2, "Rocks", *second), page(3, "Air", *third))
    book, blocks = read_file(tmp_path, "a.pdf", data)
    assert blocks == [
        ("heading", "Rocks"),
        ("text", "Rocks are hard. They are made of minerals that grew together slowly."),
        ("figure", "Granite, polished."),
        ("heading", "Air"),
        ("text", "Air is thin, and it is always moving."),
        ("note", "Most of them."),
    ]
    assert f'href="#{book.blocks[-1].key}">1</a>' in book.blocks[1].html
    assert not book.blocks[-1].teaching


@pytest.mark.parametrize(
    ("name", "title", "section", "figures"),
    [
        ("wikipedia-duck.html", "Duck", "Etymology", 0),
        ("wikipedia-mozilla-older-markup.html", "Mozilla", "History", 0),
        ("voyage-of-life.epub", "Thomas Cole - The Voyage of Life", "Background", 9),
        ("word-sample.docx", "Swimming in the lake", "Let’s swim!", 1),
    ],
)
def test_real_files(db, shared, name, title, section, figures):
    [stored] = import_books(shared / "data/formats" / name)
    titles = list(stored.book.sections.values_list("title", flat=True))
    assert (stored.book.title, Figure.objects.count()) == (title, figures) and section in titles[:2]
    assert not {"References", "See also", "External links", "Notes", "Contents"} & set(titles)
    text = " ".join(Paragraph.objects.values_list("text", flat=True))
    assert not [trace for trace in ("[edit]", "[1]", "Main article", "Jump to") if trace in text]
