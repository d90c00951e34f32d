import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from enrich_site.errors import InputError
from enrich_site.jobs import queue
from enrich_site.jobs.execution import MAX_ATTEMPTS, work
from enrich_site.models import Job
from tests.deployment import wait_for
from tests.sample_app import jobs as sample_jobs

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def enqueue(name, user=None, **arguments):
    return getattr(sample_jobs, name).enqueue("A job", user, **arguments)


def expire_leases():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=5))


def in_thread(function):
    def run():
        function()
        connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    return thread


def test_a_finished_job_leads_to_its_result(researcher, researcher_client, run_jobs):
    job = enqueue("add", user=researcher, a=2, b=3)
    assert "Waiting for its turn" in researcher_client.get(job.get_absolute_url()).text
    run_jobs()
    assert researcher_client.get(f"/jobs/{job.pk}/progress/?follow")["HX-Redirect"] == "/jobs/"
    assert "Sum: 5" in researcher_client.get(job.get_absolute_url()).text


@pytest.mark.parametrize(
    ("name", "error"),
    [("refuse", "book.json: no sections"), ("crash", "ZeroDivisionError"), ("fill_disk", "disk is full")],
)
def test_a_failed_job_says_why_and_can_be_tried_again(name, error, api, researcher, run_jobs):
    enqueue(name, user=researcher)
    [job] = run_jobs(may_fail=True)
    assert (job.state, job.attempts) == ("failed", 1)
    assert error in job.error
    assert api.post(f"/api/jobs/{job.pk}/retry/").json()["state"] == "queued"


def test_a_job_of_an_unknown_name_fails_and_says_so(run_jobs):
    queue.add("sample.gone", "A job", None, Job.Lane.DEFAULT, {})
    [job] = run_jobs(may_fail=True)
    assert (job.state, job.error) == ("failed", "This version of Enrich has no job called “sample.gone”.")


def test_a_job_is_not_taken_while_its_lease_lasts():
    job = enqueue("add", a=1, b=1)
    Job.objects.update(state="running", attempts=1, lease_until=timezone.now() + timedelta(minutes=1))
    assert not work(Job.objects.all())
    expire_leases()
    assert work(Job.objects.all())
    job.refresh_from_db()
    assert (job.state, job.attempts) == ("done", 2)


@pytest.mark.django_db(transaction=True)
def test_an_outage_is_tried_a_few_times():
    job = enqueue("lose_connection")
    while work(Job.objects.all()):
        expire_leases()
    job.refresh_from_db()
    assert (job.state, job.attempts) == ("failed", MAX_ATTEMPTS)
    assert "storage is down" in job.error


@pytest.mark.django_db(transaction=True)
def test_a_running_job_shows_progress_and_stops_when_cancelled():
    job = enqueue("count_for_ever")
    worker = in_thread(lambda: work(Job.objects.all()))
    wait_for(Job.objects.filter(stage="Counting", done__gt=0, seconds_left__gt=0).exists)
    queue.cancel(job)
    worker.join()
    assert Job.objects.get().state == "cancelled"


@pytest.mark.django_db(transaction=True)
def test_racing_workers_run_each_job_once(tmp_path):
    for number in range(6):
        enqueue("shard", number=number, log=str(tmp_path / "log"))
    for worker in [in_thread(lambda: work(Job.objects.all())) for _ in range(8)]:
        worker.join()
    assert sorted(line.split()[0] for line in (tmp_path / "log").read_text().splitlines()) == list("012345")


def test_ask_returns_the_result_or_the_cause_and_keeps_no_row():
    assert sample_jobs.double.ask(number=21) == sample_jobs.Doubled(number=42)
    with pytest.raises(InputError, match="No negative"):
        sample_jobs.double.ask(number=-1)
    assert not Job.objects.exists()


def test_jobs_are_private(researcher, editor_client):
    job = enqueue("refuse", user=researcher)
    assert editor_client.get(job.get_absolute_url()).status_code == 404
    assert editor_client.post(f"/api/jobs/{job.pk}/cancel/").status_code == 404
    assert editor_client.get("/api/jobs/").json()["results"] == []
