from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from django.utils import timezone

from assignment.curation.revisions import curation_of
from assignment.curation.suggest import store_scores
from assignment.finding import fetching, plan
from assignment.finding.find import NO_WEB, Finding
from assignment.finding.in_use import sections_in_use
from assignment.finding.jobs import find_pictures, queue_finding
from assignment.finding.notices import ASKED_TO_WAIT
from assignment.finding.plan import FindingPlan
from assignment.finding.searches import searches_for
from assignment.learning.visits import note_visit
from assignment.models.curation import Curation
from enrich_site.jobs.queue import cancel
from enrich_site.progress import SILENT, Cancelled, Progress
from retrieval.bank.store import collection_named
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.vector_rows import STORED_FLOAT
from retrieval.models.books import Subsection
from retrieval.models.images import Collection, Entry
from retrieval.models.vectors import Vector
from retrieval.models.web import WebContact
from tests.factories.bank import make_entries
from tests.factories.books import book_from_json
from tests.factories.curation import cards_of, give_scores

pytestmark = pytest.mark.usefixtures("tiny_models")


def press(book, progress=SILENT):
    return Finding(book, timezone.now(), None, progress).run(web=True)


def words_sent(web, service=None):
    sent = []
    for request in web.requests:
        for search in parse_qs(urlsplit(request.path).query).get("gsrsearch", []):
            if service in (None, request.service):
                sent.append(search.partition(" filetype:")[0])
    return sent


def all_but_the_magnet(subsections, *_):
    return np.array([subsection.title != "The magnet" for subsection in subsections])


def test_only_the_words_that_were_shown_are_sent_and_only_for_text_that_teaches(web, book, monkeypatch):
    monkeypatch.setattr(fetching, "teaching_chances", all_but_the_magnet)
    monkeypatch.setattr(fetching, "MOST_THUMBNAILS", 2)
    assert FindingPlan(curation_of(book)).words == ["cell wall", "volcano", "river delta", "magnet"]

    report = press(book)

    assert set(words_sent(web)) == {"cell wall", "volcano", "river delta"}
    assert report.problems == []
    assert sorted(Entry.objects.values_list("caption", "image__width")) == [
        (f"A {topic}", 330) for topic in ("cell wall", "cell wall", "river delta", "river delta", "volcano", "volcano")
    ]
    assert web.counts["media"] == 6
    assert not web.refusals

    web.requests.clear()
    press(book)
    assert web.requests == []

    Collection.objects.get(kind="web").delete()
    assert "volcano" in FindingPlan(curation_of(book)).words


def test_a_section_is_ready_before_the_next_is_searched_and_a_stopped_job_goes_on(web, book):
    class StopAtTheSecondSection(Progress):
        def changed(self):
            if "river delta" in words_sent(web):
                raise Cancelled

    with pytest.raises(Cancelled):
        press(book, StopAtTheSecondSection())
    sections = curation_of(book).sections.order_by("section__position")
    assert [curated.scores is not None for curated in sections] == [True, False]

    web.requests.clear()
    press(book)
    assert set(words_sent(web)) == {"river delta", "magnet"}
    assert not sections.filter(scores=None).exists()


def test_a_section_that_is_opened_half_searched_keeps_its_card_and_gains_the_rest(web, book, editor, monkeypatch):
    monkeypatch.setattr("assignment.finding.find.FIRST_STEP_SECONDS", 0)
    for least_chance in ("FITS", "WEAK"):  # The tiny models are sure of nothing.
        monkeypatch.setattr(f"assignment.curation.suggest.{least_chance}", 1e-9)
    seen = []

    class OpenAtTheFirstSuggestion(Progress):
        def changed(self):
            curated = curation_of(book).sections.order_by("section__position").first()
            if curated.suggested and not seen:
                note_visit(curated, editor)
                seen.extend((card.subsection.key, card.entry, card.place) for card in cards_of(book))

    press(book, OpenAtTheFirstSuggestion())

    cards = [(card.subsection.key, card.entry, card.place) for card in cards_of(book)]
    assert {key for key, _, _ in seen} == {"1.1/1"}
    assert cards[: len(seen)] == seen
    assert {key for key, _, _ in cards[len(seen) :]} == {"1.1/2"}


