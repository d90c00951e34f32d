import csv
import gzip
import io
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from enrich_site.errors import InputError
from retrieval.models.images import Entry
from retrieval.models.web import GatherStep
from retrieval.picture_sources.gathering import gather
from retrieval.picture_sources.plan import GatheringPlan
from retrieval.picture_sources.wit import read_wit
from retrieval.wikimedia.markup import ShownPicture
from tests.factories.bank import photo
from tests.factories.books import book_from_json
from tests.factories.wikipedia import figure, loopback_server
from tests.web_stand_in.library import Picture

WIT_COLUMNS = ["language", "page_url", "image_url", "page_title", "caption_reference_description", "mime_type"]


@pytest.fixture
def book(db):
    def section(title):
        subsection = {"id": title + "/1", "title": title, "paragraphs": [f"About {title}."]}
        return {"id": title, "chapter": f"On {title}", "title": title, "subsections": [subsection]}

    return book_from_json({"title": "Life", "sections": [section("Cells"), section("Trees")]})


@pytest.fixture
def wiki(wikipedia):
    wikipedia.searches = {"cells": ["Cell", "Cell wall", "Gone"], "trees": ["Tree", "Cell wall"]}
    wikipedia.articles = {
        "Cell": figure("Onion cells.jpg", "Onion skin") + figure("Logo.jpg") + figure("Song.ogg"),
        "Cell wall": figure("Wall.jpg") + figure("Onion cells.jpg", "Again") + figure("Deleted.jpg"),
        "Tree": figure("Oak.jpg", "An oak") + figure("Dead.jpg"),
    }
    wikipedia.add_file("Onion cells.jpg", photo(1))
    wikipedia.add_file("Wall.jpg", photo(2), ImageDescription="<p>A <i>wall</i></p>", LicenseShortName="Public domain")
    wikipedia.add_file("Oak.jpg", photo(3), LicenseShortName="", Artist="")
    wikipedia.add_file("Logo.jpg", photo(4), NonFree="true")
    wikipedia.add_file("Song.ogg", b"sound", mime="application/ogg")
    wikipedia.add_file("Dead.jpg", None)
    return wikipedia


GATHERED = [
    ("Oak.jpg", "An oak", "", "unknown"),
    ("Onion cells.jpg", "Onion skin", "A & B", "cc-by-sa"),
    ("Wall.jpg", "A wall", "A & B", "pd"),
]


def gathered():
    return sorted(Entry.objects.values_list("name", "caption", "author", "licence_code"))


def wit_file(*rows):
    text = io.StringIO()
    lines = [(language, "", f"https://upload.example/a/ab/{name}", *rest) for language, name, *rest in rows]
    csv.writer(text, delimiter="\t").writerows([WIT_COLUMNS, *lines])
    return gzip.compress(text.getvalue().encode())


@pytest.mark.postgres
def test_a_book_gets_credited_pictures_and_a_reason_for_each_that_is_left_out(wiki, book):
    result = gather(GatheringPlan(book))
    assert gathered() == GATHERED
    assert sorted(result.notes) == [
        "Skipped Dead.jpg: the file could not be downloaded (status 404)",
        "Skipped Deleted.jpg: no longer on Wikipedia",
        'Skipped Gone: Wikipedia has no article "Gone" (status 404)',
        "Skipped Logo.jpg: not free to reuse",
        "Skipped Song.ogg: not a picture",
    ]
    assert not GatherStep.objects.exists()


@pytest.mark.parametrize("breaking", ["srsearch=trees", "/html/Tree", "/thumb/Wall"])
def test_an_interrupted_gathering_resumes_and_fetches_nothing_twice(wiki, book, breaking):
    refused = []

    def outage(path):
        if refused or breaking in path:
            refused.append(path)
            return 503, {}, b""
        return None

    wiki.trouble = outage
    with pytest.raises(InputError, match="too busy"):
        gather(GatheringPlan(book))
    wiki.trouble = lambda path: None
    gather(GatheringPlan(book))
    assert gathered() == GATHERED
    served = Counter(path for _, path, _ in wiki.requests if "imageinfo" not in path) - Counter(refused)
    assert set(served.values()) == {1}


