"""PDFs are read back with PDFium."""

import io
import random
import re

import docx
import pypdfium2 as pdfium
import pytest
from django.core.management import call_command
from django.urls import reverse
from PIL import Image as Pillow

from assignment.book_export.edition import Edition
from assignment.book_export.exporting import export_book
from assignment.book_export.formats import pdf_file
from assignment.book_export.jobs import export_job
from assignment.book_export.paper import usual_paper
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Cancelled, Progress
from retrieval.bank.store import NewPicture
from retrieval.books.importing import import_books
from retrieval.models.books import Book, Paragraph
from retrieval.readers.markup import parse_html, sanitised
from retrieval.readers.structure import Block
from tests.factories.bank import photo, store
from tests.factories.books import make_book
from tests.factories.curation import approve

CODE = '#read("secret.txt") "); #panic() \\" $x$ *b* @ref <label> // #import "@preview/a:1.0.0" \\u{41}'
CODE_AS_ENTITIES = "".join(f"&#{ord(character)};" for character in CODE)
LONG = " ".join(f"word{number}" for number in range(150))
BOOK = f"""# Earth

## Rocks

{LONG}

A [link](https://example.org/a) and a note.[^1] {CODE_AS_ENTITIES}

$$\\frac{{m}}{{V}} = \\sqrt{{7}}$$

3. third
4. fourth

| Name | Colour |
|---|---|
| basalt | black |

![grey stone](rock.jpg)

*Figure 1. Granite*

### Scripts

日本語 한국어 नमन ภาษา Ωμέγα ☐

[^1]: At the foot.
"""


def imported(tmp_path, text, name="earth.md"):
    (tmp_path / "rock.jpg").write_bytes(photo(3))
    (tmp_path / name).write_text(text)
    return import_books(tmp_path / name)[0].book


def text_of(path):
    pages = [page.get_textpage().get_text_bounded() for page in pdfium.PdfDocument(path)]
    return " ".join(" ".join(pages).split())


def box_of(page, words):
    """The left, bottom, right and top of the last character."""
    text = page.get_textpage()
    start, length = text.search(words).get_next()
    return text.get_charbox(start + length - 1)


