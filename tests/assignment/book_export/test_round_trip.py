"""A book goes to its author with pictures, and comes back."""

import io
import re
import subprocess

import docx
import pytest
from PIL import Image as Pillow

from assignment.book_export.exporting import export_book
from assignment.curation.approved import approved_pictures
from retrieval.bank.search import PictureQuery, find_pictures
from retrieval.bank.store import NewPicture
from retrieval.books.importing import import_books
from retrieval.books.own_export.take_back import take_back_insertions
from retrieval.models.books import Book, Figure, Paragraph
from retrieval.models.images import Entry
from retrieval.readers.formats import open_books
from retrieval.text.words import LANGUAGES
from tests.factories.bank import photo, store
from tests.factories.books import unzipped
from tests.factories.curation import act, approve
from tests.factories.epubcheck import epubcheck

EARTH = """# Earth

## Rocks

Granite is hard and grey.

![grey](rock.jpg)

*Figure 1. Granite*

Basalt is dark and fine.

## Ice

Glaciers grind their valleys.

Icebergs drift out to sea.
"""
SOURCE = "https://commons.wikimedia.org/wiki/File:Dark_rock.jpg"
SUFFIXES = [".md", ".docx", ".epub", ".html"]


def with_metadata(data):
    """Such a photo is encoded anew for an export, so its hash changes."""
    exif = Pillow.Exif()
    exif[0x010F] = "A camera"
    saved = io.BytesIO()
    Pillow.open(io.BytesIO(data)).save(saved, "JPEG", exif=exif)
    return saved.getvalue()


@pytest.fixture
def photos(db):
    return store(
        NewPicture("a.jpg", with_metadata(photo(1, (320, 240))), author="Lee, Ann", licence="CC BY 4.0", source=SOURCE),
        NewPicture("b.jpg", photo(2), author="Bo Lens", licence="OGL 3"),
        NewPicture("c.jpg", photo(3), author="Own work", licence="CC0"),
    )


def load(path, slug="earth"):
    return import_books(path, slug)[0].book


def place(book, entry, after, editor, caption):
    paragraph = Paragraph.objects.get(subsection__section__book=book, text__startswith=after)
    approve(book, entry, paragraph.subsection, paragraph.position + 1, editor, caption)


@pytest.fixture
def exported(tmp_path, photos, editor):
    """Exports the book, with two pictures, in the format of a suffix."""

    def exported(suffix, text=EARTH, **details):
        (tmp_path / "rock.jpg").write_bytes(photo(4))
        (tmp_path / "earth.md").write_text(text)
        book = load(tmp_path / "earth.md")
        Book.objects.update(**details)
        book.refresh_from_db()
        paragraphs = Paragraph.objects.order_by("block")
        place(book, photos[0], paragraphs[1].text, editor, "A dark rock")
        place(book, photos[1], paragraphs[3].text, editor, "An iceberg")
        path = tmp_path / f"first/sent{suffix}"
        export_book(book, path)
        return path

    return exported


def text_of(path):
    """As pandoc reads it."""
    command = ["pandoc", "--to=plain", "--wrap=none", path]
    if path.suffix == ".md":
        command.append("--from=commonmark")
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def places(book):
    return [(one.entry.name, one.paragraph.text[:6], one.caption) for one in approved_pictures(book)]


def notes(book):
    return [(note.entry.name, note.text) for note in book.revision_notes.all()]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_our_export_comes_back_as_decisions_and_leaves_in_order(exported, photos, editor, tmp_path, suffix):
    book = load(exported(suffix))
    assert (book.title, notes(book)) == ("Earth", [])
    assert [figure.caption for figure in Figure.objects.filter(subsection__section__book=book)] == ["Granite"]
    assert places(book) == [("a.jpg", "Basalt", "A dark rock"), ("b.jpg", "Iceber", "An iceberg")]
    groups = [entry.image.group for entry in photos]
    hits = [hit.entry for hit in find_pictures(PictureQuery()).hits if hit.entry.image.group in groups]
    assert sorted(hits, key=lambda entry: entry.name) == photos

    place(book, photos[2], "Glaciers", editor, "A valley")
    second = tmp_path / f"second/sent{suffix}"
    export_book(book, second)
    body, credits = text_of(second).split("Picture credits")
    assert re.findall(r"Illustration (\d)\. (A dark rock|A valley|An iceberg)", body) == [
        ("1", "A dark rock"),
        ("2", "A valley"),
        ("3", "An iceberg"),
    ]
    assert re.search(r"(?s)Basalt.*dark rock.*Glaciers.*valley\b.*Icebergs.*An iceberg", body)
    assert re.findall(r"Illustration (\d)", credits) == ["1", "2", "3"]
    assert "“Dark rock”, Lee, Ann, CC BY 4.0" in credits and "open-government-licence/version/3" in credits
    assert "Own work" not in body + credits and "Licence:" not in body
    if suffix == ".epub":
        epubcheck(second)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_another_site_learns_all_credits_from_the_file(exported, photos, suffix, tmp_path):
    own = '<img src="rock.jpg" data-author="Cy Stone" data-licence="CC BY-SA 3.0">'
    details = {"authors": "Dee Writer", "licence": "CC BY-SA 4.0", "source_url": "https://example.org/earth"}
    path = exported(suffix, EARTH.replace("![grey](rock.jpg)", own), **details)
    Book.objects.all().delete()
    Entry.objects.all().delete()

    book = load(path, "again")
    assert {name: getattr(book, name) for name in details} == details
    assert set(Entry.objects.values_list("author", "licence_code", "source")) == {
        ("Lee, Ann", "cc-by", SOURCE),
        ("Bo Lens", "attribution", ""),
        ("Cy Stone", "cc-by-sa", ""),
    }
    second = tmp_path / f"second/sent{suffix}"
    export_book(book, second)
    body, credits = text_of(second).split("Picture credits")
    assert "Licence:" not in body
    assert (
        "Earth. Author: Dee Writer; Source: https://example.org/earth; Licence: CC BY-SA 4.0 "
        "(https://creativecommons.org/licenses/by-sa/4.0/). Pictures were added to this edition."
    ) in credits
    assert [credits.count(author) for author in ("Dee Writer", "Lee, Ann", "Bo Lens", "Cy Stone")] == [1, 1, 1, 1]


