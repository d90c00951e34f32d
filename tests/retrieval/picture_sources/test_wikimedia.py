import json
import re
from itertools import pairwise

import pytest

from enrich_site.errors import InputError
from retrieval.wikimedia.client import Article, Wikipedia
from retrieval.wikimedia.markup import ShownPicture, shown_pictures
from tests.factories.wikipedia import figure

LAG = json.dumps({"error": {"code": "maxlag", "info": "Waiting for a replica"}}).encode()


@pytest.fixture
def client(wikipedia):
    wikipedia.searches["cell"] = list("ABCDEFG")
    with Wikipedia() as client:
        yield client


def gaps(wikipedia):
    return [later[0] - earlier[0] for earlier, later in pairwise(wikipedia.requests)]


def test_search_continues_up_to_its_limit_at_the_allowed_pace(wikipedia, client):
    assert [article.title for article in client.search('"Cell"?', 5)] == list("ABCDE")
    assert len(wikipedia.requests) == 3
    assert min(gaps(wikipedia)) >= 60 / 200
    headers = wikipedia.requests[0][2]
    assert re.fullmatch(r"Enrich/\S+ \(operator@example.org\) httpx/\S+", headers["User-Agent"])
    assert headers["Accept-Encoding"] == "gzip"


def test_it_waits_as_long_as_it_is_told_or_else_doubles(wikipedia, client):
    answers = iter([(429, {}, b""), (429, {}, b""), (429, {"Retry-After": 33}, b""), (200, {"Retry-After": 7}, LAG)])
    wikipedia.trouble = lambda _: next(answers, None)
    assert client.search("cell", 1) == [Article("A", "")]
    assert gaps(wikipedia) == pytest.approx([5, 10, 33, 7])


def test_it_rests_after_a_slow_query(wikipedia, client):
    wikipedia.trouble = lambda _: wikipedia.clock.sleep(2)
    client.search("cell", 3)
    assert gaps(wikipedia) == pytest.approx([2 + 5])


@pytest.mark.parametrize(("status", "cause"), [(429, "too busy"), (403, "contact address"), (400, "400")])
def test_a_lasting_refusal_is_explained(wikipedia, client, status, cause):
    wikipedia.trouble = lambda _: (status, {}, b"No")
    with pytest.raises(InputError, match=cause):
        client.search("cell", 1)


def test_nothing_is_sent_without_a_contact_or_to_a_made_up_host(wikipedia, settings):
    with pytest.raises(InputError, match="not the code"):
        Wikipedia("example.org/")
    settings.WIKIMEDIA_CONTACT = ""
    with pytest.raises(InputError, match="contact address"):
        Wikipedia().search("cell", 1)
    assert not wikipedia.requests


@pytest.mark.parametrize("stem", ["Cell", "Клетка под микроскопом " * 3])
def test_file_details_are_merged_over_requests_and_responses(wikipedia, client, stem):
    wikipedia.PER_RESPONSE = 30
    names = [f"{stem} {number}.jpg" for number in range(70)]
    for name in names[1:]:
        wikipedia.add_file(name, b"x")
    infos = client.file_infos(names)
    assert list(infos) == names[1:]
    assert {(info.author, info.licence, info.unusable) for info in infos.values()} == {("A & B", "CC BY-SA 4.0", "")}
    assert max(len(path) for _, path, _ in wikipedia.requests) < 8000


def test_pictures_are_found_in_both_markups():
    def legacy(name, width=120):
        return f'<a href="/wiki/Datei:{name}" class="mw-file-description"><img alt="Alt" width="{width}"></a>'

    article = f"""
        {figure("Zelle ä?.jpg", 'A <b>cell</b><br>wall<sup class="mw-ref reference">[1]</sup>')}
        <figure>{legacy("Old_one.png")}<figcaption>Legacy</figcaption></figure>
        <ul><li class="gallerybox"><div>{legacy("G.jpg")}</div><div class="gallerytext">In a gallery</div></li></ul>
        <table class="infobox"><tr><td>{legacy("I.jpg")}<div class="infobox-caption">In a box</div></td></tr></table>
        <p>{legacy("Flag.svg", 23)} <span class="mwe-math-element"><img src="f.svg" width="200"></span></p>
        <div class="navbox">{legacy("Navigation.jpg")}</div>"""
    assert shown_pictures(article.encode()) == [
        ShownPicture("Zelle ä?.jpg", "A cell wall"),
        ShownPicture("Old one.png", "Legacy", "Alt"),
        ShownPicture("G.jpg", "In a gallery", "Alt"),
        ShownPicture("I.jpg", "In a box", "Alt"),
    ]


def test_saved_articles_give_each_thumbnail_with_its_caption(shared):
    articles = sorted((shared / "data/formats").glob("wikipedia-*.html"))
    assert articles
    for path in articles:
        captions = re.findall(r'</a><figcaption>|class="thumbcaption"', path.read_text())
        assert sum(bool(shown.caption) for shown in shown_pictures(path.read_bytes())) >= len(captions) > 0
