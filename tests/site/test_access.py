"""Every route in the URL configuration, tried by everyone who should not get in.

A new route is closed to strangers unless it is added to `PUBLIC` or `BY_TOKEN` here.
"""

import re

import pytest
from django.apps import apps
from django.test import Client
from django.urls import get_resolver

from annotation.campaigns.jobs import queue_publishing
from annotation.models.campaigns import ProlificStudy
from retrieval.models.alignment import Analysis, GroundTruth
from tests.factories.books import make_book
from tests.factories.rater import Visitor, at_work, make_participant, pair_campaign, record_highlight
from tests.factories.runs import make_run
from tests.sample_app import jobs as sample_jobs

PUBLIC = ("health/", "sign-in/", "invitation/", "admin/login/", "admin/logout/")
BY_TOKEN = ("join/", "rate/", "api/rate/")
OWNERS = ("admin/enrich_site/", "people/", "judge-addresses/")
PRIVATE = re.compile(r"campaigns/<|jobs/<|truths/<|analyses/<")  # one researcher's own
RESEARCHERS = re.compile(r"^(api/)?(admin|campaigns|results|ratings|plan|trainings?)/")
METHODS = ("get", "post", "put", "patch", "delete")
SECRET = "confidential"


def routes(patterns=None, prefix=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(entry.pattern)
        if hasattr(entry, "url_patterns"):
            yield from routes(entry.url_patterns, route)
        else:
            yield re.sub(r"\(\?P<(\w+)>[^)]*\)", r"<str:\1>", route).replace("^", "").replace("$", "")


@pytest.fixture
def world(researcher, tiny_models):
    """One researcher's campaign, with `SECRET` in everything that is theirs, and a way to fill in any route."""
    book = make_book(sections=1)
    figure = book.collection.entries.first()
    run = make_run(book, "local", [figure])
    texts = [f"A {SECRET} roof. A door."] * 2
    campaign = pair_campaign(
        texts=texts, researcher=researcher, slug="study", name=SECRET, recruitment="prolific", raters_per_item=1
    )
    ProlificStudy.objects.create(campaign=campaign, study_id=SECRET, api_token=SECRET)
    judge = campaign.judges.create(name=SECRET, api_token=SECRET, ready=True)
    rater = make_participant(campaign, pseudonym=SECRET, external_id=SECRET)
    record_highlight(rater, campaign.items.get(position=0), "roof")
    queue_publishing(campaign)
    truth = GroundTruth.objects.get()
    analysis = Analysis.objects.create(kind="evaluation", truth=truth, parameters={}, result={"note": SECRET})
    job = sample_jobs.refuse.enqueue(SECRET, researcher)
    job.form = {"values": {"name": [SECRET]}}
    job.save()
    Visitor(rater.path)
    task = rater.tasks.get(finished=False)
    values = {
        r"campaigns/<\w+:slug>": campaign.slug,
        r"books/<\w+:slug>": book.slug,
        r"collections/<\w+:slug>": book.collection.slug,
        r"(?:sections|curate)/<\w+:pk>": book.sections.get().pk,
        r"raters/<\w+:pk>": rater.pk,
        r"judges/<\w+:pk>": judge.pk,
        r"judges/tables/<\w+:name>": "model_agreement",
        r"runs/<\w+:pk>": run.pk,
        r"jobs/<\w+:pk>": job.pk,
        r"truths/<\w+:pk>": truth.pk,
        r"analyses/<\w+:pk>": analysis.pk,
        r"adjudication/<\w+:\w+>": 0,
        r"export/<\w+:name>": "answers.csv",
        r"files/<\w+:name>": "methods.txt",
        r"tables/<\w+:name>": "agreement",
        r"parts/<\w+:part>": "agreement",
        r"wording/<\w+:part>": "consent",
        r"new/<\w+:kind>": "highlighting",
        r"<\w+:sha256>": figure.image_id,
        r"<\w+:size>": "thumb",
        r"<int:task>": task.pk,
        r"<int:position>/<int:number>": "1/0",
    }

    def fill(route, token="unknown"):
        for pattern, value in (values | {r"<\w+:token>": token, r"<[^>]+>": 1}).items():
            route = re.sub(pattern, lambda found, value=value: re.sub("<.*>", str(value), found[0]), route)
        return f"/{route}"

    fill.campaign = campaign
    fill.rater = rater
    return fill


def attempt(client, path, method="get", **options):
    """Whether it was refused. Whatever the reply, it must be no crash and give nothing private away."""
    naming = dict.fromkeys(["campaign", "pool", "pilot", "plan-pilot"], "study")
    response = getattr(client, method)(path, query_params=naming, **options)
    body = b"".join(response.streaming_content) if response.streaming else response.content
    assert response.status_code < 500 and SECRET.encode() not in body, f"{method} {path}"
    return response.status_code in (401, 403, 404) or re.match("/(sign-in|admin/login)/", response.get("Location", ""))


def reached(client, paths, methods=METHODS, **options):
    """The requests that were not refused. A method that the route never takes counts as refused."""
    return [
        f"{method} {path}"
        for path in paths
        for method in methods
        if not attempt(client, path, method, **options) and getattr(client, method)(path, **options).status_code != 405
    ]


def stored_rows():
    models = [
        model for app in ("annotation", "assignment", "retrieval") for model in apps.get_app_config(app).get_models()
    ]
    return {model: list(model.objects.order_by("pk").values()) for model in models}


def test_the_walk_uses_real_addresses(world, researcher_client):
    """Or a refusal below could be a mere 404 for a wrong id."""
    paths = [world(route) for route in routes() if PRIVATE.search(route) and "analyses/" not in route]
    paths += [world(route, world.rater.token) for route in routes() if "<int:task>" in route]

    assert len(paths) > 40
    assert [path for path in paths if researcher_client.get(path).status_code == 404] == []


def test_a_stranger_reaches_only_the_public_pages(world):
    before = stored_rows()

    assert reached(Client(), [world(route) for route in routes() if not route.startswith(PUBLIC)]) == []
    assert reached(Client(), [world(route) for route in routes() if route.startswith("health/")], ["get"])
    assert stored_rows() == before


def test_another_campaigns_rater_reaches_only_their_own_work(world):
    theirs = pair_campaign()
    visitor = Visitor(theirs.entry_path)
    visitor.send()
    token = at_work(theirs).participant.token
    closed = [route for route in routes() if not route.startswith(PUBLIC + BY_TOKEN) or "<int:task>" in route]
    before = stored_rows()

    paths = [world(route, token) for route in closed]
    assert reached(visitor.client, paths, ["get", "post"], headers={"Authorization": f"Token {token}"}) == []
    assert stored_rows() == before
    own = [world(route, token) for route in routes() if route.startswith(BY_TOKEN)]
    assert f"get /rate/{token}/" in reached(visitor.client, own, ["get"])


@pytest.mark.parametrize("role", ["editor", "outsider"])
def test_a_colleague_reaches_nothing_of_someone_elses_campaign(world, role, request):
    client = request.getfixturevalue(f"{role}_client")
    closed = [
        route
        for route in routes()
        if not route.startswith(PUBLIC)
        if not route.endswith("<path:object_id>/")  # The admin only redirects it to the same with change/.
        if route.startswith(OWNERS + BY_TOKEN)
        or PRIVATE.search(route)
        or (role == "editor" and RESEARCHERS.match(route))
    ]
    before = stored_rows()

    assert reached(client, map(world, closed)) == []
    assert stored_rows() == before
    rest = reached(client, [world(route) for route in routes() if route not in closed], ["get"])
    assert "get /books/cells/" in rest
    assert ("get /campaigns/" in rest) == (role == "outsider")
