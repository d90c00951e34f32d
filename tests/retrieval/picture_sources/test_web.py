import json
from dataclasses import asdict

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from enrich_site.errors import InputError
from retrieval.licences import parse_licence
from retrieval.picture_sources.base import Candidate
from retrieval.picture_sources.web import WebPictures
from retrieval.wikimedia.addresses import WikiFile, file_at
from retrieval.wikimedia.contact import NoContactError
from retrieval.wikimedia.files import read_file_info
from tests.factories.bank import photo
from tests.factories.wikipedia import loopback_server
from tests.web_stand_in.library import Picture
from tests.web_stand_in.replies import as_json


@pytest.fixture
def pictures():
    return [
        Picture("Sea.jpg", photo(1), {"en": "Waves & foam", "es": "Ondas del mar"}, 448),
        Picture("Rope.svg", photo(2), {"en": "Waves on a rope", "es": "Ondas en una cuerda"}, 200),
        Picture("Sound.jpg", photo(3), {"en": "Waves of sound"}),
        Picture("Logo.jpg", photo(4), {"en": "Waves"}, metadata={"NonFree": "true"}),
        Picture("Icon.jpg", photo(5), {"en": "Waves"}, 48),
        Picture("Surfer.jpg", photo(6), {"en": "Waves"}, metadata={"Restrictions": "personality"}),
        Picture("Bad.jpg", photo(7), {"en": "Waves"}, mature=True),
        Picture("Beach.jpg", photo(8), {"en": "Waves"}, metadata={"Categories": "Beaches|Nude people"}),
    ]


@pytest.fixture
def web(serve_web, pictures):
    return serve_web(pictures)


@pytest.fixture
def english(web):
    with WebPictures("en") as sources:
        yield sources


def test_suggestions_come_in_the_books_language_and_in_english_without_a_download(web):
    with WebPictures("es") as sources:
        found = sources.suggest("ondas")
        assert web.counts == {"query": 4, "article": 2}
        sources.suggest("ondas", sources=["wikipedia", "openverse"])
        assert len(web.requests) == 6
    assert [(each.reference, each.caption, each.caption_language) for each in found.candidates] == [
        ("wikipedia:es:Sea.jpg", "Ondas del mar", "es"),
        ("wikipedia:es:Rope.svg", "Ondas en una cuerda", "es"),
        ("wikipedia:es:Sound.jpg", "Waves of sound", "en"),
    ]
    assert [each.description_language for each in found.candidates] == ["es", "es", "en"]
    assert "gsrsearch=waves" in web.requests[-1].path
    sea = found.candidates[0]
    assert (sea.title, sea.author, sea.licence, sea.width, sea.height) == ("Sea", "Stand-in", "CC BY-SA 4.0", 448, 336)
    assert Candidate(**json.loads(json.dumps(asdict(sea)))) == sea
    assert not web.refusals


def test_a_persons_search_has_restricted_pictures_and_says_so(english):
    restrictions = {each.name: each.restriction for each in english.search("waves").candidates if each.restriction}
    assert restrictions == {
        "Surfer.jpg": "marked as restricted: personality",
        "Bad.jpg": "marked as mature",
        "Beach.jpg": "marked as mature",
    }
    assert english.search("nonsense").candidates == english.search("?").candidates == []


def test_each_source_gives_a_thumbnail_now_and_the_full_size_from_a_reference(web, english):
    candidates = [each for each in english.search("sound").candidates if each.title == "Sound"]
    candidates.append(english.look_up("commons:Sound.jpg"))
    assert [each.source for each in candidates] == ["wikipedia", "openverse", "commons"]
    thumbnails = english.thumbnails(candidates)
    with WebPictures("en") as later:
        for candidate in candidates:
            picture = later.full_size(candidate.reference)
            assert len(picture.data) > 2 * len(thumbnails[candidate.reference]) > 0
            assert (picture.author, picture.source) == ("Stand-in", candidate.page_url)
            assert parse_licence(picture.licence).code in ("cc-by-sa", "cc-by-nc")
    assert not web.refusals
    told_the_address = {request.service for request in web.requests if "operator@" in request.agent}
    assert told_the_address == {"wikipedia", "commons", "media"}


@pytest.mark.parametrize("reference", ["x", "commons:A|B", "commons:Logo.jpg", "wikipedia:a/b:A.jpg", "openverse:../x"])
def test_a_bad_reference_is_refused(web, english, reference):
    with pytest.raises(InputError):
        english.full_size(reference)
    assert set(web.counts) <= {"query"}


def test_openverses_files_pass_the_guards_and_its_originals_come_from_commons(web, pictures, english, monkeypatch):
    reference = f"openverse:{pictures[0].identifier}"
    reached = []
    with loopback_server(lambda request: reached.append(request) or (200, {}, photo(9))) as private:
        pictures[0].url = private
        with pytest.raises(InputError, match="private address"):
            english.full_size(reference)
    assert not reached
    pictures[0].url = "https://upload.wikimedia.org/wikipedia/commons/a/ab/Sea.jpg"
    monkeypatch.setattr("retrieval.picture_sources.openverse.download", None)  # That address is never fetched.
    assert english.full_size(reference).name == "Sea.jpg"
    assert "/330px-Sea.jpg" in web.requests[-1].path


