"""A form that is sent twice acts once."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from enrich_site import sends
from enrich_site.models import Job, Send
from retrieval.books import jobs as book_jobs

IMPORT = "/books/import/"


def strict_client(user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(user)
    return client


def token_of(client, path=IMPORT):
    return re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(path).text)[1]


def upload(client, token, content=b"# Cells", **fields):
    data = {"csrfmiddlewaretoken": token, "file": SimpleUploadedFile("cells.md", content), **fields}
    return client.post(IMPORT, data, headers={"Referer": f"http://testserver{IMPORT}?from=here"})


@pytest.fixture
def client(editor):
    return strict_client(editor)


def test_a_second_send_gets_the_outcome_of_the_first(client):
    token = token_of(client)

    first = upload(client, token)
    second = upload(client, token)

    assert first.url == second.url == Job.objects.get().get_absolute_url()
    assert sends.SENT_BEFORE not in client.get(second.url).text


def test_a_late_second_send_says_that_it_did_nothing(client):
    token = token_of(client)
    upload(client, token)
    Send.objects.update(finished=timezone.now() - timedelta(minutes=1))

    assert sends.SENT_BEFORE in client.get(upload(client, token).url).text
    assert Job.objects.count() == 1


def test_a_new_rendering_other_content_or_another_file_is_a_new_send(client):
    token = token_of(client)

    upload(client, token)
    upload(client, token_of(client))
    upload(client, token, subject="science")
    upload(client, token, content=b"# Cellz")

    assert Job.objects.count() == 4


def test_a_refused_send_can_be_repeated(client, monkeypatch):
    def fill_the_disk(*args, **kwargs):
        raise OSError(28, "No space left on device")

    token = token_of(client)
    with monkeypatch.context() as patch:
        patch.setattr(book_jobs, "queue_import", fill_the_disk)
        assert upload(client, token).status_code == 507

    assert upload(client, token).url == Job.objects.get().get_absolute_url()


@pytest.mark.parametrize("first_reply_arrives", [True, False])
def test_the_message_of_a_double_click_shows_once(client, first_reply_arrives):
    client.post("/account/token/", {"csrfmiddlewaretoken": (token := token_of(client)), "revoke": ""})
    if not first_reply_arrives:
        del client.cookies["messages"]

    page = client.post("/account/token/", {"csrfmiddlewaretoken": token, "revoke": ""}, follow=True)

    assert len(page.context["messages"]) == 1


def test_a_send_whose_server_died_is_not_carried_out_again(client, monkeypatch):
    monkeypatch.setattr(sends, "WAIT_SECONDS", 0.1)
    token = token_of(client)
    upload(client, token)
    Send.objects.update(finished=None, location="")

    reply = upload(client, token)

    assert reply.status_code == 409
    assert sends.UNFINISHED in reply.text
    assert Job.objects.count() == 1


def test_past_the_limit_a_second_send_is_refused_and_does_not_wait(client, monkeypatch):
    monkeypatch.setattr(sends, "_waiting_places", threading.Semaphore(0))
    monkeypatch.setattr(sends, "step_aside", pytest.fail)
    token = token_of(client)
    upload(client, token)
    Send.objects.update(finished=None, location="")

    assert upload(client, token).status_code == 409


def test_old_sends_are_forgotten(client):
    upload(client, token_of(client))
    Send.objects.update(started=timezone.now() - sends.KEPT_FOR)

    upload(client, token_of(client))

    assert Send.objects.count() == 1


@pytest.mark.postgres
@pytest.mark.django_db(transaction=True)
def test_sends_in_flight_together_act_once(client, monkeypatch):
    token = token_of(client)
    together = threading.Barrier(4)
    claim = sends._claim

    def claim_together(name):
        together.wait(60)
        return claim(name)

    def send(_):
        tab = Client(enforce_csrf_checks=True)
        tab.cookies.update(client.cookies)
        try:
            return upload(tab, token).url
        finally:
            connection.close()

    monkeypatch.setattr(sends, "_claim", claim_together)
    with ThreadPoolExecutor(4) as pool:
        outcomes = set(pool.map(send, range(4)))

    assert outcomes == {Job.objects.get().get_absolute_url()}


def test_a_failed_job_leads_back_to_its_form(client, outsider_client, run_jobs):
    upload(client, token_of(client), subject="science", api_token="secret")
    (job,) = run_jobs(may_fail=True)

    assert job.state == "failed"
    assert f'href="{IMPORT}?from=here#job-{job.pk}"' in client.get(job.get_absolute_url()).text
    assert client.get(f"/jobs/{job.pk}/form/").json() == {
        "page": f"{IMPORT}?from=here",
        "action": IMPORT,
        "values": {"subject": ["science"]},
        "files": ["cells.md"],
    }
    assert outsider_client.get(f"/jobs/{job.pk}/form/").status_code == 404
