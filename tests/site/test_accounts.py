from datetime import timedelta
from unittest import mock

import pytest
from django.contrib.contenttypes.models import ContentType
from django.db import IntegrityError, transaction
from django.test import Client
from django.utils import timezone

from enrich_site.accounts.forms import FAILURES_PER_NAME_AND_ADDRESS
from enrich_site.accounts.people import ensure_owner, sign_in_path
from enrich_site.models import User
from tests.factories.campaigns import submit
from tests.factories.rater import rating_campaign

pytestmark = pytest.mark.django_db
PASSWORD = "seven quiet herons"


def signed_in(client):
    return client.get("/account/").status_code == 200


def add_person(owner_client, name):
    return owner_client.post("/people/", {"username": name, "role": "editor"}, follow=True)


def link_works(link):
    return Client().get(link, follow=True).context["validlink"]


@pytest.fixture
def owner_client(client):
    client.force_login(ensure_owner())
    return client


def test_the_owner_has_no_password_and_a_link_works_once(client):
    owner = ensure_owner()
    assert not owner.has_usable_password()
    link = sign_in_path(owner)
    second = Client()
    client.get(link)
    second.get(link)
    assert (signed_in(client), signed_in(second)) == (True, False)


@pytest.mark.postgres
def test_failed_sign_ins_are_limited_per_address(client, researcher):
    researcher.set_password(PASSWORD)
    researcher.save()
    right = {"username": "researcher", "password": PASSWORD}
    for _ in range(FAILURES_PER_NAME_AND_ADDRESS + 1):
        assert Client().post("/sign-in/", right).status_code == 302
    for _ in range(FAILURES_PER_NAME_AND_ADDRESS):
        client.post("/sign-in/", right | {"password": "wrong"})
    assert "Too many failed attempts" in client.post("/sign-in/", right).text
    assert client.post("/sign-in/", right, REMOTE_ADDR="127.0.0.2").status_code == 302


def test_the_admin_has_no_sign_in_form_of_its_own(client):
    assert client.post("/admin/login/").url.startswith("/sign-in/")


def test_an_invited_editor_sets_a_password_and_can_be_suspended(client):
    client.force_login(ensure_owner())
    link = add_person(client, "ed@example.org").context["secret"]
    Client().get(link)  # A mail scanner.
    invited = Client()
    invited.post(invited.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert signed_in(invited)
    assert invited.get("/people/").status_code == 403
    client.post(f"/people/{User.objects.get(role='editor').pk}/", {"action": "suspend"})
    assert not signed_in(invited)


def test_a_new_password_link_ends_the_old_one_and_a_reload_does_not(owner_client):
    page = add_person(owner_client, "ed@example.org")
    old = page.context["secret"]
    assert owner_client.get(page.wsgi_request.path).context["secret"] == old
    assert link_works(old)

    new = submit(owner_client, "/people/", "New password link").context["secret"]

    assert (link_works(old), link_works(new)) == (False, True)


@pytest.mark.parametrize("ending", ["use", "three days", "suspension"])
def test_a_password_link_ends_for_good(owner_client, ending):
    page = add_person(owner_client, "ed@example.org")
    link = page.context["secret"]
    later = timezone.now()
    if ending == "use":
        invited = Client()
        invited.post(invited.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    elif ending == "suspension":
        submit(owner_client, "/people/", "Suspend")
        submit(owner_client, "/people/", "Restore")
    else:
        later += timedelta(days=3, seconds=1)

    with mock.patch("django.utils.timezone.now", return_value=later):
        assert not link_works(link)
        assert owner_client.get(page.wsgi_request.path).url == "/people/"


@pytest.mark.postgres
@pytest.mark.parametrize(("name", "other_case"), [("rita@example.org", "Rita@Example.org"), ("Éva", "éVA")])
def test_names_that_differ_in_letter_case_are_one_account(owner_client, name, other_case):
    person = User.objects.create_user(name, password=PASSWORD)

    assert f"{name} has an account already" in add_person(owner_client, other_case).text
    with pytest.raises(IntegrityError), transaction.atomic():
        User.objects.create_user(other_case)
    visitor = Client()
    page = visitor.post("/sign-in/", {"username": other_case, "password": PASSWORD}, follow=True)
    assert page.context["user"] == person


def test_a_researcher_gets_the_admins_campaigns_and_no_accounts(researcher, researcher_client, outsider, editor_client):
    rating_campaign(researcher=researcher, slug="mine")
    theirs = rating_campaign(researcher=outsider, slug="theirs")

    index = researcher_client.get("/admin/").text
    assert "/admin/annotation/campaign/" in index
    assert "/admin/enrich_site/" not in index
    campaigns = researcher_client.get("/admin/annotation/campaign/").text
    assert "/campaigns/mine/results/" in campaigns
    assert "theirs" not in campaigns
    promotion = {"username": "researcher", "role": "researcher", "is_active": "on", "is_superuser": "on"}
    assert researcher_client.post(f"/admin/enrich_site/user/{researcher.pk}/change/", promotion).status_code == 403
    shortcut = f"/admin/r/{ContentType.objects.get_for_model(theirs).pk}/{theirs.pk}/"
    assert researcher_client.get(shortcut).status_code == 404
    assert editor_client.get("/admin/", follow=True).status_code == 403


def test_the_owner_adds_and_changes_accounts_in_the_admin(owner_client, editor):
    assert owner_client.get(f"/admin/enrich_site/user/{editor.pk}/change/").status_code == 200
    renamed = owner_client.post(f"/admin/enrich_site/user/{editor.pk}/change/", {"username": "OWNER", "role": "editor"})
    assert "owner has an account already" in renamed.text

    owner_client.post("/admin/enrich_site/user/add/", {"username": "Ann", "password1": PASSWORD, "password2": PASSWORD})
    assert User.objects.named("ANN").username == "Ann"
