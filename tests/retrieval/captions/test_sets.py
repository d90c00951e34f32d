import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from enrich_site.errors import InputError
from enrich_site.models import Job
from retrieval.bank.store import NewPicture
from retrieval.captions import writing
from retrieval.captions.importing import import_captions
from retrieval.captions.jobs import draft_alt
from retrieval.captions.sentences import first_sentence
from retrieval.captions.sets import save_captions
from retrieval.models.images import Caption
from tests.factories.bank import make_entries, photo, store

pytestmark = pytest.mark.django_db


def texts(name):
    return dict(Caption.objects.filter(set_name=name).values_list("image__entries__name", "text"))


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (" In this image we can see a map of the U.S. in 1850. It is old.", "A map of the U.S. in 1850."),
        ("The image is a graph.", "A graph."),
        ("The image is blurred.", "The image is blurred."),
        ("", ""),
    ],
)
def test_a_caption_is_one_sentence_without_preamble(text, sentence):
    assert first_sentence(text) == sentence


@pytest.mark.postgres
def test_a_csv_finds_pictures_by_name_and_says_what_it_could_not_place():
    store(*(NewPicture(name, photo(seed)) for seed, name in enumerate(["x/a.jpg", "y/a.jpg", "y/Bé.jpg", "c.jpg"])))
    rows = "Image;Prediction\nx/a.jpg;One\na.jpg;Which?\nC:\\data\\y\\bé.JPG;Two\nx/a.jpg;Again\nd.jpg;No\nc.jpg;\n"
    count, notes, _ = import_captions(rows.encode(), "max.csv", "IBM MAX")
    assert (count, texts("IBM MAX")) == (2, {"x/a.jpg": "One", "y/Bé.jpg": "Two"})
    assert [note.partition(": ")[2][:14] for note in notes] == [
        *("several pictur", "an earlier row", "no picture has", "the caption is")
    ]


@pytest.mark.parametrize("name", ["Original", "", "by a model"])
def test_an_import_cannot_take_over_another_set(name):
    [entry] = make_entries(1)
    save_captions("by a model", {entry.image_id: "Kept"}, "some/model")
    with pytest.raises(InputError):
        import_captions(b"file,caption\nphoto-0.jpg,New", "a.csv", name)
    assert texts("by a model") == {"photo-0.jpg": "Kept"}


def test_generated_text_is_marked_everywhere_and_through_a_round_trip(researcher_client, api, run_jobs):
    [entry] = make_entries(1)
    file = SimpleUploadedFile("max.csv", b"file,caption\nphoto-0.jpg,=1+1")
    api.post("/api/captions/import/", {"file": file, "name": "max/1"}, format="multipart")
    run_jobs()
    page = reverse("captions:set", query={"name": "max/1"})
    for url in page, reverse("captions:list"), entry.image.get_absolute_url():
        assert ">Generated<" in researcher_client.get(url).text
    download = researcher_client.get(page + "&csv").getvalue()
    assert f"photo-0.jpg,{entry.image_id},'=1+1,yes," in download.decode()
    again = {"file": SimpleUploadedFile("again.csv", download), "name": "again", "by_people": "on"}
    researcher_client.post(reverse("captions:import"), again)
    run_jobs()
    [caption] = api.get("/api/captions/?name=again").json()["results"]
    assert (caption["text"], caption["generated"]) == ("=1+1", True)
    api.delete("/api/captions/sets/?name=again")
    run_jobs()
    assert api.get("/api/captions/sets/").json() == [{"name": "max/1", "size": 1, "generated_count": 1, "model": ""}]


@pytest.mark.parametrize("model", ["tiny_chat_captioner", "tiny_plain_captioner"])
def test_a_hub_model_captions_only_what_the_set_lacks(researcher_client, run_jobs, request, model):
    captioner = request.getfixturevalue(model)
    first, *_ = make_entries(3)
    save_captions("mine", {first.image_id: "Kept"}, captioner)
    researcher_client.post(reverse("captions:write"), {"captioner": captioner, "name": "mine"})
    run_jobs()
    written = texts("mine")
    assert written.pop(first.name) == "Kept"
    assert [len(text.split()) for text in written.values()] == [60, 60]  # all new tokens, and none of the prompt
    assert not Caption.objects.filter(generated=False).exists()


def test_a_model_that_cannot_be_loaded_fails_with_its_name(api, run_jobs, tmp_path):
    make_entries(1)
    api.post("/api/captions/write/", {"captioner": str(tmp_path)})
    assert f"{tmp_path} could not be loaded" in run_jobs(may_fail=True)[0].error


def test_a_draft_is_written_once(editor_client, api, settings, tiny_chat_captioner, monkeypatch):
    settings.CAPTIONER = tiny_chat_captioner
    image, other = (entry.image for entry in make_entries(2))
    save_captions("people", {other.pk: "Not generated"}, "", generated=False)
    editor_client.post(reverse("captions:draft", args=[image.pk]))
    text = Caption.objects.get(set_name="smol", generated=True).text
    monkeypatch.delattr(writing, "write_draft")
    assert api.post("/api/captions/draft/", {"image": image.pk}).json()["text"] == text
    assert writing.stored_drafts([image.pk, other.pk]) == {image.pk: text}


def test_a_draft_waits_in_another_lane_than_searches(db, monkeypatch):
    monkeypatch.setattr(writing, "write_draft", lambda sha256: Job.objects.get().lane)
    assert draft_alt(make_entries(1)[0].image) == "draft"


def test_editors_read_sets_but_start_no_model(editor_client):
    assert editor_client.get("/api/captions/sets/").status_code == 200
    pages = [reverse(f"captions:{name}") for name in ("write", "import", "checkpoint", "train", "delete")]
    for url in *pages, "/api/captions/write/", "/api/clipcap/train/", "/api/clipcap/import/":
        assert editor_client.post(url).status_code == 403
    assert not Job.objects.exists()
