import re

from retrieval.books.importing import import_books
from retrieval.books.reading import ShownSection
from retrieval.models.books import Paragraph
from retrieval.readers.structure import Levels
from tests.factories.bank import photo


def mark(number):
    return f'<a role="doc-noteref" href="#n{number}">{number}</a>'


def test_notes_are_shown_from_everywhere_and_only_in_the_reading_view(db, tmp_path):
    page = f"""<h1>Ice{mark(1)}</h1><h2>Kinds{mark(2)}</h2><h6>Thin{mark(3)}</h6><p>It floats.{mark(4)}</p>
    <figure><img src="a.jpg"><figcaption>A floe{mark(5)}</figcaption></figure><h1>Air &lt;b&gt;</h1><p>It rises.</p>"""
    page += "".join(f'<aside id="n{number}">Note {number}.</aside>' for number in range(1, 5))
    page += f'<aside id="n5">See also.{mark(6)}</aside><aside id="n6">Note 6.{mark(5)}</aside>'
    (tmp_path / "a.jpg").write_bytes(photo())
    (tmp_path / "a.html").write_text(page)
    [stored] = import_books(tmp_path / "a.html", levels=Levels(0, 1, 2))
    ice, air = [ShownSection(section) for section in stored.book.sections.all()]

    assert [note.number for note in ice.notes] == list("123456")
    assert [len(note.mark_ids) for note in ice.notes] == [1, 1, 1, 1, 2, 1]
    assert re.findall('href="#([^"]*)', ice.subsections[0].parts[0].html) == ["footnote-3", "footnote-4"]
    assert (air.title_html, air.notes) == ("Air &lt;b&gt;", [])
    assert [paragraph.html for paragraph in Paragraph.objects.order_by("pk")] == [
        "<h4>Thin</h4><p>It floats.</p>",
        "<p>It rises.</p>",
    ]
