import numpy as np
import pytest
from django.urls import reverse

from retrieval.bank import text_search
from retrieval.bank.store import NewPicture
from retrieval.bank.word_search import pictures_with_words
from retrieval.encoders.registry import find_encoder, load
from retrieval.encoders.store import save_image_vectors
from retrieval.models.images import Entry, Image
from retrieval.picture_text.jobs import is_reading
from retrieval.picture_text.store import Line, save_lines
from tests.factories.bank import make_entries, photo, store

pytestmark = pytest.mark.django_db
LIST = reverse("bank:list")


def label(entry, *lines):
    save_lines({entry.image_id: [Line(text, 0.9, 0.1) for text in lines]})


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("golgi", True),
        ("Vesicle, GOLGI", True),
        ("a golgi", True),
        ("клетка", True),
        ("细胞", True),
        ("émile durand", True),
        ("fern", True),
        ("olgi", False),
        ("vesic", False),
        ("golgi nucleus", False),
        ("a", False),
        ("%_ (.*) \\", False),
    ],
)
def test_it_takes_whole_words_in_any_case(query, found):
    entry = store(NewPicture("a.jpg", photo(), caption="A fern", author="Émile Durand"))[0]
    label(entry, "Golgi body", "Vesicles", "КЛЕТКА", "动物细胞膜")
    assert pictures_with_words(query, Entry.objects.all()) == ({entry.image_id} if found else set())


def give_cosines(entries, text, cosines):
    """Store vectors that have these cosines with the text."""
    query = load(find_encoder()).texts([text])[0].astype(np.float64)
    across = np.roll(query, 1) - (np.roll(query, 1) @ query) * query
    across /= np.linalg.norm(across)
    vectors = [cosine * query + np.sqrt(1 - cosine**2) * across for cosine in cosines]
    save_image_vectors(find_encoder(), [entry.image_id for entry in entries], np.array(vectors))


@pytest.fixture
def floors(tiny_models, monkeypatch):
    monkeypatch.setitem(text_search.FLOORS, find_encoder().name, text_search.Floors(shown=0.2, good=0.5))


def search(api, text, **filters):
    reply = api.get("/api/pictures/search/", {"text": text, **filters}).json()
    return [hit["entry"]["name"] for hit in reply["hits"]], reply["weak"]


@pytest.mark.postgres
@pytest.mark.usefixtures("floors")
def test_words_come_first_even_without_a_vector_and_the_floor_drops_the_rest(api):
    entries = make_entries(6)
    give_cosines(entries[:3], "fern", [0.1, 0.6, 0.05])
    give_cosines(entries[3:4], "fern", [0.15])
    for entry in entries[2:]:
        label(entry, "Fern")
    Image.objects.filter(pk=entries[5].image_id).update(blocked=True)

    assert search(api, "fern") == (["photo-3.jpg", "photo-2.jpg", "photo-4.jpg", "photo-1.jpg"], False)
    assert search(api, "fern", licence="cc0") == ([], False)


@pytest.mark.usefixtures("floors")
def test_many_captions_with_the_word_leave_room_for_a_better_picture():
    captioned = make_entries(3, caption="A fern")
    better = make_entries(1, first_seed=3)
    give_cosines(captioned + better, "fern", [0.3, 0.4, 0.1, 0.9])
    matches = text_search.search_by_text("fern", None, [], limit=2)
    assert list(matches.scores) == [captioned[1].image_id, better[0].image_id]


@pytest.mark.usefixtures("floors")
def test_it_says_when_nothing_fits(api, editor_client, monkeypatch):
    monkeypatch.setattr(text_search, "MOST_WEAK_HITS", 1)
    give_cosines(make_entries(2), "fern", [0.3, 0.4])
    give_cosines(make_entries(1, "Far", first_seed=2), "fern", [0.1])

    assert search(api, "fern") == (["photo-1.jpg"], True)
    assert "No picture fits “fern” well" in editor_client.get(LIST, {"text": "fern"}).text
    assert "No picture matches" in editor_client.get(LIST, {"text": "fern", "collection": "far"}).text


def test_the_pages_and_the_api_show_what_was_read_and_what_is_left(editor_client, api, settings):
    settings.READ_PICTURE_TEXT = True
    read, unread = make_entries(2)
    label(read, "a <b> c", "Nucleus")

    assert "a &lt;b&gt; c · Nucleus" in editor_client.get(read.image.get_absolute_url()).text
    assert api.get(f"/api/images/{read.image_id}/").json()["text"] == "a <b> c\nNucleus"
    assert api.get(f"/api/images/{unread.image_id}/").json()["text"] is None
    assert "The text in 1 picture is still to be read" in editor_client.get(LIST).text

    assert "Go on reading" in editor_client.post(reverse("bank:reading"), {"pause": ""}, follow=True).text
    assert not is_reading()
    assert "Pause reading" in editor_client.post(reverse("bank:reading"), follow=True).text
    assert is_reading()
