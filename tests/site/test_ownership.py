"""People delete their own work. Only an owner of the site deletes anyone else's, after being told what goes."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from lxml import html
from rest_framework.test import APIClient

from assignment.models.curation import Decision
from assignment.models.runs import Run
from retrieval.bank.store import NewPicture, collection_named, store_pictures
from retrieval.books.queries import get_book
from retrieval.models.books import Book
from retrieval.models.images import Caption, Collection, Entry
from tests.conftest import client_of
from tests.factories.bank import make_entries, photo
from tests.factories.books import make_book
from tests.factories.curation import approve
from tests.factories.ownership import site_owner
from tests.factories.runs import make_run

DELETE = "/books/cells/delete/"


def api_of(user):
    client = APIClient()
    client.force_authenticate(user)
    return client


@pytest.fixture
def import_as(run_jobs):
    def upload(user, text="Cells are small."):
        subsection = {"id": "1/1", "title": "Size", "paragraphs": [text]}
        book = {"title": "Cells", "sections": [{"id": "1", "title": "Cells", "subsections": [subsection]}]}
        client_of(user).post("/books/import/", {"file": SimpleUploadedFile("cells.json", json.dumps(book).encode())})
        run_jobs()
        return get_book("cells")

    return upload


def add_run(book, user):
    run = make_run(book, "local", make_entries(1))
    Run.objects.filter(pk=run.pk).update(created_by=user)


def add_decision(book, user):
    approve(book, make_entries(1)[0], book.sections.get().subsections.get(), 0, user)


def add_picture(user, seed):
    collection = collection_named("Ours", user_id=user.pk)
    store_pictures(collection, [NewPicture(f"{seed}.jpg", photo(seed))])
    return collection


def test_an_editor_deletes_a_book_that_holds_only_their_own_work(editor, editor_client, import_as):
    book = import_as(editor)
    add_run(book, editor)
    add_decision(book, editor)

    editor_client.post(DELETE)

    assert not Book.objects.exists()


@pytest.mark.parametrize("work", ["1 run", "1 curation decision", "an import of the book"])
def test_nobody_destroys_a_colleagues_work_in_their_book(editor, editor_client, researcher, import_as, work):
    book = import_as(editor)
    if work == "1 run":
        add_run(book, researcher)
    elif work == "1 curation decision":
        add_decision(book, researcher)
    else:
        import_as(researcher, "Cells are very small.")

    page = editor_client.post(DELETE, {"others_work": "delete"})
    reply = api_of(editor).delete("/api/books/cells/?others_work=delete")

    assert (page.status_code, reply.status_code) == (403, 403)
    assert f"{work} by researcher" in page.text
    assert f"{work} by researcher" in reply.json()["detail"]
    assert Book.objects.filter(pk=book.pk).exists()


def test_a_book_with_no_known_importer_is_the_owners_even_after_a_revision(editor, editor_client, import_as):
    make_book()
    import_as(editor)

    assert "unknown origin" in editor_client.post(DELETE).text
    assert Book.objects.count() == 2


def test_the_name_of_a_deleted_book_is_free_for_its_next_importer(editor, researcher, import_as):
    for user in (editor, researcher):
        import_as(user)
        assert api_of(user).delete("/api/books/cells/").status_code == 204


def test_an_owner_is_told_what_goes_and_asked_again_if_that_grows(editor, researcher, import_as):
    def agree(page):
        return client.post(DELETE, dict(html.fromstring(page.text).xpath("//main//form")[0].form_values()))

    book = import_as(editor)
    add_run(book, researcher)
    client = client_of(site_owner())

    asked = client.post(DELETE)
    assert "1 run by researcher" in asked.text
    add_decision(book, editor)
    asked_again = agree(asked)
    assert "1 curation decision by editor" in asked_again.text
    assert Decision.objects.exists()

    agree(asked_again)
    assert not Book.objects.exists()


def test_an_owners_program_must_say_that_it_means_others_work(editor, import_as):
    import_as(editor)
    api = api_of(site_owner())

    assert "by editor" in api.delete("/api/books/cells/").json()["detail"]
    assert api.delete("/api/books/cells/?others_work=delete").status_code == 204


def test_an_owner_needs_no_more_for_work_of_unknown_origin(db):
    make_book()

    assert api_of(site_owner()).delete("/api/books/cells/").status_code == 204


def test_a_collection_that_two_people_filled_is_neithers_to_delete(editor, editor_client, researcher):
    add_picture(editor, 1)
    add_picture(researcher, 2)
    theirs = Entry.objects.get(name="2.jpg")

    replies = [
        editor_client.post("/pictures/collections/ours/", {"delete": ""}),
        editor_client.post(f"/pictures/entries/{theirs.pk}/", {"remove": ""}),
        api_of(editor).delete("/api/collections/ours/"),
        api_of(editor).delete(f"/api/pictures/{theirs.pk}/"),
    ]

    assert [reply.status_code for reply in replies] == [403] * 4
    assert Entry.objects.count() == 2


def test_pictures_that_arrive_while_a_deletion_waits_stay(editor, editor_client, researcher, run_jobs):
    add_picture(editor, 1)
    editor_client.post("/pictures/collections/ours/", {"delete": ""})
    add_picture(researcher, 2)

    run_jobs()

    assert [entry.name for entry in Collection.objects.get().entries.all()] == ["2.jpg"]


def test_a_caption_set_is_deleted_or_replaced_only_by_who_made_it(researcher_client, outsider_client, run_jobs):
    make_entries(1)
    table = SimpleUploadedFile("captions.csv", b"file,caption\nphoto-0.jpg,A rock.\n")
    researcher_client.post("/captions/import/", {"file": table, "name": "mine"})
    run_jobs()

    assert outsider_client.post("/captions/delete/", {"set": "mine"}).status_code == 403
    table.seek(0)
    assert "captions by researcher" in outsider_client.post("/captions/import/", {"file": table, "name": "mine"}).text
    assert Caption.objects.exists()
    researcher_client.post("/captions/delete/", {"set": "mine"})
    run_jobs()
    assert not Caption.objects.exists()


def test_an_uploaded_collection_is_its_uploaders_to_delete(editor_client, run_jobs, tiny_models):
    editor_client.post("/pictures/add/", {"pictures": SimpleUploadedFile("a.jpg", photo(1)), "collection": "Mine"})
    run_jobs()

    editor_client.post("/pictures/collections/mine/", {"delete": ""})
    run_jobs()

    assert not Collection.objects.exists()
