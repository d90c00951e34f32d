import pytest
from django.urls import reverse

from enrich_site.models import User
from retrieval.models.web import WebContact
from retrieval.wikimedia.contact import WHAT_IS_SENT, contact_address, give_contact, has_contact
from tests.conftest import client_of

PAGE = "/gather/contact/"


def test_an_editor_gives_the_address_once_and_comes_back(editor_client, editor):
    assert "Agree and go on" in editor_client.get(reverse("books:import")).text
    assert "Give an e-mail address" in editor_client.post(PAGE, {"address": "Ada\r\nLovelace"}).text
    assert not has_contact()
    assert editor_client.post(PAGE, {"address": "ada@example.org", "next": "/books/import/"}).url == "/books/import/"
    assert "Fetch the article" in editor_client.get(reverse("books:import")).text
    editor_client.post(PAGE, {"address": "second-tab@example.org"})
    assert editor_client.post(PAGE, {"withdraw": "", "version": ""}).status_code == 403
    stored = WebContact.objects.values_list("address", "told", "given_by").get()
    assert stored == ("ada@example.org", WHAT_IS_SENT, editor.pk)


@pytest.mark.parametrize("page", ["//other.example/", "https://other.example/", "logout"])
def test_it_leads_only_to_this_sites_pages(editor_client, page):
    assert editor_client.post(PAGE, {"address": "https://school.example", "next": page}).url == "/gather/"


def test_the_owner_changes_and_withdraws_what_their_page_showed(editor):
    give_contact("ada@example.org", editor)
    owner = client_of(User.objects.create_superuser("head"))
    first = owner.get(PAGE).context["version"].value
    owner.post(PAGE, {"address": "head@example.org", "version": first})
    assert owner.post(PAGE, {"withdraw": "", "version": first}).status_code == 409
    assert contact_address() == "head@example.org"
    owner.post(PAGE, {"withdraw": "", "version": owner.get(PAGE).context["version"].value})
    assert not has_contact()


def test_the_operators_setting_wins(editor, settings):
    give_contact("ada@example.org", editor)
    settings.WIKIMEDIA_CONTACT = "operator@example.org"
    assert contact_address() == "operator@example.org"
