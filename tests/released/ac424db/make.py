"""Made the files in this folder, by driving a checkout of ac424db. Every answer is scripted test data.

    PYTHONPATH=CHECKOUT:tests/released python tests/released/ac424db/make.py

`tests.*` is then the checkout's own, and so is the Enrich that runs.
"""

import io
import json
import shutil
import sqlite3
import tempfile
import time
import zipfile
from contextlib import closing
from pathlib import Path
from random import Random
from urllib.parse import urlsplit

import httpx
from exports import read_export
from hub_cache import cache_checkpoints
from lxml import html
from PIL import Image
from visitors import answer_pages, checked_inputs, send_form

from tests.deployment import Deployment, finished, free_port, wait_for
from tests.factories.ranking import tiny_encoder, tiny_sentence_encoder

HERE = Path(__file__).parent
LANDSCAPES = ["windmill", "volcano", "glacier", "river", "desert"]
MACHINES = ["lever", "pulley", "wheel", "screw"]
PASSWORDS = {
    "owner": "made-up for the owner",
    "rita@example.org": "made-up for small r",
    "Rita@example.org": "made-up for capital R",
}
SET_PROLIFIC_TOKEN = """
from annotation.models.campaigns import Campaign
from annotation.prolific.studies import connect
from tests.factories.prolific import TOKEN, serve_prolific
with serve_prolific():
    connect(Campaign.objects.get(slug="crowd"), api_token=TOKEN)
print(TOKEN)
"""
random = Random(0)


def picture():
    blobs = Image.frombytes("RGB", (8, 6), random.randbytes(8 * 6 * 3))
    file = io.BytesIO()
    blobs.resize((96, 72), Image.Resampling.BICUBIC).save(file, "JPEG", quality=50)
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def book(title, topics):
    sections = []
    for number, topic in enumerate(topics, 1):
        subsection = {
            "id": f"1.{number}/1",
            "title": f"How a {topic} works",
            "paragraphs": [f"A {topic} can be seen from far away. It is measured in m, not µm. People study it."],
            "concepts": [topic],
            "images": [f"{topic}.jpg"],
        }
        sections.append({"id": f"1.{number}", "title": f"The {topic}", "subsections": [subsection]})
    files = {f"{topic}.jpg": picture() for topic in topics}
    files["book.json"] = json.dumps({"title": title, "subject": "science", "sections": sections})
    return {"file": (f"{title}.zip", zipped(files))}


def photos(name, topics):
    files = {f"photo-{topic}.jpg": picture() for topic in topics}
    rows = [f"photo-{topic}.jpg,A {topic} at noon,A {topic},The Enrich project,CC0 1.0" for topic in topics]
    files["pictures.csv"] = "\n".join(["file,caption,alt,author,licence", *rows])
    return {"files": (f"{name}.zip", zipped(files))}


def ratings_file():
    pages = []
    for system in ("gold", "joint"):
        answers = {"s_0_q_0": {"l_local_relevancy": "relevant", "l_global_useful": "yes"}}
        page = {"mode": system, "subsection": "science/made-up/1", "texts": ["1.txt"], "imgs": [[f"{system}.jpg"]]}
        pages.append(json.dumps(page | {"responses": answers}))
    return {"file": ("scripted.jsonl", "\n".join(pages).encode())}


class Site:
    """The running release, and the secrets and drafts that the tests will need."""

    def __init__(self, deployment):
        self.deployment = deployment
        self.keys = {"passwords": PASSWORDS, "raters": {}, "drafts": {}, "queued_jobs": []}
        self.owner = self.browser()
        self.owner.get(urlsplit(deployment.run("sign_in_link").stdout.strip()).path)
        set_password(self.owner, "/account/", PASSWORDS["owner"])
        self.keys["session"] = self.owner.cookies["enrich_session"]
        self.keys["api_token"] = secret_on(send_form(self.owner, "/account/token/"))
        self.api = self.browser()
        self.api.headers["Authorization"] = f"Token {self.keys['api_token']}"

    def browser(self):
        return httpx.Client(base_url=self.deployment.url, follow_redirects=True, timeout=300, trust_env=False)

    def call(self, method, path, **request):
        reply = self.api.request(method, f"/api/{path}", **request)
        assert reply.is_success, (path, reply.text)
        return reply.json() if reply.content else None

    def wait(self, job):
        job = finished(self.api, job)
        assert job["state"] == "done", job
        return job["result"]

    def run_job(self, path, **request):
        return self.wait(self.call("POST", path, **request))

    def queue_job(self, path, **request):
        self.keys["queued_jobs"].append(self.call("POST", path, **request)["id"])


