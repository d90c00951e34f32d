import csv
import io
import re
from pathlib import Path

import docx
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from assignment.book_export.exporting import export_book
from assignment.book_export.jobs import export_job
from assignment.book_export.location import without_location
from assignment.book_export.splice import Splice
from assignment.curation.approved import approved_pictures
from assignment.models.runs import Run
from enrich_site.progress import SILENT, Cancelled, Progress
from retrieval.bank.editing import set_blocked
from retrieval.bank.store import NewPicture
from retrieval.books.importing import import_books
from retrieval.models.books import Paragraph
from retrieval.readers.formats import open_books
from retrieval.readers.markup import parse_xml
from retrieval.text.plain import plain
from tests.factories.bank import photo, store
from tests.factories.books import book_from_markdown, epub, located_photo, make_book, unzipped, zipped
from tests.factories.curation import approve
from tests.factories.epubcheck import epubcheck

CAPTION = "A *dark* <rock> & “é”"
MARKDOWN = """Earth
=====

Lead with **bold**, a [link](https://example.org/a?b=1&c=2) and 2 \\* 3, très café.[^1]

## Rocks

Rocks are hard (Figure 1): <math><mfrac><mi>m</mi><mi>V</mi></mfrac></math>.

![grey](img/rock.jpg)

*Figure 1. Granite*

* one
    * nested
* two
### Basalt
| Name | Colour |
|---|---|
| basalt | black |

<table><tr><td colspan="2">wide</td></tr><tr><td rowspan="2">tall</td><td>x</td></tr><tr><td>y</td></tr></table>

## Exercises

1. Name a rock.

[^1]: A note."""


@pytest.fixture
def pictures(db):
    credit = {"author": "Ann O'Neil", "licence": "CC BY 4.0", "source": "https://example.org/a_b"}
    return store(NewPicture("large.jpg", photo(1, (1200, 900)), **credit), NewPicture("small.jpg", photo(2), **credit))


@pytest.fixture
def illustrate(tmp_path, pictures, editor):
    """Imports a file, and approves one picture after a paragraph and one before the first of the last subsection."""

    def illustrate(name, data, after):
        (tmp_path / "in/img").mkdir(parents=True)
        (tmp_path / "in/img/rock.jpg").write_bytes(photo(3))
        (tmp_path / "in" / name).write_bytes(data)
        book = import_books(tmp_path / "in" / name, encoding="cp1252")[0].book
        paragraph = Paragraph.objects.get(text__startswith=after)
        approve(book, pictures[0], paragraph.subsection, paragraph.position + 1, editor, CAPTION, 'An "alt"')
        approve(book, pictures[1], book.sections.last().subsections.last(), 0, editor, "Second")
        return book

    return illustrate


def blocks_of(path):
    with open_books(path, encoding="cp1252") as [book]:
        assert all(book.read_picture(block.picture) for block in book.blocks if block.picture)
        return [(block.kind, block.number, " ".join(plain(block.html).split())) for block in book.blocks]


def without_ours(blocks):
    """Also checks that each of our two pictures has its caption and credit, and is on the credits page."""
    credits = blocks.index(("heading", "", "Picture credits"))
    listed = " ".join(text for _, _, text in blocks[credits:])
    assert listed.count("Ann O'Neil, CC BY 4.0, https://example.org/a_b") == 2
    assert listed.count("creativecommons.org/licenses/by/4.0") == 1
    ours = [block for block in blocks[:credits] if block[2].endswith("Credit: Ann O'Neil, CC BY 4.0")]
    assert [(kind, text.partition(" Credit")[0]) for kind, _, text in ours] == [
        ("figure", CAPTION),
        ("figure", "Second"),
    ]
    notes = [block for block in blocks[credits + 1 :] if ", CC BY" not in block[2] and "Licence:" not in block[2]]
    return [block for block in blocks[:credits] if block not in ours] + notes, [
        blocks[blocks.index(b) - 1] for b in ours
    ]


def notes_last(blocks):
    """An EPUB has a note at the end of its mark's page."""
    return sorted(blocks, key=lambda block: block[0] == "note")


def only_adds(old, new):
    remaining = iter(new)
    return all(byte in remaining for byte in old)


