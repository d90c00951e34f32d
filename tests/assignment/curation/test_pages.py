import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from assignment.curation.approved import approved_pictures
from retrieval.models.images import Image, RatingSummary
from tests.factories.bank import photo
from tests.factories.books import make_book
from tests.factories.curation import act, cards_of, give_scores
from tests.factories.ranking import make_confident

HTMX = {"HX-Request": "true"}


def address(book, name):
    return reverse(f"curation:{name}", args=[book.slug, book.sections.first().pk])


def endpoint(book, name=""):
    return f"/api/books/{book.slug}/curation/sections/{book.sections.first().pk}/{name}"


def test_scoring_suggests_no_picture_twice(tiny_models, photos, editor_client, run_jobs, monkeypatch):
    make_confident(monkeypatch)
    book = make_book(figures=0)
    overview = reverse("curation:book", args=[book.slug])
    editor_client.post(overview, {"policy": "commercial", "caption_set": "original", "suggest": ""})
    assert "Finding pictures" in editor_client.get(overview).text
    run_jobs()
    assert "4 to review" in editor_client.get(overview).text
    assert len({card.entry for section in (0, 1) for card in cards_of(book, section)}) == 4


def test_a_failed_scoring_says_why(book, photos, editor_client, run_jobs):
    overview = reverse("curation:book", args=[book.slug])
    assert f'value="{book.collection.slug}"' not in editor_client.get(overview).text  # It has no pictures.
    editor_client.post(overview, {"policy": "commercial", "suggest": ""})
    Image.objects.update(blocked=True)
    run_jobs(may_fail=True)
    assert "no pictures to choose from" in editor_client.get(overview).text


def test_the_page_shows_ratings_and_keeps_captions_as_text(book, photos, editor, editor_client):
    RatingSummary.objects.create(image=photos[0].image, ratings=4, relevance=2.5, unfit=1)
    act(book, editor, "describe", photos[0], caption="<script>x</script>")
    page = editor_client.get(address(book, "section")).text
    assert "Relevance 2.5" in page and "unfit" in page
    assert "&lt;script&gt;x" in page and "<script>x" not in page


def test_a_conflict_gives_back_what_was_typed(book, photos, researcher, editor_client):
    act(book, researcher, "accept", photos[0], caption="Theirs")
    mine = {"version": 0, "action": "accept", "entry": photos[0].pk, "subsection": "1.1/1", "caption": "Mine"}
    page = editor_client.post(address(book, "change"), mine, headers=HTMX).text
    assert "researcher changed this section" in page and ">Mine</textarea>" in page and "“Theirs”" in page
    assert [one.caption for one in approved_pictures(book)] == ["Theirs"]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [({"place": 9}, "only 2 paragraphs"), ({"subsection": "1.2/1"}, "no subsection"), ({"entry": 10**30}, "no longer")],
)
def test_bad_changes_are_refused(book, photos, editor_client, wrong, message):
    change = {"version": 0, "action": "accept", "entry": photos[0].pk} | wrong
    assert message in editor_client.post(address(book, "change"), change, headers=HTMX).text
    assert approved_pictures(book) == []


def test_an_upload_is_placed_with_its_credit(book, editor_client):
    def upload(data):
        file = SimpleUploadedFile("mine.jpg", data)
        fields = {"version": 0, "subsection": "1.1/2", "file": file, "author": "Me", "licence": "cc0"}
        return editor_client.post(address(book, "upload"), fields, headers=HTMX)

    refused = upload(b"not a picture")
    assert refused.status_code == 400 and "mine.jpg" in refused.text
    upload(photo(55))
    card = cards_of(book)[-1]
    assert (card.state, card.subsection.key, card.entry.credit) == ("pinned", "1.1/2", "Me, CC0 1.0")


def test_an_old_address_leads_to_the_revised_book(book, editor_client):
    old = address(book, "section")
    make_book(figures=0, paragraphs=3)
    assert "has been revised" in editor_client.get(old, follow=True).text


def test_a_decision_takes_as_many_queries_in_a_large_book(photos, editor_client):
    counts = []
    for size in (2, 6):
        book = make_book(f"size-{size}", sections=size, subsections=size, figures=0)
        give_scores(book, photos)
        url = address(book, "change")
        change = {"version": 0, "action": "accept", "subsection": "1.1/1"}
        with CaptureQueriesContext(connection) as queries:
            assert "1 accepted" in editor_client.post(url, change | {"entry": photos[0].pk}).text
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_api_curates(book, photos, api):
    assert [card["entry"] for card in api.get(endpoint(book)).json()["cards"]] == [photos[0].pk, photos[3].pk]
    assert api.get(endpoint(book, "candidates/"), {"subsection": "1.1/2"}).json()[0]["entry"] == photos[4].pk
    accept = {"version": 0, "action": "accept", "entry": photos[0].pk}
    review = api.post(endpoint(book, "decisions/"), accept).json()
    assert (review["version"], review["cards"][0]["state"], review["concepts"]["cell wall"]) == (
        1,
        "accepted",
        "pictured",
    )
    assert api.post(endpoint(book, "decisions/"), accept).status_code == 409
    overview = api.put("/api/books/cells/curation/", {"policy": "no-share-alike"}).json()
    assert (overview["policy"], overview["sections"][0]["accepted"]) == ("no-share-alike", 1)
    assert api.post("/api/books/cells/curation/run/").json()["system"] == "curated"
    assert api.post(endpoint(book, "undo/"), {"version": 1}).json()["cards"][0]["state"] == "suggested"
    assert [(one["editor"], one["undone"]) for one in api.get(endpoint(book, "decisions/")).json()] == [
        ("researcher", True)
    ]