def set_password(browser, path, password):
    form = browser.get(path)
    send_form(browser, form.url.path, new_password1=password, new_password2=password)


def secret_on(reply):
    return html.fromstring(reply.text).xpath("//main//input[@readonly]/@value")[0]


def add_people(site):
    for name, role in [("rita@example.org", "researcher"), ("Rita@example.org", "editor")]:
        link = secret_on(send_form(site.owner, "/people/", username=name, role=role))
        set_password(site.browser(), link, PASSWORDS[name])


def add_books_and_runs(site):
    site.run_job("books/", files=book("Landscapes", LANDSCAPES))
    site.run_job("books/", files=book("Machines", MACHINES))
    site.run_job("pictures/import/", files=photos("Photos", LANDSCAPES + MACHINES))
    plan = {"systems": ["gold", "local", "joint", "enrich"]}
    runs = site.run_job("books/landscapes/runs/", json=plan)["runs"]
    outside = {"file": ("outside.csv", b"subsection,image\n1.1/1,photo-lever.jpg\n")}
    site.call("POST", "books/landscapes/runs/upload/", data={"label": "Outside"}, files=outside)
    site.run_job("books/landscapes/evaluations/", json={"methods": ["phrases", "enrich"]})
    training = {"setting": "frozen", "training_books": ["machines"], "test_books": ["landscapes"], "epochs": 1}
    training = site.call("POST", "trainings/", json=training)
    site.wait(training["job"])
    checkpoint = site.call("GET", f"trainings/{training['id']}/")["checkpoint"]
    site.run_job("books/landscapes/runs/", json={"systems": ["joint"], "encoder": checkpoint})
    site.run_job("alignment/analyses/align/", json={"book": "landscapes"})
    return runs


def curate(site):
    site.run_job("books/landscapes/curation/suggest/", json={})
    entries = [entry["id"] for entry in site.call("GET", "pictures/")["results"] if "photo-" in entry["name"]]
    sections = site.call("GET", "books/landscapes/curation/")["sections"]
    for section, actions in zip(sections, [["accept"], ["place", "reject"], ["place", "accept"]], strict=False):
        path = f"books/landscapes/curation/sections/{section['id']}/"
        change = {"entry": entries.pop(), "subsection": f"{section['section']}/1"}
        change |= {"caption": "A caption of the editor’s", "alt": "Blobs of colour"}
        for action in actions:
            version = site.call("GET", path)["version"]
            site.call("POST", path + "decisions/", json=change | {"action": action, "version": version})
    site.call("POST", "books/landscapes/curation/run/")


def launch(site, name, **design):
    # With the shortest lease, the folder behaves the same whenever it is opened.
    design |= {"name": name, "lease_minutes": 1, "seed": 1, "attention_checks": []}
    campaign = site.call("POST", "campaigns/", json=design)
    if not campaign["items_ready"]:
        site.wait({"id": campaign["job"]})
    if campaign["recruitment"] == "prolific":
        site.call("PATCH", f"campaigns/{campaign['slug']}/prolific/", json={"study_id": "57d1"})
    return site.call("POST", f"campaigns/{campaign['slug']}/launch/")


def join(site, campaign, **prolific_ids):
    """Open the campaign's link, press Start, and return the new rater's token."""
    return site.browser().post(campaign["link"], params=prolific_ids).url.path.split("/")[2]


def reach_tasks(site, campaign, token):
    """Consent, and take every step before the work."""
    browser = site.browser()
    fields = {"agree": "", "done": "", "q.teaches": "A scripted answer"}
    fields |= {f"q.{check['key']}": check["correct"][0] for check in campaign["comprehension"]}
    for _ in range(8):
        form = html.fromstring(browser.get(f"/rate/{token}/").text).xpath("//main//form")[0]
        hidden = {field.name: field.value for field in form.xpath(".//input[@type='hidden']")}
        if "page" in hidden:
            return
        browser.post(f"/rate/{token}/", data=hidden | fields).raise_for_status()
    raise AssertionError(f"Stuck at {hidden}")


