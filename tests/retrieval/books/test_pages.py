import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from retrieval.models.books import Book, Subsection
from tests.factories.books import book_from_markdown, make_book

pytestmark = pytest.mark.django_db

TEXT = b"# Earth\n\n## Rocks\n\nHard.\n\n### Basalt\n\nDark.\n\n## Air\n\nThin.\n\n## References\n\nSmith."
CHOICES = {"chapter": 0, "section": 2, "subsection": 3, "title": "Our Earth", "slug": "earth"}


@pytest.fixture
def preview(editor_client, run_jobs):
    editor_client.post(reverse("books:import"), {"file": SimpleUploadedFile("earth.md", TEXT)})
    return run_jobs()[0].result["url"]


def test_a_manuscript_is_previewed_and_then_imported_as_chosen(editor_client, run_jobs, preview):
    shown = editor_client.get(preview)
    assert (shown.context["section_count"], shown.context["subsection_count"]) == (2, 3)
    assert shown.context["aside"] == ["References"]
    changed = editor_client.post(preview, CHOICES | {"section": 1, "subsection": 2}, headers={"HX-Request": "true"})
    assert (changed.context["section_count"], changed.context["subsection_count"]) == (1, 2)
    assert not run_jobs() and not Book.objects.exists()

    editor_client.post(preview, CHOICES | {"section": 1, "subsection": 2})
    assert run_jobs()[0].result["url"] == "/books/earth/"
    assert (Book.objects.get().title, Subsection.objects.count()) == ("Our Earth", 2)
    assert b"next revision" in editor_client.get(preview).content


@pytest.mark.parametrize("wrong", [{"subsection": 1}, {"slug": "a b"}, {"slug": "import"}, {"section": "x"}])
def test_wrong_choices_are_explained(editor_client, run_jobs, preview, wrong):
    assert editor_client.post(preview, CHOICES | wrong).context["form"].errors
    assert not run_jobs()


def test_book_json_needs_no_preview(editor_client, run_jobs):
    book = {"title": "T", "sections": [{"id": 1, "subsections": [{"id": "a", "paragraphs": ["Text."]}]}]}
    upload = SimpleUploadedFile("t.json", json.dumps(book).encode())
    editor_client.post(reverse("books:import"), {"file": upload, "subject": "maths"})
    assert run_jobs()[0].result["books"] == ["t"]
    assert Book.objects.get().subject == "maths"


def test_query_counts_do_not_grow_with_the_books(editor_client):
    def count(book):
        first = book.sections.first().pk
        with CaptureQueriesContext(connection) as queries:
            for url in reverse("books:list"), book.get_absolute_url(), f"/books/{book.slug}/sections/{first}/":
                assert editor_client.get(url).status_code == 200
        return len(queries)

    assert count(make_book("small", 1, 1, 1)) >= count(make_book("large", 3, 3, 3))


def test_a_section_shows_figures_in_place_and_users_text_as_text(editor_client):
    book = book_from_markdown("# A \\<i\\>\n\nBefore.\n\n![alt](a.jpg)\n\nAfter <script>alert(1)</script>.")
    html = editor_client.get(book.sections.get().get_absolute_url()).content.decode()
    assert html.index("Before.") < html.index('alt="alt"') < html.index("After")
    assert "alert(1)" not in html and "<i>" not in html


def test_an_editor_corrects_concepts(editor_client):
    book = make_book()
    subsection = Subsection.objects.first()
    editor_client.post(reverse("books:concepts", args=[book.slug, subsection.pk]), {"concepts": "a, b\r\n\r\nlava\r\n"})
    subsection.refresh_from_db()
    assert subsection.concepts == ["a, b", "lava"]


def test_the_api_does_what_the_pages_do(api, run_jobs):
    def upload(**choices):
        reply = api.post("/api/books/", {"file": SimpleUploadedFile("e.md", TEXT), **choices}, format="multipart")
        assert reply.status_code == 202, reply.data
        return run_jobs()[0].result

    previewed = upload(preview=True)
    assert (previewed["levels"], len(previewed["headings"])) == ([0, 2, 3], 5)
    assert upload(levels="0,2,0", slug="e")["books"] == ["e"]
    assert api.patch("/api/books/e/", {"subject": "science"}).data["subject"] == "science"
    [book] = api.get("/api/books/").data["results"]
    assert (book["sections"], book["subsections"], book["figures"], book["subject"]) == (2, 2, 0, "science")

    first = api.get("/api/books/e/sections/").data["results"][0]
    [subsection] = api.get(f"/api/books/e/sections/{first['id']}/").data["subsections"]
    assert [paragraph["text"] for paragraph in subsection["paragraphs"]] == ["Hard.", "Basalt\nDark."]
    corrected = api.patch(f"/api/books/e/subsections/{subsection['id']}/", {"concepts": ["lava"]})
    assert (corrected.data["concepts"], corrected.data["concepts_corrected"]) == (["lava"], True)
    assert api.post("/api/books/", {}).status_code == 400
    assert api.delete("/api/books/e/").status_code == 204
    assert api.get("/api/books/e/").status_code == 404
