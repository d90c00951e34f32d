"""Enrich as `enrich start` runs it, on SQLite, driven through its API and its raters' pages."""

import re

from PIL import Image

from benchmarks.peers.measuring import SPAN, client, cpu_of, memory_of, text

NO_STEPS = {"consent": "", "guidelines": "", "practice": {}, "comprehension": [], "attention_checks": []}
CAMPAIGN = {"name": "Survey", "kind": "highlighting", "raters_per_item": 1, "items_per_rater": 0}


def pairs_csv(tasks):
    return ("text,image\n" + "".join(f"{text(n)},survey.jpg\n" for n in range(tasks))).encode()


class Enrich:
    def __init__(self, site):
        (site.folder / "pictures").mkdir()
        Image.new("RGB", (640, 480), "teal").save(site.folder / "pictures/survey.jpg")
        site.run("import_images", "pictures")
        self.site, self.server = site, site.start_web()
        self.api = client(site.url, headers=site.api().headers)
        self.http = client(site.url, follow_redirects=True)

    def create(self, tasks):
        """Make and launch a campaign from a CSV of pairs, and return the CPU seconds of both."""
        files = {"pairs_file": ("pairs.csv", pairs_csv(tasks))}

        def upload():
            self.api.post("/api/campaigns/", data=CAMPAIGN, files=files)
            self.launch()

        return cpu_of(self.server, upload)

    def create_large(self, tasks):
        """In the foreground: through the API it would be a job, which gives way to everything else."""
        self.site.python(f"from benchmarks.peers.filling import create; create({tasks})")
        self.launch()

    def launch(self):
        self.api.patch("/api/campaigns/survey/", json=NO_STEPS)
        self.link = self.api.post("/api/campaigns/survey/launch/").json()["link"]

    def join(self):
        """On a fresh web process: like Potato's, it has only served raters."""
        self.server.kill()
        self.server.start()
        reply = self.http.post(self.link)
        self.path, self.page = reply.url.path, reply.text

    def form(self):
        return {"page": re.search(r'name="page" value="([^"]+)"', self.page)[1], "spans": f"{SPAN[0]}-{SPAN[1]}"}

    def round(self):
        """The reply to a submit is the next task."""
        self.page = self.http.post(f"{self.path}submit/", data=self.form(), headers={"HX-Request": "true"}).text

    def full_round(self):
        """With what the peers are not asked for: the picture, and a draft."""
        self.http.get(re.search(r'<img src="([^"]+)"', self.page)[1])
        self.http.post(f"{self.path}save/", data=self.form() | {"sequence": 1})
        self.round()

    def stored(self):
        raters = self.api.get("/api/campaigns/survey/raters/").json()["results"]
        return sum(rater["pages_done"] for rater in raters)

    def leave(self):
        self.http.post(self.path, data={"stop": ""})

    def answer_first(self, tasks):
        self.site.python(f"from benchmarks.peers.filling import answer_first; answer_first({tasks})")

    def export(self):
        """Download the spans with their texts, note the server's peak memory, and return the number of rows."""
        lines, self.peak = 0, 0
        with self.api.stream("GET", "/api/campaigns/survey/export/spans.csv") as download:
            for chunk in download.iter_bytes(2**18):
                lines, self.peak = lines + chunk.count(b"\n"), max(self.peak, memory_of(self.server))
        return lines - 1

    def open_task(self, page):
        page.goto(f"{self.site.url}{self.path}")