def test_one_source_goes_on_without_the_other_which_is_asked_at_the_next_press(web, book):
    web.down = {"wikipedia"}
    report = press(book)
    assert report.problems[0].startswith("Wikipedia")
    assert Entry.objects.filter(caption="A magnet").exists()

    web.down = set()
    web.requests.clear()
    assert press(book).problems == []
    assert words_sent(web, "commons") == []
    assert len(words_sent(web, "wikipedia")) == 4
    assert web.counts["media"] == 0


def test_searches_whose_thumbnails_did_not_come_are_made_again(web, book):
    web.down = {"media"}
    assert "file server" in press(book).problems[0]
    web.down = set()
    press(book)
    assert Entry.objects.count() == 8


def test_with_no_connection_the_page_says_so_and_the_bank_is_used(web, book, editor_client, run_jobs):
    [own] = make_entries(1, first_seed=50, caption="A volcano")
    web.down = {"wikipedia", "commons"}
    editor_client.post("/books/cells/find/")
    run_jobs()

    assert NO_WEB in editor_client.get("/books/cells/curate/").text
    assert NO_WEB in editor_client.get(f"/books/cells/curate/{book.sections.first().pk}/").text
    shortlist = curation_of(book).sections.first().scores["candidates"][1]
    assert [candidate[0] for candidate in shortlist] == [own.pk]


def test_nothing_is_sent_without_a_contact_address_or_for_the_bank_alone(web, book, settings, editor_client, run_jobs):
    settings.WIKIMEDIA_CONTACT = ""
    assert "river delta</li>" in editor_client.get("/books/cells/").text
    assert "Give an e-mail address" in editor_client.post("/books/cells/find/", {"address": "me"}).text
    assert editor_client.post("/books/cells/find/", {"bank_only": ""}).status_code == 400
    assert not find_pictures.jobs().exists()

    make_entries(1, first_seed=50, caption="A volcano")
    editor_client.post("/books/cells/find/", {"bank_only": "", "address": "me@example.org"})
    run_jobs()
    assert not curation_of(book).sections.filter(scores=None).exists()
    assert web.requests == []
    assert not WebContact.objects.exists()


def test_what_is_found_joins_the_collections_that_the_book_is_limited_to(web, book):
    curation = curation_of(book)
    curation.bank = {"collections": [collection_named("Empty").slug, "deleted-since"]}
    curation.save()
    make_entries(1, first_seed=50)
    web.down = {"wikipedia", "commons"}
    assert press(book).suggested == 0

    web.down = set()
    press(book)
    assert curation_of(book).bank["collections"] == ["empty", "found-for-cells"]


def test_two_presses_start_one_job(web, book, editor_client, api):
    editor_client.post("/books/cells/find/")
    reply = api.post("/api/books/cells/find/", {"web": True})
    assert reply.json()["id"] == find_pictures.jobs().get().pk
    assert api.get("/api/books/cells/find/").json()["words"][0] == "cell wall"


def test_an_open_section_keeps_its_cards_when_the_book_is_scored_again(book, editor):
    photos = make_entries(4, author="A. Author", licence="CC BY 4.0")
    give_scores(book, photos, {"1.1/1": {0: 0.9, 1: 0.8}, "1.2/1": {2: 0.9, 1: 0.99, 3: 0.8}})
    curation = curation_of(book)
    new_scores = dict(curation.sections.values_list("section", "scores"))
    # By the new scores, the two sections would swap their pictures.
    give_scores(book, photos, {"1.2/1": {0: 0.9}})
    first = curation.sections.order_by("section__position").first()
    first.scores = new_scores[first.section_id]
    first.solved_with = None
    first.suggested = [photos[1].image_id]
    first.save()
    assert [card.entry for card in cards_of(book, 0)] == [photos[1]]
    pressed = timezone.now()
    note_visit(first, editor)

    store_scores(curation, new_scores, {}, SILENT, lambda: sections_in_use(curation, pressed, editor.pk))

    assert [card.entry for card in cards_of(book, 0)] == [photos[1]]
    assert [card.entry for card in cards_of(book, 1)] == [photos[2]]
    assert sections_in_use(curation, timezone.now(), editor.pk) == set()
    assert sections_in_use(curation, timezone.now(), editor.pk + 1) == {first.section_id}