def work(site, campaign, token, most=100):
    reach_tasks(site, campaign, token)
    answer_pages(site.browser(), token, random, most)
    return token


def stop_halfway(site, campaign, token):
    work(site, campaign, token, most=1)
    browser = site.browser()
    task = browser.get(f"/api/rate/{token}/").json()
    draft = {"page": task["page"], "sequence": 1, "spans": "0-1" if campaign["kind"] == "highlighting" else ""}
    required = [question for question in task["questions"] if question["required"]]
    for question in required[:2]:
        draft[question["name"]] = question["choices"][0]["value"]
    browser.post(f"/rate/{token}/save/", data=draft).raise_for_status()
    site.keys["raters"][campaign["slug"]]["halfway"] = token
    site.keys["drafts"][campaign["slug"]] = checked_inputs(browser.get(f"/rate/{token}/").text)
    assert site.keys["drafts"][campaign["slug"]]


def rater_path(site, campaign, token):
    raters = f"campaigns/{campaign['slug']}/raters/"
    [rater] = [rater for rater in site.call("GET", raters)["results"] if token in rater["link"]]
    return f"{raters}{rater['id']}/"


def add_raters(site, campaign, finishers):
    """Raters in every state."""
    tokens = site.keys["raters"][campaign["slug"]] = {}
    excluded = work(site, campaign, join(site, campaign))
    site.call("PUT", rater_path(site, campaign, excluded) + "exclusion/", json={"reason": "Scripted exclusion"})
    erased = work(site, campaign, join(site, campaign))
    site.call("DELETE", rater_path(site, campaign, erased))
    for _ in range(finishers):
        tokens["finished"] = work(site, campaign, join(site, campaign))
    stop_halfway(site, campaign, join(site, campaign))
    tokens["not_consented"] = join(site, campaign)
    invitation = {"names": ["expert@example.org"], "group": "experts"}
    [invited] = site.call("POST", f"campaigns/{campaign['slug']}/invitations/", json=invitation)
    tokens["invited"] = invited["link"].split("/")[-2]


def add_campaigns(site, runs):
    questionnaire = [{"key": "teaches", "text": "What do you teach?", "kind": "text"}]
    rating = launch(site, "Rating", runs=runs[:3], raters_per_item=3, questionnaire=questionnaire)
    add_raters(site, rating, finishers=10)

    choice = {"key": "sure", "text": "Are you sure?", "kind": "choice", "scope": "page", "choices": ["yes", "no"]}
    comment = {"key": "comment", "text": "Anything to add?", "kind": "text", "scope": "page", "required": False}
    pairs = {"books": ["landscapes"], "raters_per_item": 3, "items_per_rater": 3}
    draft = site.call("POST", "campaigns/", json={"name": "Draft", "kind": "screening", **pairs})
    screening = launch(site, "Screening", kind="screening", questions=[*draft["questions"], choice, comment], **pairs)
    add_raters(site, screening, finishers=3)
    highlighting = launch(site, "Highlighting", kind="highlighting", show_guess=True, **pairs)
    add_raters(site, highlighting, finishers=3)
    site.call("POST", "campaigns/highlighting/adjudication/0/", json={"sentence": 1, "matches": True})

    crowd = launch(site, "Crowd", runs=runs[2:], recruitment="prolific", reward="2.50", raters_per_item=1)
    first = join(site, crowd, PROLIFIC_PID="person1", STUDY_ID="57d1", SESSION_ID="session1")
    site.keys["raters"]["crowd"] = {"finished": work(site, crowd, first)}
    stop_halfway(site, crowd, join(site, crowd, PROLIFIC_PID="person2", STUDY_ID="57d1", SESSION_ID="session2"))
    # Last, and against the stand-in: with a token, a visit would call Prolific.
    site.keys["prolific_token"] = site.deployment.python(SET_PROLIFIC_TOKEN)

    # SQLite takes these characters, and PostgreSQL does not.
    odd = {"name": "Odd", "runs": runs[:2], "questionnaire": [questionnaire[0] | {"text": "Null \0 half \ud83d end"}]}
    site.api.post("/api/campaigns/", content=json.dumps(odd), headers={"Content-Type": "application/json"})
    site.call("PUT", "campaigns/rating/researchers/", json={"usernames": ["owner", "rita@example.org"]})
    site.run_job("ratings/", data={"campaign": "Imported"}, files=ratings_file())