def assert_same_but_for_additions(original, exported):
    old = unzipped(original)
    new = unzipped(exported)
    assert all(only_adds(old[name], new[name]) for name in old)
    assert all("enrich" in name for name in new.keys() - old.keys())
    return {name for name in old if old[name] != new[name]}


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("cp1252", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n")]
)
def test_markdown_comes_back_as_the_authors_file(illustrate, tmp_path, encoding, newline):
    original = MARKDOWN.replace("\n", newline).encode(encoding)
    export_book(illustrate("earth.md", original, "one"), out := tmp_path / "out/earth.md")
    assert only_adds(original, out.read_bytes())
    assert out.read_bytes().decode(encoding).count("\n") == out.read_bytes().decode(encoding).count(newline)
    kept, before = without_ours(blocks_of(out))
    assert kept == blocks_of(tmp_path / "in/earth.md")
    assert [text for _, _, text in before] == ["one nested two", "Basalt"]
    assert "**Illustration 1.**" in out.read_text(encoding)


def test_word_comes_back_as_the_authors_file(illustrate, tmp_path, shared):
    original = (shared / "data/formats/word-sample.docx").read_bytes()
    export_book(illustrate("a.docx", original, "Wear sunglasses"), out := tmp_path / "out.docx")
    changed = assert_same_but_for_additions(original, out.read_bytes())
    assert changed == {"[Content_Types].xml", "word/_rels/document.xml.rels", "word/document.xml"}
    kept, before = without_ours(blocks_of(out))
    assert kept == blocks_of(tmp_path / "in/a.docx")
    assert [(kind, text[:9]) for kind, _, text in before] == [("list", "Wear sung"), ("heading", "Let’s eat")]
    assert len(docx.Document(out).inline_shapes) == 3


def test_a_strict_word_file_takes_pictures_in_its_own_namespaces(pictures, editor, tmp_path, shared):
    [original] = (shared / "cases/word-strict").glob("*.docx")
    book = import_books(original)[0].book
    approve(book, pictures[0], book.sections.first().subsections.first(), 1, editor, "A rock")
    export_book(book, out := tmp_path / "out.docx")

    assert_same_but_for_additions(original.read_bytes(), out.read_bytes())
    files = unzipped(out.read_bytes())
    assert not re.search(rb"openxmlformats.org/(drawingml|wordproc|officeDoc)", files["word/document.xml"])
    assert b"schemas.openxmlformats.org/officeDocument" not in files["word/_rels/document.xml.rels"]
    assert [kind for kind, _, text in blocks_of(out) if text.startswith("A rock")] == ["figure"]


def test_epub_comes_back_as_the_authors_file(illustrate, tmp_path, shared):
    original = (shared / "data/formats/voyage-of-life.epub").read_bytes()
    export_book(illustrate("a.epub", original, "An infant"), out := tmp_path / "out.epub")
    assert len(assert_same_but_for_additions(original, out.read_bytes())) == 4  # two chapters, package and contents
    kept, before = without_ours(blocks_of(out))
    assert kept == blocks_of(tmp_path / "in/a.epub")
    # The first picture is small, so it stands before its paragraph, which flows around it.
    assert kept[kept.index(before[0]) + 1][2].startswith("An infant")
    assert before[1][2].startswith("Cultural ")
    epubcheck(out)


def test_an_epub_2_stays_valid(illustrate, tmp_path):
    original = epub("<h1>Rocks</h1><div class='a'>Loose&nbsp;text<br /></div>", "<p>Air.</p>", version="2.0")
    export_book(illustrate("a.epub", original, "Loose"), out := tmp_path / "out.epub")
    assert_same_but_for_additions(original, out.read_bytes())
    epubcheck(out)


@pytest.mark.parametrize("suffix", [".epub", ".docx", ".html"])
def test_another_format_keeps_everything_and_says_what_it_cannot(illustrate, tmp_path, suffix):
    notes = export_book(illustrate("earth.md", MARKDOWN.encode(), "one"), out := tmp_path / f"out/earth{suffix}")
    expected = blocks_of(tmp_path / "in/earth.md")
    assert notes_last(without_ours(blocks_of(out))[0]) == notes_last(expected)
    assert [note[:38] for note in notes] == [
        "Not kept: the original's styles, page ",
        "Illustration 2 (small.jpg) is too smal",
    ]
    if suffix == ".epub":
        epubcheck(out)


