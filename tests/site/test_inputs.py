import json

import pytest
from django.test import RequestFactory
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from hypothesis import given
from hypothesis import strategies as st

from enrich_site.errors import InputError
from enrich_site.inputs import check_body
from tests.factories.books import make_book
from tests.factories.rater import make_campaign

pytestmark = pytest.mark.postgres
JSON = "application/json"
FORM = "application/x-www-form-urlencoded"


@pytest.fixture
def campaign(researcher):
    return make_campaign(researcher=researcher, slug="study", state="draft")


def question(text):
    return json.dumps([{"key": "job", "text": text, "kind": "text"}])


def multipart(**fields):
    return encode_multipart(BOUNDARY, fields)


@pytest.mark.parametrize(
    ("content_type", "body", "cause"),
    [
        (JSON, f'{{"questionnaire": {question(chr(0))}}}', "“questionnaire” holds a null character"),
        (JSON, f'{{"questionnaire": {question(chr(0xD83D))}}}', "“questionnaire” holds half of a surrogate pair"),
        (JSON, r'{"practice": {"\udc00": 1}}', "surrogate"),
        (f"{JSON}; charset=utf-16", r'{"name": "\u0000"}'.encode("utf-16"), "null"),
        (f"{JSON}; charset=utf-7", b'{"name": "+2D0-"}', "surrogate"),
        (f"{JSON}; charset=hex", b"7b7d", "cannot be read"),
        ("*/*", r'{"name": "\u0000"}', "Content-Type"),
        (FORM, "name=a%00b", "“name” holds a null character"),
        (FORM, "a%00=b", "null"),
        (MULTIPART_CONTENT, multipart(name="a\0b"), "“name” holds a null character"),
        (MULTIPART_CONTENT, multipart(questionnaire=question("\0")), "“questionnaire” holds a null character"),
        (MULTIPART_CONTENT, multipart(practice="[" * 5000), "levels deep"),
        ("multipart/form-data", "no boundary", "cannot be read"),
        (JSON, "[" * 5000, "levels deep"),
        (JSON, '{"practice": ' + "[" * 40 + "]" * 40 + "}", "levels deep"),
        (JSON, json.dumps({"questions": [0] * 20_001}), "20,000 values"),
        (FORM, "a=1&" * 20_001, "20,000 values"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_body_that_cannot_be_stored_is_refused_with_its_cause(api, campaign, content_type, body, cause):
    body = body if isinstance(body, bytes) else body.encode()
    reply = api.generic("PATCH", "/api/campaigns/study/", body, content_type=content_type)
    assert reply.status_code == 400
    assert cause in reply.json()["detail"]


def test_good_text_passes_in_json_and_in_a_form(api, campaign):
    text = r'😀 \u0000 is written so, ["{'
    reply = api.patch("/api/campaigns/study/", {"guidelines": text + ",[" * 20_001})
    assert reply.status_code == 200, reply.json()
    assert api.patch("/api/campaigns/study/", {"name": text}, format="multipart").status_code == 200
    campaign.refresh_from_db()
    assert (campaign.name, campaign.guidelines) == (text, text + ",[" * 20_001)


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/books/a%00/", {}),
        ("/sign-in/?next=%00", {}),
        ("/sign-in/?next=%2B2D0-", {"Content-Type": "text/plain; charset=utf-7"}),
        ("/api/books/", {"Authorization": "Token a\0"}),
        ("/books/", {"Cookie": r'enrich_session="abcdefgh\000"'}),
    ],
)
def test_a_head_that_cannot_be_stored_is_refused(client, db, path, headers):
    reply = client.get(path, headers=headers)
    assert reply.status_code == 400
    assert "cannot be stored" in reply.text


def test_a_page_names_the_field(client, db):
    reply = client.post("/sign-in/", {"username": "a\0", "password": "b"})
    assert (reply.status_code, "“username” holds a null character" in reply.text) == (400, True)


def test_json_past_the_size_limit_gets_413(api, campaign, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20
    reply = api.patch("/api/campaigns/study/", {"guidelines": "a" * 2**20})
    assert (reply.status_code, "1 MB" in reply.json()["detail"]) == (413, True)


@pytest.mark.parametrize("systems", [[0] * 19_000, ["a" * 100_000]], ids=["many", "long"])
def test_an_error_reply_stays_short(api, systems):
    reply = api.post(f"/api/books/{make_book(sections=1).slug}/runs/", {"systems": systems})
    assert reply.status_code == 400
    assert "not a valid choice" in reply.json()["systems"]["0"][0]
    assert len(reply.content) < 5000


TEXTS = st.text(st.sampled_from('a"\\,[{\0\ud800😀'), max_size=4)
VALUES = st.recursive(TEXTS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner))


@given(VALUES)
def test_json_is_refused_exactly_when_it_cannot_be_stored(value):
    written = json.dumps(value, ensure_ascii=False).replace("\\\\", "")
    unstorable = "\ud800" in written or "\\u0000" in written
    try:
        check_body(RequestFactory().post("/", json.dumps(value), content_type=JSON))
    except InputError:
        assert unstorable
    else:
        assert not unstorable
