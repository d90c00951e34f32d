import io
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from retrieval.bank import search
from retrieval.bank.store import NewPicture
from retrieval.models.images import Collection, Entry, Image, RatingSummary
from tests.factories.bank import make_entries, photo, store
from tests.factories.books import make_book
from tests.factories.ownership import site_owner
from tests.factories.runs import make_run

pytestmark = pytest.mark.django_db
LIST = reverse("bank:list")


def names(response):
    return [hit.entry.name for hit in response.context["results"].hits]


def test_files_need_a_signed_in_user(client, editor_client, api):
    image = make_entries(1)[0].image
    assert client.get(image.thumb_url).status_code == 302
    assert client.get(f"/api/images/{image.pk}/file/").status_code == 401
    assert editor_client.get(image.thumb_url).content == api.get(f"/api/images/{image.pk}/file/").content == photo(0)
    assert editor_client.get(reverse("bank:file", args=[image.pk, "original"])).status_code == 404


def test_uploaded_pictures_can_be_searched_at_once(editor_client, run_jobs, tiny_models):
    files = [SimpleUploadedFile(name, photo(seed)) for seed, name in enumerate(["a.jpg", "b.jpg", "b.jpg"])]
    files.append(SimpleUploadedFile("notes.csv", b"file,caption\nsomewhere/a.jpg,<b>Bold</b>"))
    editor_client.post(reverse("bank:upload"), {"pictures": files, "collection": "Lab/2", "licence": "Own work"})
    assert run_jobs()[0].result["message"] == "3 added, 0 known already, 0 skipped"
    found = editor_client.get(LIST, {"text": "a cell", "collection": "lab2", "licence": "own"})
    assert sorted(names(found)) == ["b (2).jpg", "b.jpg", "somewhere/a.jpg"]
    assert "&lt;b&gt;Bold" in found.text
    example = {"example": SimpleUploadedFile("mine.jpg", photo(1))}
    assert names(editor_client.post(reverse("bank:similar"), example, follow=True))[0] == "b.jpg"


def test_the_api_imports_a_zip_and_searches_by_picture(api, run_jobs, tiny_models):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        for seed in range(3):
            zipped.writestr(f"{seed}.jpg", photo(seed))
    upload = {"files": [SimpleUploadedFile("Trip.zip", archive.getvalue())]}
    assert api.post("/api/pictures/import/", upload, format="multipart").status_code == 202
    run_jobs()
    assert api.get("/api/collections/trip/").json() == {"slug": "trip", "name": "Trip", "kind": "upload", "size": 3}
    entry = api.get("/api/pictures/?collection=trip").json()["results"][0]
    assert api.get("/api/pictures/search/", {"like": entry["image"]}).json()["hits"][0]["entry"] == entry
    example = {"example": SimpleUploadedFile("mine.jpg", photo(2))}
    assert api.post("/api/pictures/similar/", example, format="multipart").json()["hits"][0]["entry"] == entry


def test_a_search_cannot_be_pointed_at_another_stored_file(editor_client):
    image = make_entries(1)[0].image
    assert "no longer here" in editor_client.get(LIST, {"upload": image.original_path}).text


def test_search_says_what_it_could_not_see(editor_client, run_jobs, tiny_models):
    make_entries(2)
    assert "2 pictures have not been seen" in editor_client.get(LIST, {"text": "cell"}).text
    assert names(editor_client.get(LIST, {"text": "PHOTO-1.jpg"})) == ["photo-1.jpg"]
    editor_client.post(reverse("bank:embed"))
    run_jobs()
    assert len(names(editor_client.get(LIST, {"text": "cell"}))) == 2


@pytest.mark.postgres
def test_browsing_shows_each_picture_once_over_all_pages(editor_client, monkeypatch):
    monkeypatch.setattr(search, "PAGE", 2)
    store(NewPicture("large.jpg", photo(0, (400, 300))), collection="Large")
    make_entries(4)
    seen = []
    query = {}
    while query.get("before", True):
        response = editor_client.get(LIST, query)
        seen += names(response)
        query = {"before": response.context["results"].before}
    assert seen == ["photo-3.jpg", "photo-2.jpg", "photo-1.jpg", "large.jpg"]
    assert names(editor_client.get(LIST, {"collection": "photos", "before": 2**60})) == ["photo-3.jpg", "photo-2.jpg"]


def test_the_page_needs_as_many_queries_for_many_as_for_one(editor_client):
    counts = []
    for count in 1, 12:
        make_entries(count, collection=f"Of {count}")
        with CaptureQueriesContext(connection) as queries:
            editor_client.get(LIST)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_credits_are_edited_one_by_one_or_filled_in(editor_client, api, run_jobs):
    first, second, third = make_entries(3)
    editor_client.post(reverse("bank:entry", args=[first.pk]), {"author": "Ana", "licence": "cc-by-sa-4.0"})
    assert api.patch(f"/api/pictures/{second.pk}/", {"licence": "PD"}).json()["licence_code"] == "pd"
    editor_client.post(reverse("bank:collection", args=["photos"]), {"author": "Bo"})
    api.post("/api/collections/photos/credit/", {"licence": "CC0"})
    run_jobs()
    credits = [entry.credit for entry in Entry.objects.order_by("pk")]
    assert credits == ["Ana, CC BY-SA 4.0", "Bo, Public domain", "Bo, CC0 1.0"]
    assert names(editor_client.get(LIST, {"licence": "cc0"})) == [third.name]


def test_a_blocked_picture_is_listed_apart(editor_client, api):
    first, second = make_entries(2)
    editor_client.post(reverse("bank:change", args=[first.image_id]), {"block": ""})
    assert names(editor_client.get(LIST)) == [second.name]
    assert names(editor_client.get(LIST, {"blocked": "on"})) == [first.name]
    api.patch(f"/api/images/{first.image_id}/", {"blocked": False})
    assert len(names(editor_client.get(LIST))) == 2


def test_ratings_and_flags_show_beside_the_picture(editor_client):
    image = make_entries(1)[0].image
    RatingSummary.objects.create(image=image, ratings=4, relevance=2.5, useful=0.75, unfit=1)
    for url in LIST, image.get_absolute_url():
        text = editor_client.get(url).text
        assert all(words in text for words in ("Relevance 2.5 of 3", "75% useful", "1 flagged it as unfit"))


@pytest.mark.postgres
def test_deleting_keeps_what_is_in_use(api, run_jobs):
    api.force_authenticate(site_owner())
    book = make_book()
    used, shared, unused = make_entries(3, first_seed=500)
    make_entries(1, "Other", first_seed=501)
    make_run(book, "local", [used.image])
    assert "stays" in api.delete(f"/api/pictures/{used.pk}/").json()["detail"]
    assert api.delete(f"/api/collections/{book.collection.slug}/").status_code == 400
    api.delete("/api/collections/photos/")
    run_jobs()
    assert list(Collection.objects.get(slug="photos").entries.all()) == [used]
    for entry, stays in (used, True), (shared, True), (unused, False):
        assert Image.objects.filter(pk=entry.image_id).exists() == stays
        assert default_storage.exists(entry.image.original_path) == stays