def test_word_as_markdown_keeps_everything(illustrate, tmp_path, shared):
    book = illustrate("a.docx", (shared / "data/formats/word-sample.docx").read_bytes(), "Wear sunglasses")
    export_book(book, out := tmp_path / "out/a.md")
    assert without_ours(blocks_of(out))[0] == blocks_of(tmp_path / "in/a.docx")


def test_the_authors_own_pictures_are_not_overwritten(illustrate, tmp_path):
    book = illustrate("earth.md", MARKDOWN.encode(), "one")
    (tmp_path / "in/img/rock.jpg").write_bytes(b"retouched since")
    export_book(book, tmp_path / "in/illustrated.md")
    assert (tmp_path / "in/img/rock.jpg").read_bytes() == b"retouched since"


def word_file(*paragraphs):
    document = docx.Document()
    document.add_heading(paragraphs[0])
    document.add_paragraph(paragraphs[1])
    document.add_picture(io.BytesIO(located_photo("PNG")))
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("name", ["a.docx", "a.epub"])
def test_the_authors_own_pictures_leave_without_their_location(illustrate, tmp_path, name):
    picture = located_photo("PNG")
    original = word_file("A", "Hard.") if name == "a.docx" else epub("<p>Hard.</p>", extra={"OPS/a.png": picture})
    notes = export_book(illustrate(name, original, "Hard"), out := tmp_path / name)
    files = unzipped(out.read_bytes()).values()
    assert without_location(picture) in files and picture not in files and "GPS" in notes[0]


def test_markdown_chapters_come_back_as_their_files(illustrate, tmp_path):
    files = {"1 rocks.md": b"# Rocks\r\n\r\nHard.\r\n", "2/air.md": b"# Air\n\nThin.\n\n![](../img/a.webp)\n"}
    files |= {"3.md": b"# Exercises\n\nNone.", "img/a.webp": located_photo("WEBP")}
    book = illustrate("earth.zip", zipped({f"earth/{name}": data for name, data in files.items()}), "Hard")
    call_command("export_book", "earth", "--output", str(tmp_path / "out.md"), stdout=(said := io.StringIO()))
    out = Path(said.getvalue().strip())
    assert (out / "img/a.webp").read_bytes() == without_location(files.pop("img/a.webp"))
    assert all(only_adds(data, (out / name).read_bytes()) for name, data in files.items())
    kept, before = without_ours(blocks_of(out))
    assert kept == blocks_of(tmp_path / "in/earth.zip") and [text for _, _, text in before] == ["Hard.", "Air"]
    assert book.report == ["Read 3 files as chapters, in this order: 1 rocks.md, 2/air.md, 3.md."]


def test_word_chapters_come_back_as_their_files(illustrate, api, run_jobs):
    illustrate(
        "earth.zip", zipped({"1.docx": word_file("Rocks", "Hard."), "2.docx": word_file("Air", "Thin.")}), "Hard"
    )
    api.post("/api/books/earth/export/", {"format": "word"})
    files = unzipped(b"".join(api.get(run_jobs()[0].result["download"]).streaming_content))
    documents = [docx.Document(io.BytesIO(files[f"earth-illustrated/{number}.docx"])) for number in (1, 2)]
    assert [len(each.inline_shapes) for each in documents] == [2, 2]
    assert ["Picture credits" in [p.text for p in each.paragraphs] for each in documents] == [False, True]


def test_the_command_writes_approved_pictures_only_at_their_best_size(pictures, editor, tmp_path):
    book = make_book(figures=0)
    subsection = book.sections.first().subsections.first()
    for entry in pictures:
        approve(book, entry, subsection, 2, editor, "=1+1")
    set_blocked(pictures[0].image, True)
    store(NewPicture("small-but-larger.jpg", photo(2, (1600, 1200)), author=pictures[1].author, licence="CC BY 4.0"))
    out = io.StringIO()
    err = io.StringIO()
    call_command("export_book", book.slug, "--output", str(tmp_path / "a.HTML"), stdout=out, stderr=err)
    assert out.getvalue() == f"{tmp_path / 'a.HTML'}\n"
    assert re.fullmatch(r"large.jpg.*blocked.*\n", err.getvalue())
    [row] = csv.DictReader(io.StringIO((tmp_path / "a-placements.csv").read_text("utf-8-sig")))
    wanted = {"label": "Figure 1", "subsection": "1.1/1", "after_paragraph": "2", "width": "1600", "caption": "'=1+1"}
    assert wanted.items() <= row.items()
    assert [file.name for file in (tmp_path / "a-pictures").iterdir()] == [row["file"]]
    assert Run.objects.get().placements.count() == 1