def test_one_file_that_never_comes_does_not_stop_the_rest(wiki, book):
    wiki.trouble = lambda path: (429, {}, b"") if "/thumb/Onion" in path else None
    result = gather(GatheringPlan(book))
    assert [name for name, *_ in gathered()] == ["Oak.jpg", "Wall.jpg"]
    assert any(note.startswith("Skipped Onion cells.jpg") for note in result.notes)


def test_a_long_ban_stops_the_job_without_another_request(wiki, book):
    wiki.trouble = lambda path: (429, {"Retry-After": 3600}, b"")
    with pytest.raises(InputError, match="in about 60 min"):
        gather(GatheringPlan(book))
    assert len(wiki.requests) == 1


def test_a_second_gathering_downloads_only_what_is_new(wiki, book):
    gather(GatheringPlan(book, chapters=["On Cells"], articles=1))
    assert [name for name, *_ in gathered()] == ["Onion cells.jpg"]
    gather(GatheringPlan(book))
    assert gathered() == GATHERED
    assert sum("/thumb/Onion" in path for _, path, _ in wiki.requests) == 1


def test_a_file_at_a_private_address_is_skipped(wiki, book):
    reached = []
    with loopback_server(lambda request: reached.append(request) or (200, {}, photo(9))) as private:
        wiki.files["Oak.jpg"]["thumburl"] = f"{private}/60px-Oak.jpg"
        result = gather(GatheringPlan(book))
    assert "Skipped Oak.jpg: 127.0.0.1 is a private address, which is never fetched" in result.notes
    assert not reached


def test_page_api_and_command_give_one_estimate_and_fetch_nothing(wiki, book, editor_client, api, capsys):
    expected = api.get(f"/api/books/{book.slug}/gather/?articles=3").json()
    assert (expected["concepts"], expected["articles"], expected["pictures"]) == (2, 6, 24)
    page = editor_client.post(reverse("web:gather"), {"articles": 3, "language": "en", "source": "wikipedia"})
    assert vars(page.context["estimate"]) == expected
    call_command("gather_images", book.slug, "--articles=3", "--estimate")
    assert "about 24 pictures" in capsys.readouterr().out
    assert not wiki.requests


def test_one_job_at_a_time_gathers_and_prepares_for_search(wiki, book, editor_client, api, run_jobs, tiny_models):
    entered = {"articles": 5, "language": "en", "source": "wikipedia", "start": ""}
    assert editor_client.post(reverse("web:gather"), entered).status_code == 302
    assert "under way" in api.post(f"/api/books/{book.slug}/gather/", {}).json()["detail"]
    run_jobs()
    assert gathered() == GATHERED
    assert len(api.get("/api/pictures/search/?text=tree").json()["hits"]) == 3


def test_a_wit_file_stands_in_for_the_search(wiki, book, api, run_jobs, tiny_models):
    data = wit_file(("en", "Onion_cells.jpg", "Plant cell", "From WIT"), ("en", "Oak.jpg", "Cellar", "Barrels"))
    api.post(f"/api/books/{book.slug}/gather/", {"wit": SimpleUploadedFile("wit.tsv.gz", data)}, format="multipart")
    run_jobs()
    assert gathered() == [("Onion cells.jpg", "From WIT", "A & B", "cc-by-sa")]
    assert not any("srsearch" in path for _, path, _ in wiki.requests)


