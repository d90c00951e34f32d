"""Sizes and crops in every format, and back again."""

import io
import re

import docx
import pytest
from lxml import etree
from PIL import Image as Pillow

from assignment.book_export.edition import Edition
from assignment.book_export.exporting import export_book
from assignment.curation.approved import approved_pictures
from assignment.models.curation import Curation
from retrieval.bank.store import NewPicture
from retrieval.books.importing import import_books
from retrieval.models.books import Paragraph
from retrieval.models.images import Entry
from retrieval.pixels.files import read_file
from retrieval.readers.formats import open_books
from tests.factories.bank import photo, store
from tests.factories.books import unzipped
from tests.factories.curation import act
from tests.factories.epubcheck import epubcheck

FILLER = "It formed long ago, deep under the ground, and it took a very long time to reach the surface of the land."
EARTH = f"""# Earth

## Rocks

Granite is hard. {FILLER}

Basalt is dark. {FILLER}

## Ice

Glaciers grind. {FILLER}

Icebergs drift. {FILLER}
"""
SOURCE = "https://commons.wikimedia.org/wiki/File:Dark_rock.jpg"
LEFT_HALF = [0.0, 0.0, 0.5, 1.0]
AS_CHOSEN = [("a.jpg", 1, "small", LEFT_HALF), ("b.jpg", 2, "full", []), ("c.jpg", 0, "small", [])]


@pytest.fixture
def photos(db):
    credit = {"author": "Ann Lee", "licence": "CC BY 4.0", "source": SOURCE}
    return store(*(NewPicture(f"{name}.jpg", photo(seed, (400, 200)), **credit) for seed, name in enumerate("abc")))


def illustrate(book, photos, editor):
    """A small cropped picture after a paragraph, a large one, and a small one that opens a subsection."""
    paragraphs = Paragraph.objects.filter(subsection__section__book=book)
    sections = list(book.sections.all())
    for entry, opening, (_, place, size, crop) in zip(photos, ["Gran", "Gran", "Glac"], AS_CHOSEN, strict=True):
        subsection = paragraphs.get(text__startswith=opening).subsection
        details = {"subsection": subsection.key, "place": place, "size": size, "crop": crop}
        act(book, editor, "accept", entry, sections.index(subsection.section), caption=f"On {entry.name}", **details)


@pytest.fixture
def manuscript(tmp_path, db):
    """Imports the book from a file in the format of a suffix."""

    def manuscript(suffix):
        (tmp_path / "earth.md").write_text(EARTH)
        path = tmp_path / f"plain/earth{suffix}"
        export_book(import_books(tmp_path / "earth.md", "plain")[0].book, path)
        return import_books(path, "earth")[0].book

    return manuscript


def chosen(book):
    return [(one.entry.name, one.place, one.size, one.crop) for one in approved_pictures(book)]


def openings(path):
    with open_books(path) as [book]:
        return [re.sub("<.*?>", "", block.html)[:4] for block in book.blocks if block.kind in ("text", "figure")][:7]


@pytest.mark.parametrize(
    ("own", "suffix"),
    [(".md", ".docx"), (".docx", ".docx"), (".md", ".epub"), (".epub", ".epub"), (".md", ".html"), (".md", ".md")],
)
def test_a_returned_export_changes_no_place_size_or_crop(manuscript, photos, editor, tmp_path, own, suffix):
    book = manuscript(own)
    illustrate(book, photos, editor)
    first = tmp_path / f"first/earth{suffix}"
    notes = export_book(book, first)
    assert not [note for note in notes if "Did not arrive" in note]
    wrapped = ["On a", "Gran", "Basa", "On b", "On c", "Glac", "Iceb"]
    assert openings(first) == (["Gran", "On a", *wrapped[2:]] if suffix == ".md" else wrapped)

    book = import_books(first, "earth")[0].book

    assert chosen(book) == AS_CHOSEN
    assert not book.revision_notes.exists()
    assert Entry.objects.count() == 3
    second = tmp_path / f"second/earth{suffix}"
    export_book(book, second)
    assert openings(second) == openings(first)
    if own == suffix == ".epub":
        epubcheck(second)
        assert b"clear: both" not in b"".join(unzipped(read_file(book.original)).values())