def test_the_authors_markdown_is_restored_byte_for_byte(exported):
    path = exported(".md")
    first = Book.objects.get()
    assert load(path).original == first.original


def test_the_authors_changes_are_taken_and_listed(exported, photos, tmp_path):
    path = exported(".docx")
    document = docx.Document(path)
    by_start = {paragraph.text[:14]: paragraph for paragraph in document.paragraphs if "Licence" not in paragraph.text}
    caption = by_start["Illustration 1"]
    caption.runs[1].text = "Cooled lava"
    picture = caption._p.getprevious()
    by_start["Glaciers grind"]._p.addnext(picture)
    picture.addnext(caption._p)
    for gone in (by_start["Illustration 2"]._p.getprevious(), by_start["Illustration 2"]._p):
        gone.getparent().remove(gone)
    document.add_paragraph("With thanks to my class.")
    document.save(path)

    book = load(path)
    assert places(book) == [("a.jpg", "Glacie", "Cooled lava"), ("b.jpg", "Iceber", "An iceberg")]
    assert notes(book) == [
        (
            "a.jpg",
            "In the revised file it follows “Glaciers grind their valleys.” in “Ice”. "
            "The revised file changes its caption to “Cooled lava”.",
        ),
        ("b.jpg", "It is not in the revised file. Reject it, or the next export adds it again."),
    ]
    assert load(path) == book and len(notes(book)) == 2
    export_book(book, tmp_path / "second.docx")
    text = text_of(tmp_path / "second.docx")
    assert (text.count("Picture credits"), text.count("With thanks to my class.")) == (1, 1)


def test_what_the_editor_decided_after_the_export_holds(exported, photos, editor, tmp_path):
    path = exported(".docx")
    first = Book.objects.get()
    act(first, editor, "describe", photos[0], caption="Basalt, close up")
    act(first, editor, "reject", photos[1], section=1)
    book = load(path)
    assert places(book) == [("a.jpg", "Basalt", "Basalt, close up")]
    assert [name for name, text in notes(book) if "rejected since" in text] == ["b.jpg"]
    export_book(book, tmp_path / "second.docx")
    assert sum("/media/" in name for name in unzipped((tmp_path / "second.docx").read_bytes())) == 2


def test_labels_and_credits_follow_the_language_both_ways(exported, tmp_path):
    german = "# Erde\n\n## Steine\n\nDer Granit ist hart.\n\nDer Basalt ist dunkel.\n\n"
    german += "## Eis\n\nDas Eis ist kalt.\n\nDas Meer ist weit.\n"
    path = exported(".md", german, language="de")
    text = path.read_text()
    assert "**Abbildung 2.** An iceberg" in text and "## Bildnachweis" in text and "Credit" not in text
    book = load(path)
    assert not Figure.objects.exists() and len(approved_pictures(book)) == 2
    export_book(book, tmp_path / "second/sent.md")
    assert (tmp_path / "second/sent.md").read_text() == text


def test_an_export_of_the_first_release_that_was_exported_again(photos, tmp_path):
    def figure(number, entry):
        name = f"enrich-{entry.image_id[:16]}.jpg"
        return f"![](gone/{name})\n\n**Illustration {number}.** Shown  \nCredit: {entry.credit}\n\n"

    def credits(number, entry):
        return f"## Picture credits\n\n- **Illustration {number}.** {entry.credit} (licence: {entry.terms.url})\n\n"

    text = f"# Earth\n\n## Rocks\n\nHard.\n\n{figure(2, photos[2])}Dark.\n\n{figure(1, photos[0])}"
    (tmp_path / "old.md").write_text(text + credits(1, photos[0]) + credits(2, photos[2]))
    book = load(tmp_path / "old.md")
    assert places(book) == [("c.jpg", "Hard.", "Shown"), ("a.jpg", "Dark.", "Shown")]
    export_book(book, tmp_path / "new.md")
    assert re.findall(r"Figure \d|Picture credits", (tmp_path / "new.md").read_text()) == [
        "Figure 1",
        "Figure 2",
        "Picture credits",
        "Figure 1",
        "Figure 2",
    ]