def test_wit_rows_are_chosen_by_language_and_concept(tmp_path):
    path = tmp_path / "wit.tsv.gz"
    path.write_bytes(
        wit_file(
            ("en", "Caption.jpg", "Onion", 'Its "cells",\n\tstained'),
            ("de", "German.jpg", "Cell", ""),
            ("en", "Caf%C3%A9_1.jpg", "Cell"),
            ("en", "Second.jpg", "Cell", "x" * 200_000),
        )
    )
    by_title = [ShownPicture("Café 1.jpg"), ShownPicture("Second.jpg", "x" * 200_000)]
    assert read_wit(path, ["cell"], "en", 1) == by_title
    assert read_wit(path, ["cell"], "en", 2) == [*by_title, ShownPicture("Caption.jpg", 'Its "cells",\n\tstained')]


def test_an_excerpt_saved_by_a_spreadsheet_reads_the_same(tmp_path):
    (path := tmp_path / "wit.csv").write_text("Language;Image URL; Page title\r\nEN;a/A.jpg;Cell\r\n", "utf-8-sig")
    assert read_wit(path, ["cell"], "en", 1) == [ShownPicture("A.jpg")]


@pytest.mark.parametrize("data", [b"", b"file,caption\n", wit_file(("en", "A.jpg", "Cell"))[:-12]])
def test_other_files_are_refused_as_wit(tmp_path, data):
    (path := tmp_path / "wit.tsv").write_bytes(data)
    with pytest.raises(InputError, match=r"wit\.tsv: .*WIT file"):
        read_wit(path, ["cell"], "en", 1)


@pytest.fixture
def cells():
    widths = (100, 330, 448, 1280, 1281, 4000)
    return [Picture(f"Cell {width}.jpg", photo(width), {"en": "Cells"}, width) for width in widths]


@pytest.mark.parametrize("source", ["wikipedia", "commons"])
def test_a_narrow_file_is_asked_for_below_its_own_width(serve_web, cells, book, source):
    web = serve_web([*cells, Picture("Cell.svg", photo(7), {"en": "Cells"}, 200)])
    call_command("gather_images", book.slug, f"--source={source}")
    widths = dict(Entry.objects.values_list("name", "image__width"))
    # On Commons, the narrowest counts as an icon.
    assert widths.pop("Cell 100.jpg", None) == (60 if source == "wikipedia" else None)
    assert widths == {
        "Cell 330.jpg": 250,
        "Cell 448.jpg": 330,
        "Cell 1280.jpg": 960,
        "Cell 1281.jpg": 1280,
        "Cell 4000.jpg": 1280,
        "Cell.svg": 1280,
    }
    assert not web.refusals


@pytest.mark.parametrize("retry_after", [10, 3600])
def test_no_number_of_refused_files_ends_a_gathering_and_the_next_asks_only_for_them(
    serve_web, cells, book, retry_after
):
    web = serve_web(cells)
    web.throttled["media"] = retry_after
    report = gather(GatheringPlan(book))
    assert sorted(note.partition(":")[0] for note in report.notes) == sorted(f"Skipped {cell.name}" for cell in cells)
    web.throttled.clear()
    web.requests.clear()
    web.clock.sleep(3600)
    assert gather(GatheringPlan(book)).notes == []
    assert web.counts == {"query": 1, "media": len(cells)}
    assert not GatherStep.objects.exists()


def test_commons_is_gathered_through_the_api_without_restricted_files(serve_web, book, api, run_jobs, tiny_models):
    mature = Picture("Mature.jpg", photo(1), {"en": "Cells"}, 400, mature=True)
    serve_web([mature, Picture("Oak.jpg", photo(2), {"en": "Old trees"}, 400)])
    assert api.post(f"/api/books/{book.slug}/gather/", {"source": "openverse"}).status_code == 400
    api.post(f"/api/books/{book.slug}/gather/", {"source": "commons"})
    assert run_jobs()[0].result["notes"] == ["Skipped Mature.jpg: marked as mature"]
    assert gathered() == [("Oak.jpg", "Old trees", "Stand-in", "cc-by-sa")]
    assert Entry.objects.get().collection.name == "Commons for Life"
