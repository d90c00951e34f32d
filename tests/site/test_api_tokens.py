import pytest
from rest_framework.authtoken.models import Token

from tests.factories.campaigns import submit


def status_with(client, header, path="/api/jobs/"):
    return client.get(path, headers={"Authorization": header}).status_code


def make_token(client):
    return submit(client, "/account/", "Make a new token").context["secret"]


def test_a_new_token_replaces_the_old_one(editor_client, client):
    old = make_token(editor_client)
    new = make_token(editor_client)

    assert status_with(client, f"Token {old}") == 401
    assert status_with(client, f"Token {new}") == 200


def test_what_is_stored_is_not_the_token_and_opens_nothing(editor_client, client):
    token = make_token(editor_client)
    stored = Token.objects.get().key

    assert token not in stored
    assert status_with(client, f"Token {stored}") == 401


@pytest.mark.postgres
def test_an_old_form_does_not_bring_a_revoked_token_back(editor_client, client):
    first = submit(editor_client, "/account/", "Make a new token")
    submit(editor_client, "/account/", "Revoke it")

    again = editor_client.post("/account/token/", first.wsgi_request.POST.dict(), follow=True)

    assert "nothing was done" in again.text
    assert status_with(client, f"Token {first.context['secret']}") == 401


@pytest.mark.parametrize("path", ["/api/jobs/", "/api/docs/", "/api/schema/"])
@pytest.mark.parametrize("header", ["Token wrong", "wrong", "Bearer wrong", "Token"])
def test_a_session_does_not_answer_for_a_wrong_token(editor_client, path, header):
    assert status_with(editor_client, header, path) == 401


def test_a_proxys_password_leaves_the_session_alone(editor_client):
    assert status_with(editor_client, "Basic bWFkZTp1cA==") == 200
