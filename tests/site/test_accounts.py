import pytest
from django.test import Client

from enrich_site.accounts.forms import FAILURES_PER_NAME_AND_ADDRESS
from enrich_site.accounts.people import ensure_owner, sign_in_path
from enrich_site.models import User

pytestmark = pytest.mark.django_db
PASSWORD = "seven quiet herons"


def signed_in(client):
    return client.get("/account/").status_code == 200


def test_the_owner_has_no_password_and_a_link_works_once(client):
    owner = ensure_owner()
    assert not owner.has_usable_password()
    link, second = sign_in_path(owner), Client()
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
    link = client.post("/people/", {"username": "ed@example.org", "role": "editor"}).context["secret"]
    Client().get(link)  # A mail scanner.
    invited = Client()
    invited.post(invited.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert signed_in(invited)
    assert invited.get("/people/").status_code == 403
    client.post(f"/people/{User.objects.get(role='editor').pk}/", {"action": "suspend"})
    assert not signed_in(invited)


def test_a_new_token_replaces_the_old_one(editor_client, client):
    old, new = (editor_client.post("/account/token/").context["secret"] for _ in range(2))
    replies = [client.get("/api/jobs/", headers={"Authorization": f"Token {key}"}) for key in (old, new)]
    assert [reply.status_code for reply in replies] == [401, 200]