def test_taking_back_leaves_the_authors_word_file_as_it_was(manuscript, photos, editor, tmp_path):
    def body(book):
        document = docx.Document(io.BytesIO(read_file(book.original)))
        return re.sub(rb"<w:pPr/>|\s", b"", etree.tostring(document.element.body))

    book = manuscript(".docx")
    illustrate(book, photos, editor)
    export_book(book, tmp_path / "sent.docx")

    assert body(import_books(tmp_path / "sent.docx", "earth")[0].book) == body(book)


def test_word_has_the_sizes_and_only_the_kept_pixels(manuscript, photos, editor, tmp_path):
    book = manuscript(".md")
    illustrate(book, photos, editor)
    export_book(book, tmp_path / "out.docx", paper="letter")

    document = docx.Document(tmp_path / "out.docx")
    [page] = document.sections
    column = page.page_width - page.left_margin - page.right_margin
    shapes = list(document.inline_shapes)
    framed = [paragraph.text for paragraph in document.paragraphs if paragraph._p.xpath("w:pPr/w:framePr")]
    [cropped] = [data for name, data in unzipped((tmp_path / "out.docx").read_bytes()).items() if "-crop-" in name]

    assert page.page_width.inches == pytest.approx(8.5)
    assert [shape.width / column for shape in shapes] == pytest.approx([5.5 / 15, 1, 0.4], abs=0.015)
    assert [shape.width / shape.height for shape in shapes] == pytest.approx([1, 2, 2])
    assert framed[1] == "Figure 1. On a.jpg\nCredit: Ann Lee, CC BY 4.0, cropped"
    assert len(framed) == 4
    assert f"Figure 1. “Dark rock”, Ann Lee, CC BY 4.0, {SOURCE}, cropped" in document.paragraphs[-3].text
    whole = Pillow.open(io.BytesIO(photo(0, (400, 200))))
    kept = Pillow.open(io.BytesIO(cropped))
    assert kept.size == (200, 200)
    assert kept.getpixel((50, 50)) == pytest.approx(whole.getpixel((50, 50)), abs=8)


@pytest.mark.parametrize(
    ("suffix", "expected"),
    [(".html", r'float: right.*?width: 37%.*?style="width: 100%"'), (".md", 'width="37%"'), (".qmd", r"\{width=37%\}")],
)
def test_text_formats_state_the_width(manuscript, photos, editor, tmp_path, suffix, expected):
    book = manuscript(".md")
    illustrate(book, photos, editor)
    export_book(book, tmp_path / f"out{suffix}")

    assert re.search(expected, (tmp_path / f"out{suffix}").read_text())


def test_a_cropped_picture_that_the_bank_lacks_keeps_its_credit_and_place(manuscript, photos, editor, tmp_path):
    book = manuscript(".docx")
    illustrate(book, photos, editor)
    export_book(book, tmp_path / "sent.docx")
    with_bank = import_books(tmp_path / "sent.docx", "with-bank")[0].book
    assert chosen(with_bank)[0] == ("a.jpg", 1, "", LEFT_HALF)

    Curation.objects.all().delete()
    Entry.objects.all().delete()
    first = approved_pictures(import_books(tmp_path / "sent.docx", "without")[0].book)[0]

    assert (first.place, first.crop, first.entry.image.width) == (1, [], 200)
    assert first.entry.credit == f"Ann Lee (cropped), CC BY 4.0, {SOURCE}"


def test_a_crop_lapses_when_the_licence_comes_to_forbid_it(manuscript, photos, editor, tmp_path):
    book = manuscript(".md")
    illustrate(book, photos, editor)
    Entry.objects.filter(name="a.jpg").update(licence="CC BY-ND 4.0")

    notes = export_book(book, tmp_path / "out.html")

    assert any(note.startswith("Figure 1 (a.jpg) is printed whole. Its licence, CC BY-ND 4.0") for note in notes)
    assert "cropped" not in (tmp_path / "out.html").read_text()
    assert Pillow.open(io.BytesIO(Edition(book).insertions[0].read())).size == (400, 200)
