import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from assignment.book_export.exporting import export_book
from retrieval.models.books import Book, Figure, Paragraph
from tests.factories.bank import photo
from tests.factories.wikipedia import wikipedia  # noqa: F401

pytestmark = pytest.mark.django_db


def figure(name, caption):
    return (
        f'<figure><a href="./File:{name}" class="mw-file-description"><img resource="./File:{name}" width="250" '
        f'src="//upload.example/{name}"></a><figcaption>{caption}</figcaption></figure>'
    )


ARTICLE = (
    '<html><head><title>Wood duck</title></head><body class="mw-parser-output"><section>'
    '<div class="hatnote">For other uses, see Duck.</div>'
    '<p>The <b>wood duck</b> perches in forêts.<sup class="mw-ref reference"><a href="#n">[1]</a></sup></p>'
    f"{figure('A_drake_%25.jpg', 'A drake')}{figure('Logo.jpg', 'A logo')}</section>"
    "<section><h2>Diet</h2><p>It eats acorns.</p></section></body></html>"
)


@pytest.fixture(autouse=True)
def article(wikipedia):  # noqa: F811
    wikipedia.articles["Wood duck"] = ARTICLE
    wikipedia.add_file("A drake %.jpg", photo(1))
    wikipedia.add_file("Logo.jpg", photo(2), NonFree="true")


def test_an_article_comes_with_its_free_pictures_and_their_credits(tmp_path):
    call_command("import_book", "https://fr.wikipedia.org/wiki/Wood_duck#Diet", "--wikipedia")
    book = Book.objects.get()
    entry = Figure.objects.get().entry
    assert (book.slug, book.language, book.licence) == ("wood-duck", "fr", "CC BY-SA 4.0")
    assert book.source_url == "https://fr.wikipedia.org/wiki/Wood_duck"
    assert [each.text for each in Paragraph.objects.order_by("pk")] == [
        "The wood duck perches in forêts.",
        "It eats acorns.",
    ]
    assert (entry.caption, entry.author, entry.licence) == ("A drake", "A & B", "CC BY-SA 4.0")
    assert "not free to reuse" in book.report[1]
    export_book(book, tmp_path / "duck.html")
    assert "A &amp; B, CC BY-SA 4.0" in (tmp_path / "duck.html").read_text()


def test_the_page_leads_to_a_preview(editor_client, run_jobs):
    editor_client.post(reverse("books:import"), {"article": "Wood duck"})
    assert editor_client.get(run_jobs()[0].result["url"]).context["section_count"] == 2


def test_an_unknown_title_is_refused():
    with pytest.raises(CommandError, match="no article"):
        call_command("import_book", "No such duck", "--wikipedia")


def test_a_refused_picture_is_named_and_the_article_comes_all_the_same(wikipedia):  # noqa: F811
    wikipedia.trouble = lambda path: (429, {"Retry-After": 600}, b"") if "/thumb/" in path else None
    call_command("import_book", "Wood duck", "--wikipedia")
    assert Paragraph.objects.count() == 2
    assert any("A drake" in note and "too busy" in note for note in Book.objects.get().report)
