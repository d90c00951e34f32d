"""A stand-in for an OpenAI-compatible server on loopback, and campaigns for it to judge."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from annotation.campaigns.editing import create_campaign
from annotation.campaigns.launching import launch
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.runs import make_run

ANSWERS = {
    "local_relevance": "relevant",
    "global_relevance": "irrelevant",
    "image_type": ["table", "other"],
    "usefulness": "yes",
    "repeats": ["none"],
}


def completion(text):
    return 200, json.dumps({"choices": [{"message": {"role": "assistant", "content": text}}]})


def answer_well(body):
    keys = re.findall(r'^"(\w+)": ', text_of(body), re.MULTILINE)
    return completion(json.dumps({key: ANSWERS[key] for key in keys}))


def text_of(body):
    return "\n".join(part.get("text", "") for part in body["messages"][0]["content"])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers.get("Authorization"), body))
        status, text = self.server.reply(body)
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", f"{self.server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


@contextmanager
def chat_stand_in():
    """Set its `reply` to a function from a request's body to a status and a text. It keeps its `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests = []
        server.reply = answer_well
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def sampled_campaign(researcher, sections=3, sample=1, **values):
    """A launched campaign. In each section, Local and Joint share their first picture and differ in the second."""
    book = make_book(sections=sections, figures=0, paragraphs=1)
    shared, of_local, of_joint = make_entries(3, first_seed=100, caption="A telling caption")
    runs = [make_run(book, "local", [shared, of_local]), make_run(book, "joint", [shared, of_joint])]
    campaign = create_campaign(researcher, "Pilot", runs=[run.pk for run in runs], section_sample=sample, **values)
    launch(campaign)
    campaign.refresh_from_db()
    return campaign
