"""Potato, driven through its HTTP interface."""

import json
import re

from benchmarks.peers.measuring import SPAN, client, text
from tests.deployment import Service, free_port

CONFIG = {
    "annotation_task_name": "Survey",
    "task_dir": ".",
    "output_annotation_dir": "answers/",
    "data_files": ["tasks.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "text"},
    "user_config": {"allow_all_users": True},
    "annotation_schemes": [
        {"annotation_type": "span", "name": "marks", "description": "Mark what is visible", "labels": ["visible"]}
    ],
}


class Potato:
    def __init__(self, environment, folder, tasks, cleanup):
        folder.mkdir()
        self.folder = folder
        (folder / "config.yaml").write_text(json.dumps(CONFIG))
        (folder / "tasks.jsonl").write_text(
            "".join(json.dumps({"id": str(n), "text": text(n)}) + "\n" for n in range(tasks))
        )
        port = free_port()
        command = [environment / "bin/potato", "start", "config.yaml", "-p", port, "--host", "127.0.0.1"]
        self.server = Service(command, folder / "log", port, cwd=folder)
        cleanup.callback(self.server.stop)
        self.http = client(f"http://127.0.0.1:{port}")
        self.http.post("/register", data={"email": "rater", "pass": "a long enough password"})
        self.next_task()

    def next_task(self):
        self.page = self.http.get("/annotate").text
        self.task = re.search(r'id="instance_id"[^>]*value="([^"]+)"', self.page)[1]

    def round(self):
        span = {
            "schema": "marks",
            "name": "visible",
            "title": "visible",
            "start": SPAN[0],
            "end": SPAN[1],
            "value": "x",
        }
        self.http.post(
            "/updateinstance", json={"instance_id": self.task, "annotations": {}, "span_annotations": [span]}
        )
        self.http.post("/annotate", json={"action": "next_instance", "instance_id": self.task})
        self.next_task()

    def stored(self):
        [state] = self.folder.glob("answers/*/user_state.json")
        return sum(map(bool, json.loads(state.read_text())["instance_id_to_span_to_value"].values()))

    def open_task(self, page):
        url = str(self.http.base_url)
        page.context.add_cookies(
            [{"name": name, "value": value, "url": url} for name, value in self.http.cookies.items()]
        )
        page.goto(f"{url}/annotate")