def test_a_long_book_goes_chapter_by_chapter(web, monkeypatch):
    sections = []
    for number, topic in enumerate(["volcano", "magnet", "prism", "lever", "comet"]):
        subsection = {"id": f"{number}/1", "title": topic, "concepts": [topic], "paragraphs": [f"This is a {topic}."]}
        sections.append(
            {"id": str(number), "chapter": f"Part {number // 2}", "title": topic, "subsections": [subsection]}
        )
    book = book_from_json({"title": "Long", "sections": sections})
    monkeypatch.setattr(plan, "MOST_SEARCHES_AT_A_PRESS", 7)
    first = FindingPlan(curation_of(book))
    assert (first.words, first.extent, first.is_partial) == (["volcano", "magnet"], "“Part 0”", True)

    web.down = {"wikipedia"}  # A source that stays down does not hold the book in its first chapter.
    press(book)
    assert set(words_sent(web, "commons")) == {"volcano", "magnet"}
    assert FindingPlan(curation_of(book)).words == ["prism", "lever", "comet"]


@pytest.mark.parametrize(
    ("title", "concepts", "corrected", "expected"),
    [
        ("Lesson 2: The human ear", ["cochlea"], False, ["human ear", "cochlea"]),
        ("When waves meet", ["When waves meet", "interference"], False, ["interference", "when waves meet"]),
        ("3.1 Elongation (2)", [], False, ["elongation"]),
        ("Ann said that she would not come to school today.", ["truancy"], False, ["truancy"]),
        ("Project Falcon", ["falcon wing"], True, ["falcon wing"]),
        ("1848", [], False, []),
    ],
)
def test_search_words(title, concepts, corrected, expected):
    subsection = Subsection(title=title, concepts=concepts, concepts_corrected=corrected)
    searches = searches_for(subsection, 5000, "en")
    assert [search.words for search in searches if search.source == "wikipedia"] == expected


def test_searches_made_in_advance_are_not_repeated_and_leave_out_text_that_teaches_nothing(web, book, monkeypatch):
    sent_while_reading = []

    @contextmanager
    def slow_reading(*_):
        yield lambda: False
        sent_while_reading.append(words_sent(web, "commons"))

    monkeypatch.setattr("assignment.finding.find.FIRST_STEP_SECONDS", 0)
    monkeypatch.setattr(fetching, "teaching_chances", all_but_the_magnet)
    monkeypatch.setattr(fetching, "embedding_meanwhile", slow_reading)
    press(book)

    assert sent_while_reading[0] == ["cell wall", "volcano"]
    assert words_sent(web, "commons") == ["cell wall", "volcano", "river delta"]


def test_the_image_encoder_reads_during_the_searches_only_what_scoring_needs(web, book, monkeypatch):
    def text_vectors():
        rows = Vector.objects.filter(encoder=find_encoder(), kind=Vector.Kind.TEXT)
        return {key: np.frombuffer(data, STORED_FLOAT) for key, data in rows.values_list("key", "data")}

    with monkeypatch.context() as patch:
        patch.setattr(Finding, "_has_pictures", lambda self: False)  # So nothing is scored.
        press(book)
    read_meanwhile = text_vectors()
    Vector.objects.all().delete()
    press(book)  # There is nothing left to search for.
    read_by_scoring = text_vectors()

    assert read_meanwhile.keys() == read_by_scoring.keys()
    for key, vector in read_meanwhile.items():
        assert vector == pytest.approx(read_by_scoring[key], abs=0.01)


@pytest.mark.parametrize(
    ("trouble", "services", "sentence"),
    [("down", {"wikipedia"}, "Wikipedia is too busy"), ("throttled", {"wikipedia": 20}, ASKED_TO_WAIT)],
)
def test_a_source_in_trouble_is_shown_while_the_job_runs(web, book, editor, editor_client, trouble, services, sentence):
    class StopAtTheNotice(Progress):
        def changed(self):
            if Curation.objects.get().web_notices:
                raise Cancelled

    setattr(web, trouble, services)
    job = queue_finding(book, editor, web=True)
    with pytest.raises(Cancelled):
        press(book, StopAtTheNotice())

    assert sentence in editor_client.get("/books/cells/find/progress/").text
    assert sentence in editor_client.get(f"/books/cells/curate/{book.sections.first().pk}/").text

    cancel(job)
    queue_finding(book, editor, web=True)
    assert sentence not in editor_client.get("/books/cells/find/progress/").text