def queue_jobs(site):
    site.queue_job("books/", files=book("Waiting", ["bridge", "tower"]))
    site.queue_job("pictures/import/", files=photos("More", ["bridge"]))
    site.queue_job("books/machines/runs/", json={"systems": ["gold", "joint"]})
    site.queue_job("books/machines/rank/", json={})
    site.queue_job("books/machines/evaluations/", json={"methods": ["phrases"]})
    site.queue_job("books/machines/curation/suggest/", json={})
    site.queue_job("books/machines/profile/")
    site.queue_job("books/landscapes/export/", json={"format": "epub"})
    site.queue_job("alignment/analyses/align/", json={"book": "machines"})
    site.queue_job("ratings/", data={"campaign": "Imported later"}, files=ratings_file())
    training = {"setting": "frozen", "training_books": ["landscapes"], "test_books": ["machines"], "epochs": 1}
    site.keys["queued_jobs"].append(site.call("POST", "trainings/", json=training)["job"]["id"])


def record_exports(site):
    """{address: its rows, or its JSON}"""
    paths = ["books/", "books/landscapes/evaluations/", "books/landscapes/placements.csv", "pictures/", "runs/"]
    paths += ["trainings/1/", "alignment/analyses/1/csv/", "campaigns/crowd/prolific/payments/"]
    paths += [f"runs/{run['id']}/csv/" for run in site.call("GET", "runs/")["results"]]
    for section in site.call("GET", "books/landscapes/sections/")["results"]:
        paths.append(f"books/landscapes/sections/{section['id']}/")
        paths.append(f"books/landscapes/curation/sections/{section['id']}/decisions/")
    for slug in ("rating", "screening", "highlighting", "crowd", "imported"):
        for name in ("answers.csv", "participants.csv", "records.jsonl"):
            paths.append(f"campaigns/{slug}/export/{name}?platform_ids=true")
    paths += ["campaigns/highlighting/export/spans.csv", "campaigns/highlighting/export/matches.csv"]
    paths += ["campaigns/rating/results/files/comparison.csv"]
    return {f"/api/{path}": read_export(site.api.get(f"/api/{path}")) for path in paths}


def scrub(database):
    """The one edit: finished jobs name the machine that ran them."""
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.execute("UPDATE enrich_site_job SET worker = 'laptop:1' WHERE worker != ''")
        connection.execute("VACUUM")


def main(folder):
    checkpoints = [tiny_encoder(folder / "encoder"), tiny_sentence_encoder(folder / "sentence-encoder")]
    models = cache_checkpoints(folder / "hub", checkpoints, commits=["1" * 40] * 2)
    with Deployment(folder, HF_HUB_OFFLINE=1, **models) as deployment:
        site = Site(deployment.start())
        add_people(site)
        runs = add_books_and_runs(site)
        curate(site)
        add_campaigns(site, runs)
        wait_for(lambda: all(job["finished"] for job in site.call("GET", "jobs/")["results"]))
        deployment.web.stop()

        # Django's own server runs no jobs, so these stay queued.
        port = free_port()
        server = deployment.service([*deployment.program, "runserver", "--noreload", port], port)
        site.api.base_url = f"http://127.0.0.1:{port}"
        queue_jobs(site)
        time.sleep(61)  # until the leases have run out
        exports = record_exports(site)
        server.stop()

        scrub(folder / "data" / "enrich.sqlite3")
        (HERE / "backup.zip").unlink(missing_ok=True)
        deployment.run("backup", HERE.resolve() / "backup.zip")
    shutil.rmtree(folder / "data" / "cache")  # a second copy of the fine-tuned checkpoint
    shutil.make_archive(HERE / "data-folder", "zip", folder / "data")
    (HERE / "keys.json").write_text(json.dumps(site.keys, indent=1) + "\n")
    lines = [f"{json.dumps(path)}: {json.dumps(export)}" for path, export in exports.items()]
    (HERE / "exports.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
