"""Real processes are killed in the middle of their work."""

import csv
import io
from collections import Counter

import httpx
import psutil
import pytest

from tests.deployment import finished, wait_for
from tests.site.live_study import LiveRater, exported

SHARDS = 12


@pytest.fixture
def embedded(embedded, migrated):
    return migrated(embedded)


@pytest.fixture
def production(production, migrated):
    return migrated(production)


def enqueue(deployment, name, **arguments):
    code = f"from enrich_site.jobs import queue; print(queue.add({name!r}, 'Job', None, 'gpu', {arguments!r}).pk)"
    return {"id": int(deployment.python(code))}


def shard_log(log):
    return [line.split() for line in log.read_text().splitlines()]


def survive(deployment, faults):
    log = deployment.folder / "shards"
    log.touch()
    api = deployment.api()
    job = enqueue(deployment, "sample.sharded", count=SHARDS, log=str(log))
    for fault in faults:
        before = len(shard_log(log))
        wait_for(lambda before=before: len(shard_log(log)) > before)
        fault()
    assert finished(api, job)["result"] == {"message": "All shards done", "url": "", "notes": []}
    assert Counter(int(number) for number, _ in shard_log(log)) == Counter(range(SHARDS))


def restart(service):
    service.kill()
    service.start()


def runner_of(web):
    children = psutil.Process(web.process.pid).children()
    return next(child for child in children if "default,gpu,web" in child.cmdline())


def test_a_job_survives_a_killed_runner_and_a_killed_server(embedded):
    web = embedded.start_web()
    survive(embedded, [lambda: runner_of(web).kill(), lambda: restart(web)])


def test_a_job_survives_a_killed_worker_redis_and_web_process(production):
    production.start()

    def restart_all():
        for service in (production.worker, production.redis, production.web):
            restart(service)

    survive(production, [restart_all])


def test_pages_and_a_job_survive_a_killed_postgresql(production):
    production.start()

    def outage():
        production.postgres.kill()
        try:
            assert httpx.get(f"{production.url}/health/ready", timeout=60, trust_env=False).status_code == 503
        finally:
            production.postgres.start()

    survive(production, [outage])


def test_a_job_queued_while_redis_is_down_starts_when_it_is_back(production):
    production.start()
    production.redis.kill()
    job = enqueue(production, "sample.add", a=1, b=2)
    production.redis.start()
    assert finished(production.api(), job)["result"]["message"] == "Sum: 3"


def test_a_job_that_always_kills_its_worker_stops_and_says_why(embedded):
    embedded.environment["ENRICH_JOB_LEASE_SECONDS"] = "1"
    embedded.start()
    job = finished(embedded.api(), enqueue(embedded, "sample.die"))
    assert (job["state"], job["attempts"]) == ("failed", 3)
    assert "worker died" in job["error"]


def test_a_question_does_not_wait_for_a_long_job_and_runners_end_with_the_server(embedded):
    embedded.start()
    enqueue(embedded, "sample.count_for_ever")
    assert embedded.python("from tests.sample_app.jobs import double; print(double.ask(number=4).number)") == "8"
    runner = runner_of(embedded.web)
    embedded.web.process.kill()
    wait_for(lambda: not runner.is_running() or runner.status() == psutil.STATUS_ZOMBIE)
    code = "from enrich_site.models import Job; print(*Job.objects.values_list('state', 'attempts').get())"
    assert embedded.python(code) == "queued 0"


def test_consent_a_questionnaire_and_acknowledged_answers_survive_a_killed_server(deployment):
    rater = LiveRater(deployment)
    deployment.python(
        "from annotation.models.campaigns import Campaign\n"
        "campaign = Campaign.objects.get()\n"
        "campaign.questionnaire = [{'key': 'job', 'text': 'Your job?', 'kind': 'text'}]\n"
        "campaign.save(); campaign.set_consent('Agree?'); campaign.participants.update(step='questionnaire')"
    )
    web = deployment.start_web()
    steps = [{"step": "consent", "agree": "", "version": 1}, {"step": "questionnaire", "q.job": "teacher"}]
    for form in (*steps, {"step": "guidelines"}):
        assert rater.client.post(f"{deployment.url}/rate/{rater.token}/", data=form).is_redirect
    assert rater.answer().is_success
    restart(web)
    assert rater.answer().is_success

    people = deployment.api().get("/api/campaigns/live/export/participants.csv").raise_for_status()
    [person] = csv.DictReader(io.StringIO(people.text))
    assert (person["consent_version"], "teacher" in person.values(), bool(person["consented_at"])) == ("1", True, True)
    assert len(exported(deployment)) == 2