@pytest.mark.parametrize("service", ["wikipedia", "commons", "openverse"])
@pytest.mark.parametrize("reply", [(503, {}, b""), (200, {}, b"<html>"), as_json({"query": [1], "results": [1]})])
def test_when_one_source_fails_the_others_go_on_at_once(web, english, service, reply):
    web.trouble = lambda path: reply if path.startswith(f"/{service}/") else None
    found = english.search("sound")
    (problem,) = found.problems
    assert service in problem.lower()
    assert {each.source for each in found.candidates} - {service}
    assert english.search("rope").problems == [problem]
    assert sum(request.service == service for request in web.requests) == 1
    assert web.clock.now < 5


@pytest.mark.parametrize(("status", "problems"), [(200, 0), (404, 0), (500, 1)])
def test_a_refused_article_is_a_problem_but_an_empty_or_missing_one_is_not(web, english, status, problems):
    web.trouble = lambda path: (status, {}, b" ") if "/page/html/" in path else None
    found = english.suggest("waves")
    assert len(found.problems) == problems
    assert {each.source for each in found.candidates} == {"commons"}


def test_a_throttled_site_sends_nothing_until_it_may(web, english):
    web.throttled["wikipedia"] = 120
    found = english.search("sound")
    assert [problem.partition(". ")[2] for problem in found.problems] == ["Try again in about 2 min."] * 2
    assert web.counts == {"query": 1, "openverse": 1}
    web.throttled.clear()
    web.clock.sleep(120)
    assert english.search("sound").problems == []


def test_nothing_is_sent_to_any_source_without_a_contact(web, settings, pictures, english):
    settings.WIKIMEDIA_CONTACT = ""
    with pytest.raises(NoContactError):
        english.search("waves")
    with pytest.raises(NoContactError):
        english.full_size(f"openverse:{pictures[0].identifier}")
    assert not web.requests


def test_a_pasted_address_is_one_candidate(web, english):
    (sea,) = english.search(" https://commons.wikimedia.org/wiki/File:Sea.jpg ").candidates
    assert (sea.reference, sea.description) == ("commons:Sea.jpg", "Waves & foam")
    with pytest.raises(InputError, match="not the address of a picture"):
        english.search("https://photos.example/Sea.jpg")
    assert len(web.requests) == 1


def test_addresses_are_read_in_every_form():
    name = "Caf%C3%A9_(1).svg"
    languages = {
        f"https://commons.wikimedia.org/wiki/File:{name}?uselang=de#Summary": "",
        f"commons.m.wikimedia.org/w/index.php?title=File:{name}&oldid=1": "",
        f"https://commons.wikimedia.org/wiki/Special:FilePath/{name}": "",
        f"https://upload.wikimedia.org/wikipedia/commons/a/ab/{name}": "",
        f"//thumb.wikimedia.org/wikipedia/commons/thumb/a/ab/{name}/960px-{name}.png?utm_source=x": "",
        f"https://upload.wikimedia.org/wikipedia/en/a/ab/{name}": "en",
        f"https://es.wikipedia.org/wiki/Onda#/media/Archivo:{name}": "es",
        f"https://de.m.wikipedia.org/wiki/Datei:{name}": "de",
    }
    for address, language in languages.items():
        assert file_at(address) == WikiFile("Café (1).svg", language), address
    for other in (
        "waves",
        "https://en.wikipedia.org/wiki/Wave",
        "commons.wikimedia.org.example/wiki/File:A.jpg",
        "//[",
    ):
        assert file_at(other) is None


@given(st.integers(61, 5000), st.sampled_from(["60px-A.jpg", "lossy-page1-60px-A.tif.jpg", "60px-60px-A.jpg"]))
def test_only_standard_widths_below_the_files_own_are_asked_for(width, sized):
    info = {"width": width, "mime": "image/jpeg", "thumburl": f"//thumb.example/60px-A.jpg/{sized}?a=60px-"}
    file = read_file_info({"imageinfo": [info]}, "https://wiki.example", "en")
    expected = max(step for step in (60, 120, 250, 330, 500, 960, 1280) if step < width)
    assert file.url == f"https://thumb.example/60px-A.jpg/{sized.replace('60', str(expected), 1)}?a=60px-"


def test_check_sources_agrees_with_replies_as_documented(web, capsys):
    call_command("check_sources", "--words=ondas")
    assert capsys.readouterr().out.count(": as assumed\n") == len(web.requests) == 5


def test_check_sources_says_what_differs(web, capsys):
    results = [web.replies.openverse_result(web.replies.pictures["Sea.jpg"]) | {"mature": None}]
    _, headers, body = as_json({"results": results})
    replies = {
        "/page/html/": (200, {}, b"<p>No figures</p>"),
        "/media/": (200, {}, photo(1)),
        "/openverse/": (200, headers | {"x-ratelimit-limit-anon_burst": "5/min"}, body),
    }
    web.trouble = lambda path: next((reply for part, reply in replies.items() if part in path), None)
    with pytest.raises(CommandError, match="3 of the checks"):
        call_command("check_sources", "--words=ondas")
    printed = capsys.readouterr().out
    for difference in ("no picture with a caption", "96 pixels wide, not 330", "5/min, not 20/min", "have no mature"):
        assert difference in printed
    web.down = {"wikipedia", "commons"}
    with pytest.raises(CommandError, match="5 of the checks"):
        call_command("check_sources", "--words=ondas")
    assert capsys.readouterr().out.count("(status 503)") == 2