def test_a_pdf_has_all_of_the_book(tmp_path, editor):
    book = imported(tmp_path, BOOK)
    [entry] = store(NewPicture("a.jpg", photo(1, (600, 450)), author="Ann #Lee", licence="CC BY 4.0"))
    approve(book, entry, Paragraph.objects.get(text=LONG).subsection, 1, editor, CODE, "Grey cliffs")
    path = tmp_path / "out/earth.pdf"

    notes = export_book(book, path)

    text = text_of(path)
    document = pdfium.PdfDocument(path)
    assert notes == ["Not kept: the original's styles, page layout and links within the book."]
    assert re.findall(r"word\d+", text) == LONG.split()
    assert text.replace(" ", "").count(CODE.replace(" ", "")) == 2
    for words in ("3. third 4. fourth", "basalt black", "Figure 1. Granite", "At the foot.", "Credit: Ann #Lee"):
        assert words in text
    for words in ("𝑚", "𝑉", "√", "日本語", "한국어", "नमन", "ภาษา", "Ωμέγα", "creativecommons.org/licenses/by/4.0"):
        assert words in text
    assert [mark.get_title() for mark in document.get_toc()] == ["Rocks", "Scripts", "Picture credits"]
    assert document.get_metadata_value("Title") == "Earth"
    assert document[0].get_size() == pytest.approx((595.3, 841.9), abs=0.1)
    for stored in (b"Grey cliffs", b"grey stone", b"https://example.org/a"):
        assert stored in uncompressed(document)

    page = document[0]
    picture = next(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    left, bottom, right, top = picture.get_bounds()
    words = [box_of(page, word) for word in LONG.split()]
    beside = [box for box in words if bottom < box[1] < top]
    assert (right - left) / 72 * 2.54 == pytest.approx(6.4, abs=0.05)
    assert len(beside) > 30
    assert max(box[2] for box in beside) < left < max(box[2] for box in words)
    assert box_of(page, "At the foot")[1] < 100


def uncompressed(document):
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def test_a_hebrew_book_runs_from_the_right(tmp_path, db):
    book = imported(tmp_path, '<html lang="he"><meta charset="utf-8"><h1>הרים</h1><p>7 ההר גבוה מאוד</p>', "a.html")

    call_command("export_book", book.slug, "--output", str(tmp_path / "a.pdf"), "--paper", "Letter")

    page = pdfium.PdfDocument(tmp_path / "a.pdf")[0]
    assert page.get_size() == (612, 792)
    assert box_of(page, "7")[0] > 520


def test_a_character_that_no_font_has_is_named(tmp_path, db):
    book = imported(tmp_path, "# Signs\n\nKnown: ☐ → 中 \u200d. Unknown: \U0010fffd.")

    notes = export_book(book, tmp_path / "a.pdf")

    assert "no font has them: \U0010fffd (U+10FFFD with no name). Install" in notes[0]


HTML_TAGS = [
    "p",
    "ul",
    "ol",
    "li",
    "dl",
    "dt",
    "dd",
    "blockquote",
    "pre",
    "code",
    "table",
    "caption",
    "thead",
    "tr",
    "td",
    "th",
    "strong",
    "sub",
    "sup",
    "a",
    "ruby",
    "rt",
    "br",
]
MATH_TAGS = [
    "mrow",
    "mi",
    "mo",
    "mn",
    "mtext",
    "mfrac",
    "msqrt",
    "mroot",
    "msub",
    "msubsup",
    "mover",
    "munder",
    "mtable",
    "mtr",
    "mtd",
    "menclose",
    "mspace",
]
MATH_TAGS += ["mmultiscripts", "mprescripts", "mphantom", "munderover", "mstyle"]
ATTRIBUTES = ["", "", 'colspan="3"', 'rowspan="9"', 'start="-2"', 'value="0"', 'type="i"', 'dir="rtl"', 'width="-1em"']
ATTRIBUTES += ['href="https://example.org/&quot;#x"', 'notation="box"', 'linethickness="0"', 'columnalign="left"']
SIGNS = ["", "(", ")", "{", "|", "∑", "^", "→", "⏞", '"', "\\", "#", "&amp;", "\u0301", "\u2061", "sin", " ", "12"]


def random_markup(chance, tags, depth, words):
    tag = chance.choice(tags)
    if tags is HTML_TAGS and chance.random() < 0.2:
        display = chance.choice(["block", "inline"])
        return f'<math display="{display}">{random_markup(chance, MATH_TAGS, 4, words)}</math>'
    if tag in ("mi", "mo", "mn", "mtext"):
        return f"<{tag}>{chance.choice(SIGNS)}</{tag}>"
    inside = ""
    for _ in range(chance.randint(0, 3) if depth else 0):
        inside += random_markup(chance, tags, depth - 1, words)
        if tags is HTML_TAGS and chance.random() < 0.5:
            words.append(f"w{len(words)}x")
            inside += f" {words[-1]} "
    return f"<{tag} {chance.choice(ATTRIBUTES)}>{inside}</{tag}>"


def random_table(chance):
    rows = ""
    for _ in range(4):
        spans = [
            f'colspan="{chance.randint(1, 3)}" rowspan="{chance.randint(0, 3)}"' for _ in range(chance.randint(0, 3))
        ]
        rows += chance.choice(["", "<thead>", "<tbody>"]) + "<tr>" + "".join(f"<td {span}> w0x </td>" for span in spans)
    return f"<table>{rows}</table>"


def random_blocks(seed, count):
    chance = random.Random(seed)
    markups = [random_markup(chance, HTML_TAGS, 4, []) for _ in range(count)]
    markups += [random_table(chance) for _ in range(10)]
    markups.append("<ul><li>" * 40 + "w0deepx")
    markups.append("<math>" + "<msqrt>" * 35 + "<mi>x</mi>")
    markups.append("<math>" + "<mtable><mtr><mtd>" * 30 + "<mi>x</mi>")
    bodies = [next(parse_html(f"<body>{markup}</body>", "A book").iter("body")) for markup in markups]
    return [Block("text", sanitised(body)) for body in bodies]


def test_any_stored_markup_is_set_and_keeps_its_words(tmp_path, db):
    edition = Edition(make_book(figures=0))
    edition.blocks = random_blocks(seed=0, count=150)

    pdf_file.write_pdf(edition, tmp_path / "a.pdf", SILENT)

    stored = re.findall(r"w\d+\w*x", " ".join(block.html for block in edition.blocks))
    assert len(stored) > 300
    assert sorted(re.findall(r"w\d+(?:deep)?x", text_of(tmp_path / "a.pdf"))) == sorted(stored)


def test_a_book_past_the_limit_is_refused(tmp_path, db, monkeypatch):
    monkeypatch.setattr(pdf_file, "LONGEST_CHARACTERS", 100)
    with pytest.raises(InputError, match="too long for one PDF"):
        export_book(make_book(figures=0), tmp_path / "a.pdf")
    assert not (tmp_path / "a.pdf").exists()


def test_typesetting_can_be_cancelled(db):
    class CancelsTypesetting(Progress):
        asked = 0

        def changed(self):
            self.asked += self.label == "Setting the pages"
            if self.asked == 2:
                raise Cancelled

    with pytest.raises(Cancelled):
        export_job(CancelsTypesetting(), slug=make_book(figures=0).slug, kind="pdf")


def test_the_usual_paper_is_the_authors(tmp_path, db):
    document = docx.Document()
    document.add_paragraph("Rocks are hard.")
    document.save(tmp_path / "letter.docx")
    document.sections[0].page_width = docx.shared.Mm(210)
    document.sections[0].page_height = docx.shared.Mm(297)
    document.core_properties.language = "en-US"
    document.save(tmp_path / "a4.docx")

    for paper in ("letter", "a4"):
        assert usual_paper(import_books(tmp_path / f"{paper}.docx", paper)[0].book) == paper
    papers = [usual_paper(Book(language=language)) for language in ("en-US", "es-MX", "en", "en-GB", "de")]
    assert papers == ["letter", "letter", "a4", "a4", "a4"]


def test_the_api_gives_a_pdf_and_pictures_of_its_pages(editor_client, run_jobs):
    address = reverse("export:api", args=[make_book(figures=0).slug])
    assert editor_client.post(address, {"format": "pdf", "paper": "a5"}).status_code == 400
    editor_client.post(address, {"format": "pdf", "paper": "letter"})
    [job] = run_jobs()

    document = pdfium.PdfDocument(b"".join(editor_client.get(job.result["download"]).streaming_content))
    [page] = job.result["pages"]
    preview = Pillow.open(io.BytesIO(b"".join(editor_client.get(page).streaming_content)))

    assert job.result["page_count"] == len(document) == 1
    assert preview.height / preview.width == pytest.approx(11 / 8.5, abs=0.01)
    assert editor_client.get(page.replace("/1.webp", "/2.webp")).status_code == 404
