"""A highlighting campaign on a real server, and one rater working through it."""

import csv
import io

import httpx

SETUP = """
from tests.factories.rater import make_participant, pair_campaign
campaign = pair_campaign(texts=["Größe of the green roof. It is old."] * 2000, slug="live", items_per_rater=0)
print(make_participant(campaign).token)
"""


class LiveRater:
    def __init__(self, deployment):
        self.deployment = deployment
        self.token = deployment.python(SETUP)
        self.acknowledged = 0
        self.client = httpx.Client(timeout=60, trust_env=False)

    def answer(self):
        """Submit one page, and return the server's last reply."""
        url = f"{self.deployment.url}/api/rate/{self.token}/"
        reply = self.client.get(url)
        if reply.is_success:
            task = reply.json()
            answers = {task["questions"][0]["name"]: ["marked"]}
            reply = self.client.post(url, json={"page": task["page"], "answers": answers, "spans": [[13, 23]]})
            self.acknowledged += reply.is_success
        return reply


def exported(deployment):
    return list(csv.DictReader(io.StringIO(deployment.run("export_annotations", "live").stdout)))