def test_an_export_that_is_cancelled_while_it_is_packed_leaves_no_run(pictures, editor):
    class CancelsAtTheZip(Progress):
        def changed(self):
            if self.label.endswith(".zip"):
                raise Cancelled

    book = make_book(figures=0)
    approve(book, pictures[0], book.sections.first().subsections.first(), 2, editor, "A rock")

    with pytest.raises(Cancelled):
        export_job(CancelsAtTheZip(), slug=book.slug, kind="html")
    assert not Run.objects.exists()
    export_job(SILENT, slug=book.slug, kind="html")
    assert Run.objects.get().label == "Curated"


@pytest.mark.parametrize(("slug", "name", "cause"), [("cells", "a.odt", "must end in"), ("none", "a.md", "no book")])
def test_the_command_refuses_what_it_cannot_do(db, tmp_path, slug, name, cause):
    make_book()
    with pytest.raises(CommandError, match=cause):
        call_command("export_book", slug, "--output", str(tmp_path / name))
    assert not list(tmp_path.iterdir())


def test_the_page_and_the_api_give_a_download(illustrate, editor_client, api, client, run_jobs):
    book = illustrate("earth.md", MARKDOWN.encode(), "one")
    page = reverse("export:book", args=[book.slug])
    assert b"too small for print" in editor_client.get(page).content
    editor_client.post(page, {"format": "markdown"})
    address = run_jobs()[0].result["download"]
    assert address.encode() in editor_client.get(page).content
    names = unzipped(b"".join(editor_client.get(address).streaming_content))
    assert {"earth.md", "earth-placements.csv", "img/rock.jpg"} < names.keys() and len(names) == 5
    assert client.get(address).status_code == 401

    assert api.post("/api/books/earth/export/", {"format": "word"}).status_code == 202
    assert "word/document.xml" in unzipped(b"".join(api.get(run_jobs()[0].result["download"]).streaming_content))
    assert b"".join(api.get("/api/books/earth/placements.csv").streaming_content).count(b"Illustration") == 2

    set_blocked(approved_pictures(book)[0].entry.image, True)
    assert address not in (text := editor_client.get(page).text) and "changed since your last export" in text


def test_an_own_picture_with_no_caption_keeps_its_credit(db, tmp_path):
    picture = '<img src="a.jpg" data-author="Bo Lens" data-licence="CC BY 4.0">'
    export_book(book_from_markdown(f"# Earth\n\nRocks are hard.\n\n{picture}", "earth"), tmp_path / "out.html")
    assert "Untitled picture.</strong> Bo Lens, CC BY 4.0" in (tmp_path / "out.html").read_text()


TREES = st.recursive(
    st.sampled_from(["<e/>", "<e a='/>' />", "<e></e >", "é&nbsp;", "<!-- <e> -->", "<![CDATA[</e>]]>"]),
    lambda inner: st.lists(inner, max_size=3).map(lambda parts: f"<e>{''.join(parts)}</e>"),
)


@given(
    TREES, st.integers(0, 20), st.sampled_from(["before", "after", "append"]), st.sampled_from(["utf-8-sig", "utf-16"])
)
def test_splicing_bytes_agrees_with_editing_the_tree(tree, index, where, encoding):
    data = f"<root><e/>{tree.replace('&nbsp;', '&nbsp;' if encoding != 'utf-16' else '')}</root>".encode(encoding)
    root = parse_xml(data, "")
    element = (elements := list(root.iter("e")))[index % len(elements)]
    getattr(splice := Splice(data, root), where)(element, "<new>“</new>")
    spliced = parse_xml(splice.result(), "")
    {"before": element.addprevious, "after": element.addnext, "append": element.append}[where](
        etree.XML("<new>“</new>")
    )
    shapes = [[(each.tag, len(each)) for each in one.iter("e", "new")] for one in (spliced, root)]
    assert shapes[0] == shapes[1]
    assert sorted("".join(spliced.itertext())) == sorted("".join(root.itertext()))
