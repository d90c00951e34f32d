"""An editor meets no research word between her manuscript and her book, even if she owns the site."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from lxml import html

from enrich_site.models import Job
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.curation import act, give_scores
from tests.factories.ownership import site_owner

RESEARCH_WORDS = re.compile(
    r"[βτ]|\bWIT\b|\.npy|pixels only|(?i:\b(?:gold|runs?|campaigns?|raters?|encoders?|vectors?|embeddings?|"
    r"checkpoints?|training|alignment|evaluate|profile|regression|systems?|clipcap|caption sets?)\b)"
)
SHOWN_TEXT = "//body//text() | //@placeholder | //@title | //@aria-label | //@data-confirm"
MANUSCRIPT = b"# Sound\n\n## Echoes\n\nA cliff throws sound back.\n\n## Pitch\n\nShort strings sound high.\n"


@pytest.fixture
def owner(db):
    return site_owner()


@pytest.fixture
def owner_client(owner):
    client = Client()
    client.force_login(owner)
    return client


def page_at(client, address):
    response = client.get(address)
    assert response.status_code == 200, address
    return html.document_fromstring(response.text)


def research_words(client, addresses):
    found = {}
    for address in addresses:
        words = RESEARCH_WORDS.findall(" ".join(page_at(client, address).xpath(SHOWN_TEXT)))
        if words:
            found[address] = words
    return found


def links(client, address):
    return set(page_at(client, address).xpath("//main//a/@href"))


def test_an_empty_site(owner_client):
    routes = ["home", "books:list", "books:import", "bank:list", "bank:collections", "bank:upload", "jobs:list"]
    assert research_words(owner_client, [reverse(route) for route in routes]) == {}


def test_the_home_page_is_the_upload_and_leads_to_the_outline(owner_client, run_jobs):
    [form] = page_at(owner_client, "/").xpath("//main//form")
    assert form.xpath(".//input[@type='file']/@name") == ["file"]
    owner_client.post(form.action, {"file": SimpleUploadedFile("sound.md", MANUSCRIPT)})
    run_jobs()
    job = Job.objects.get(function="books.preview")
    assert research_words(owner_client, [job.get_absolute_url(), job.result["url"]]) == {}


def test_a_book_from_its_contents_to_its_export(owner, owner_client):
    photos = make_entries(3, caption="Blobs {}", author="A. Author", licence="CC BY 4.0", first_seed=100)
    book = make_book(figures=0)
    section = book.sections.first()
    of_book = [reverse(route, args=[book.slug]) for route in ("books:detail", "curation:book", "export:book")]
    assert research_words(owner_client, of_book) == {}

    give_scores(book, photos, {"1.1/1": {0: 0.9, 1: 0.6}, "1.1/2": {2: 0.7}})
    act(book, owner, "accept", photos[0])
    addresses = ["/", reverse("books:list"), *of_book, section.get_absolute_url()]
    for name in ("section", "edit", "upload", "search", "candidates"):
        query = {"subsection": "1.1/1", "entry": photos[0].pk}
        addresses.append(reverse(f"curation:{name}", args=[book.slug, section.pk], query=query))
    addresses += [reverse("bank:list"), reverse("bank:collections"), photos[0].image.get_absolute_url()]
    addresses.append(reverse("bank:collection", args=[photos[0].collection.slug]))
    assert research_words(owner_client, addresses) == {}


def test_the_walk_would_notice_them(owner_client):
    assert research_words(owner_client, [reverse("research:site")])


def test_every_research_tool_is_one_link_from_a_research_page(owner_client):
    book = make_book()
    of_site = ["runs:list", "campaigns:list", "results:list", "training:list", "captions:list", "web:gather"]
    of_site += ["counts:page", "alignment:truths", "admin:index"]
    assert {reverse(route) for route in of_site} <= links(owner_client, reverse("research:site"))
    of_book = ["runs:book", "profile:book", "ranking:evaluate", "alignment:book"]
    offered = links(owner_client, reverse("research:book", args=[book.slug]))
    assert {reverse(route, args=[book.slug]) for route in of_book} <= offered


def test_an_editor_is_offered_only_tools_that_are_open_to_her(editor_client):
    book = make_book()
    for address in (reverse("research:site"), reverse("research:book", args=[book.slug])):
        for link in links(editor_client, address):
            assert editor_client.get(link).status_code == 200, link


def test_a_researcher_can_still_curate_with_another_caption_set(owner_client):
    address = reverse("curation:book", args=[make_book().slug])
    assert page_at(owner_client, address).xpath("//input[@name='caption_set']/@value") == ["original"]
    offered = page_at(owner_client, f"{address}?captions").xpath("//select[@name='caption_set']/option/text()")
    assert offered == ["As imported", "None: pixels only"]
