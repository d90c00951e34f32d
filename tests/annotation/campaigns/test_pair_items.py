import pytest
from django.core.files.base import ContentFile

from annotation.campaigns.editing import create_campaign, update_campaign
from annotation.campaigns.people import exclude
from annotation.campaigns.states import launch
from annotation.models.items import ItemPicture
from enrich_site.errors import InputError
from enrich_site.progress import SILENT
from retrieval.models.images import Image
from tests.factories.bank import make_entries
from tests.factories.books import book_from_markdown
from tests.factories.rater import make_participant, record_page


def pairs(campaign):
    item_pictures = ItemPicture.objects.filter(item__campaign=campaign).order_by("item__position")
    return list(item_pictures.values_list("item__passage__text", "name"))


def from_file(researcher, data, **values):
    make_entries(2)
    return create_campaign(researcher, "Pairs", "screening", pairs_file=ContentFile(data, "pairs.csv"), **values)


@pytest.mark.parametrize(("pairing", "count"), [("section", 3 * 4 * 2), ("subsection", 3 * 4)])
def test_a_book_gives_every_pair_once(researcher, book, pairing, count):
    campaign = create_campaign(researcher, "Pairs", "screening", books=["cells"], pairing=pairing)

    assert len(set(pairs(campaign))) == len(pairs(campaign)) == count
    for passage in campaign.passages.all():
        assert (passage.text, passage.sentences) == (passage.paragraph.text, passage.paragraph.sentences)


def test_citations_pair_a_picture_with_the_paragraph_that_points_to_it(researcher):
    text = "# Mills\n\n## Sails\n\nFlour sells well.\n\nThe sails turn (Figure 1).\n\n(Figure 1).\n\n"
    book = book_from_markdown(text + "![](mill.jpg)\n\nFigure 1. A mill.\n")

    campaign = create_campaign(researcher, "Pairs", "highlighting", books=[book.slug], pairing="citation")

    assert pairs(campaign) == [("The sails turn.", "mill.jpg")]


def test_a_blocked_picture_is_in_no_pair(researcher, book):
    Image.objects.filter(entries__name__contains="1-1-1").update(blocked=True)

    campaign = create_campaign(researcher, "Pairs", "screening", books=["cells"], sections=["1.1"])

    assert {name for _, name in pairs(campaign)} == {"cells/1-2-1.jpg"}


def test_a_sample_follows_its_seed(researcher, book):
    everything = pairs(create_campaign(researcher, "All", "screening", books=["cells"]))
    campaign = create_campaign(researcher, "Some", "screening", books=["cells"], pair_selection="sample", pair_limit=5)
    first = pairs(campaign)

    update_campaign(campaign, researcher, seed=7)
    second = pairs(campaign)
    update_campaign(campaign, researcher, seed=0)

    assert len(first) == 5 and set(first) < set(everything)
    assert first == pairs(campaign) != second
    assert campaign.passages.count() == len({text for text, _ in first})


def test_the_likeliest_pairs_come_first_and_guesses_are_whole_sentences(
    researcher, book, tiny_models, run_jobs, monkeypatch
):
    from retrieval.alignment.screening import guess_sentences, score_pairs

    # Random weights find no picture related to its text.
    monkeypatch.setattr("retrieval.alignment.joint.chance_related", lambda **leads: 1)
    values = {"books": ["cells"], "pair_selection": "likeliest", "pair_limit": 10, "show_guess": True}
    campaign = create_campaign(researcher, "Pairs", "highlighting", **values)
    job, *_ = run_jobs()

    sections = list(book.sections.all())
    scores, guesses = score_pairs(sections, SILENT), guess_sentences(sections, SILENT)
    items = campaign.items.order_by("position")
    assert job.lane == "gpu"
    assert [item.score for item in items] == pytest.approx(sorted(scores.values(), reverse=True)[:10])
    assert any(item.guess for item in items)
    for item in items:
        guessed = guesses.get((item.passage.paragraph_id, item.item_pictures.get().image_id), [])
        assert item.guess == [item.passage.sentences[index] for index in guessed]


def test_highlighting_takes_the_pairs_that_any_counted_screener_passed(researcher, outsider, book):
    screening = create_campaign(researcher, "Screen", "screening", books=["cells"], raters_per_item=3)
    launch(screening)
    items, (ann, bob, spammer) = screening.items.order_by("position"), (make_participant(screening) for _ in range(3))
    for person, verdicts in {ann: ["yes", "no", "no", "yes"], bob: ["no", "out of scope", "no", "yes"]}.items():
        for item, verdict in zip(items, verdicts, strict=False):
            record_page(person, item, {"match": verdict})
    record_page(spammer, items[2], {"match": "yes"})
    exclude(spammer)

    campaign = create_campaign(researcher, "Mark", "highlighting", screening=screening.slug)

    assert sorted(pairs(campaign)) == sorted([pairs(screening)[0], pairs(screening)[3]])
    with pytest.raises(InputError, match="You have no screening"):
        create_campaign(outsider, "Mark", "highlighting", screening=screening.slug)


@pytest.mark.parametrize(
    "data",
    [
        'text,image\n"Café, two.\nLines",photo-0.jpg\nOther,photo-1.jpg\nOther,photo-0.jpg\n'.encode(),
        'My pairs\r\n\r\nPicture;Paragraph\r\nPHOTO-0.JPG;"Café, two.\r\nLines"\r\n;\r\nphoto-1.jpg;Other\r\n'
        "photo-1.jpg;Other\r\nphoto-0.jpg;Other\r\n".encode("utf-16"),
    ],
)
def test_a_file_gives_the_same_pairs_however_it_was_saved(researcher, data):
    campaign = from_file(researcher, data)

    assert pairs(campaign) == [("Café, two.\nLines", "photo-0.jpg"), ("Other", "photo-1.jpg"), ("Other", "photo-0.jpg")]
    assert campaign.passages.count() == 2


@pytest.mark.parametrize(
    ("data", "values", "message"),
    [
        (
            b"text,image\nOne,photo-0.jpg\nTwo,lost.jpg\n",
            {},
            "pairs.csv, line 3: no picture was imported as “lost.jpg”",
        ),
        (b"text,image\n,photo-0.jpg\n", {}, "line 2: a pair needs both"),
        (b"text,image\n", {}, "no pairs"),
        (b"words,image\nOne,photo-0.jpg\n", {}, "column 'text'"),
        (b"text,image\nOne,photo-0.jpg\n", {"pair_selection": "sample"}, "how many"),
        (b"text,image\nOne,photo-0.jpg\n", {"pair_selection": "likeliest"}, "imported book"),
        (b"text,image\nOne,photo-0.jpg\n", {"books": ["cells"]}, "one source"),
        (b"text,image\nOne,photo-0.jpg\n", {"questions": [{"key": "a", "text": "A?", "kind": "text"}]}, "“match”"),
    ],
)
def test_a_bad_file_or_choice_is_refused_with_its_cause(researcher, data, values, message):
    with pytest.raises(InputError, match=message):
        from_file(researcher, data, **values)
