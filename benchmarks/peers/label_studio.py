"""Label Studio, driven through its REST API, with its reporting off."""

import os
import secrets

from benchmarks.peers.measuring import SPAN, client, cpu_of, text
from tests.deployment import Service, free_port

QUIET = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}
LAYOUT = (
    '<View><Labels name="marks" toName="text"><Label value="visible"/></Labels><Text name="text" value="$text"/></View>'
)
MARK = {"start": SPAN[0], "end": SPAN[1], "labels": ["visible"]}
ANSWER = {"result": [{"from_name": "marks", "to_name": "text", "type": "labels", "value": MARK}]}
USER = "rater@example.org"


class LabelStudio:
    def __init__(self, environment, folder, cleanup):
        folder.mkdir()
        port, self.secret = free_port(), secrets.token_hex(16)
        command = [environment / "bin/label-studio", "start", "--no-browser", "--internal-host", "127.0.0.1"]
        command += ["--port", port, "--data-dir", folder, "--username", USER, "--password", self.secret]
        command += ["--user-token", self.secret, "--enable-legacy-api-token"]
        settings = os.environ | QUIET | {"HOME": str(folder), "LABEL_STUDIO_BASE_DATA_DIR": str(folder)}
        self.server = Service(command, folder / "log", port, cwd=folder, env=settings)
        cleanup.callback(self.server.stop)
        self.http = client(f"http://127.0.0.1:{port}", headers={"Authorization": f"Token {self.secret}"})

    def create(self, tasks, **extra):
        """Make a project and return the CPU seconds of importing its tasks."""
        self.project = self.http.post("/api/projects/", json={"title": "Survey", "label_config": LAYOUT}).json()["id"]
        rows = [{"data": {"text": text(n)}, **extra} for n in range(tasks)]
        return cpu_of(self.server, lambda: self.http.post(f"/api/projects/{self.project}/import", json=rows))

    def round(self):
        task = self.http.get(f"/api/projects/{self.project}/next/").json()["id"]
        self.http.post(f"/api/tasks/{task}/annotations/", json=ANSWER)

    def stored(self):
        return self.http.get(f"/api/projects/{self.project}/").json()["total_annotations_number"]

    def create_answered(self, tasks):
        self.create(tasks, annotations=[ANSWER])

    def export(self):
        """Download the CSV and return its number of rows."""
        return self.http.get(f"/api/projects/{self.project}/export?exportType=CSV").content.count(b"\n") - 1

    def open_task(self, page):
        page.goto(f"{self.http.base_url}/user/login/")
        page.fill("[name=email]", USER)
        page.fill("[name=password]", self.secret)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.goto(f"{self.http.base_url}/projects/{self.project}/data?labeling=1")
