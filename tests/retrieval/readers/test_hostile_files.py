import base64
import io

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from assignment.book_export.xhtml import NoteLinks, part_html
from enrich_site import sources
from enrich_site.errors import InputError
from retrieval.books.importing import import_books
from retrieval.models.books import Figure, Paragraph
from retrieval.readers import markdown, webpage
from retrieval.readers.structure import BookFile
from tests.factories.bank import photo
from tests.factories.books import any_picture, epub, read_file, unzipped, zipped

LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))


def word_file():
    document = docx.Document()
    document.add_paragraph("TEXT")
    file = io.BytesIO()
    document.save(file)
    return unzipped(file.getvalue())


@pytest.mark.parametrize("kind", ["external", "expanding"])
@pytest.mark.parametrize("place", ["a.epub:OPS/text/c1.xhtml", "a.docx:word/document.xml", "a.docx:word/numbering.xml"])
def test_entities_are_refused(tmp_path, kind, place):
    (tmp_path / "secret").write_text("secret words")
    entity = f'<!ENTITY e9 SYSTEM "{(tmp_path / "secret").as_uri()}">' if kind == "external" else LAUGHS
    name, part = place.split(":")
    files = unzipped(epub("")) if name == "a.epub" else word_file()
    files[part] = f"<!DOCTYPE html [{entity}]><html><body><p>&e9;</p></body></html>"
    with pytest.raises(InputError, match=f"{part} is not well-formed"):
        read_file(tmp_path, name, zipped(files))


def test_pictures_outside_the_folder_or_on_the_web_are_not_read(db, tmp_path):
    (tmp_path / "private.jpg").write_bytes(photo(1))
    (folder := tmp_path / "book").mkdir()
    (folder / "link.jpg").symlink_to(tmp_path / "private.jpg")
    embedded = f"data:image/jpeg;base64,{base64.b64encode(photo(2)).decode()}"
    outside = ["../private.jpg", "%2e%2e/private.jpg", "link.jpg", tmp_path / "private.jpg"]
    outside += [(tmp_path / "private.jpg").as_uri(), "https://pictures.invalid/a.jpg"]
    (folder / "a.html").write_text("<p>Text." + "".join(f'<img src="{src}">' for src in [embedded, *outside]))
    [stored] = import_books(folder / "a.html")
    assert Figure.objects.get().entry.name.startswith("embedded-")
    assert "Skipped: 6." in stored.book.report[0]


def test_scripts_are_made_harmless(db, tmp_path):
    (tmp_path / "a.html").write_text(
        '<p onclick="alert(1)" style="x:alert(1)" hx-get="/alert">Safe <a href="javascript:alert(1)">words</a>'
        '<script>alert(1)</script><svg onload="alert(1)"/><iframe src="alert"></iframe>'
        "<math><mtext><table><mglyph><style><img src=x onerror=alert(1)></style></math></p>"
    )
    import_books(tmp_path / "a.html")
    html = "".join(Paragraph.objects.values_list("html", flat=True))
    assert "Safe words" in html and "alert" not in html


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.html", "<div>" * 5000 + "x", "more than 200 deep"),
        ("a.epub", epub("<div>" * 230 + "</div>" * 230), "more than 200 deep"),
        ("a.epub", epub("<p>x</p>", extra={"../out": ""}), "leaves the archive"),
        ("a.epub", epub("<p>x</p>", extra={"padding": bytes(2**21)}), "would unpack to more than"),
        ("a.md", "-\n" * 2_000_001, "2,000,000 tags and lines"),
        ("a.zip", zipped({"a.md": "x", "b.pdf": "y"}), r"several manuscripts \(a.md, b.pdf\)"),
    ],
    ids=range(6),
)
def test_limits_are_stated(tmp_path, monkeypatch, name, data, cause):
    monkeypatch.setattr(sources, "ALWAYS_UNPACKED_BYTES", 2**20)
    with pytest.raises(InputError, match=cause):
        read_file(tmp_path, name, data)


TAGS = "p div b h1 h2 ul li table tr td tfoot figure figcaption math mi mfrac pre a dl dd sup svg"
SOUP = st.sampled_from(
    [f"<{slash}{tag}>" for tag in TAGS.split() for slash in ("", "/")]
    + [
        "word ",
        "<img src=a>",
        "Figure 1. ",
        "&nbsp;",
        "&#1;",
        "<br>",
        "<x:y>",
        "\n\n",
        "# ",
        "- ",
        "[^a]",
        "[^a]: ",
        "<",
    ]
    * 3
)


@pytest.mark.parametrize("reference", ["&#1;", "&#012;", "&#x1F;", "&#xB", "&#65535;"])
def test_a_control_character_written_by_its_number_is_a_space(reference):
    book = webpage.read(BookFile(f"<p>Hot{reference}rock &#x41;&#100;</p>".encode(), "a.html", any_picture))
    assert [block.html for block in book.blocks] == ["<p>Hot rock Ad</p>"]


@given(st.lists(SOUP, max_size=40).map("".join), st.sampled_from([webpage.read, markdown.read]))
def test_any_markup_gives_well_formed_blocks(soup, reader):
    for block in reader(BookFile(f"Start {soup}".encode(), "soup", any_picture)).blocks:
        html = part_html(block, "", "a", NoteLinks({}), "ltr")
        tags = {element.tag for element in etree.fromstring(f"<div>{html}</div>").iter()}
        assert not tags & {"img", "svg", "figure"}