def test_an_authors_own_credit_lines_are_left_alone(db, tmp_path):
    (tmp_path / "rock.jpg").write_bytes(photo(4))
    text = EARTH.replace("*Figure 1. Granite*", "**Figure 1.** Granite  \nCredit: Ann Lee")
    (tmp_path / "earth.md").write_text(text + "\n## Picture credits\n\n- **Cover.** Bo (licence: https://a.org)\n")
    book = load(tmp_path / "earth.md")
    export_book(book, tmp_path / "out.md")
    assert Figure.objects.count() == 1
    assert (tmp_path / "out.md").read_text() == (tmp_path / "earth.md").read_text()


def test_a_wikipedia_article_is_attributed(shared, db, tmp_path):
    book = import_books(shared / "data/formats/wikipedia-duck.html", title="Our ducks")[0].book
    export_book(book, tmp_path / "ducks.html")
    credits = text_of(tmp_path / "ducks.html").partition("Picture credits")[2]
    assert "Author: Wikipedia's authors; Source: https://en.wikipedia.org/wiki/Duck;" in credits
    assert "https://creativecommons.org/licenses/by-sa/4.0/" in credits and "were added" not in credits


def test_a_book_keeps_its_attribution_when_the_author_deletes_the_credits(exported):
    details = {"authors": "Dee Writer", "licence": "CC BY-SA 4.0", "source_url": "https://example.org/earth"}
    path = exported(".md", **details)
    path.write_text(path.read_text().partition("## Picture credits")[0])
    book = load(path)
    assert {name: getattr(book, name) for name in details} == details
    assert len(approved_pictures(book)) == 2


def test_a_picture_that_the_author_has_put_in_a_sentence_stays_there_with_its_licence(exported, tmp_path):
    path = exported(".md")
    text = path.read_text()
    path.write_text(text.replace("dark and fine.\n\n![", "dark and fine. ![", 1))
    book = load(path)
    assert [figure.caption for figure in Figure.objects.filter(subsection__section__book=book)] == ["Granite"]
    assert not Entry.objects.filter(licence_code="unknown").exclude(name__endswith="rock.jpg").exists()
    export_book(book, tmp_path / "second/sent.md")
    body, credits = (tmp_path / "second/sent.md").read_text().split("Picture credits")
    assert (body.count("A dark rock"), credits.count("Lee, Ann")) == (1, 1)


def test_a_book_of_chapter_files_comes_back(photos, editor, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/1.md").write_text("# Rocks\n\nGranite is hard.\n\nBasalt is dark.\n")
    (tmp_path / "in/2.md").write_text("# Ice\n\nGlaciers grind.\n\nIcebergs drift.\n")
    first = load(tmp_path / "in")
    place(first, photos[0], "Granite", editor, "A rock")
    export_book(first, tmp_path / "first/sent.md")
    book = load(tmp_path / "first/sent-illustrated")
    place(book, photos[1], "Basalt", editor, "Lava")
    export_book(book, tmp_path / "second/sent.md")
    chapters = [(tmp_path / "second/sent-illustrated" / name).read_text() for name in ("1.md", "2.md")]
    assert re.findall(r"Granite|Basalt|Figure \d", chapters[0]) == ["Granite", "Figure 1", "Basalt", "Figure 2"]
    assert chapters[1].count("Picture credits") == 1


def test_a_word_file_is_recognised_without_its_credits(exported):
    path = exported(".docx")
    document = docx.Document(path)
    for paragraph in document.paragraphs[-3:]:
        paragraph._p.getparent().remove(paragraph._p)
    document.save(path)
    assert "Picture credits" not in text_of(path)
    book = load(path)
    assert places(book) == [("a.jpg", "Basalt", "A dark rock"), ("b.jpg", "Iceber", "An iceberg")]
    assert Figure.objects.filter(subsection__section__book=book).count() == 1


def test_our_insertions_are_recognised_in_every_language(photos, editor, tmp_path):
    (tmp_path / "in.md").write_text("# 1\n\n## 2\n\nH2O.\n")
    book = load(tmp_path / "in.md")
    place(book, photos[0], "H2O", editor, "CO2")
    book.licence = "CC BY 4.0"
    book.authors = "Dee Writer"
    for language in LANGUAGES:
        book.language = language
        path = tmp_path / f"{language}/out.md"
        export_book(book, path)
        with open_books(path) as [manuscript]:
            take_back_insertions(manuscript, path.name)
        [(_, figure)] = manuscript.returned
        assert (figure.html, figure.author, manuscript.authors) == ("CO2", "Lee, Ann", "Dee Writer"), language
        assert manuscript.original == (tmp_path / "in.md").read_bytes(), language
