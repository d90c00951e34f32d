"""A stand-in for Prolific's API on loopback, with the shapes of its OpenAPI file."""

import json
import math
from contextlib import contextmanager
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

from tests.factories.wikipedia import loopback_server

TOKEN = "stand-in-token-0123456789"
REQUIRED = ("name", "description", "external_study_url", "prolific_id_option", "total_available_places",
            "estimated_completion_time", "reward", "completion_codes")  # fmt: skip


class StandIn:
    """Holds studies and submissions. `failures` are statuses to answer with first, one per request."""

    largest_page = 3

    def __init__(self):
        self.studies = {}
        self.submissions = {}
        self.failures = []
        self.requests = []
        self.parents = {}  # of the child studies of a quota sample, whose lists are their own
        self.projects = [{"id": "pictures", "title": "Pictures"}]

    def start(self, study, participant, status="ACTIVE"):
        session = f"5e55{len(self.submissions):020x}"
        self.submissions[session] = {"study": study, "participant": participant, "status": status}
        return session

    def answer(self, method, address, authorization, body):
        self.requests.append((method, address))
        url = urlsplit(address)
        path = url.path.removeprefix("/api/v1/").strip("/").split("/")
        if self.failures:
            return error(self.failures.pop(0), "Try later")
        if authorization != f"Token {TOKEN}":
            return error(401, "Invalid token.")
        match method, path:
            case "GET", ["users", "me"]:
                return 200, {"id": "0" * 24}
            case "GET", ["workspaces"]:
                return 200, {"results": [{"id": "lab", "title": "Lab"}]}
            case "GET", ["workspaces", "lab", "projects"]:
                return 200, {"results": self.projects}
            case "POST", ["studies"]:
                return self.draft(json.loads(body))
            case "GET", ["submissions"]:
                return self.page(**dict(parse_qsl(url.query)))
            case "GET", ["submissions", session] if session in self.submissions:
                row = self.submissions[session]
                return 200, {"id": session, "participant": row["participant"], "study_id": row["study"],
                             "status": row["status"], "entered_code": None,
                             "parent_study_id": self.parents.get(row["study"])}  # fmt: skip
        return error(404, "Not found.")

    def draft(self, study):
        if missing := [name for name in REQUIRED if not study.get(name)]:
            return error(400, {name: ["This field is required."] for name in missing})
        if study.get("project") not in [project["id"] for project in self.projects]:
            return 400, {"message": "The study was not created.", "detail": "There is no such project."}
        codes = [code["code"] for code in study["completion_codes"]]
        minutes = study["estimated_completion_time"]
        if len(set(codes)) < len(codes) or not isinstance(study["reward"], int):
            return error(400, "Codes must be unique, and the reward a whole number of cents.")
        if study.get("maximum_allowed_time", math.inf) < 2 + 2 * minutes + 2 * math.sqrt(minutes):
            return error(400, {"maximum_allowed_time": ["Too short."]})
        study_id = f"57d1{len(self.studies):020x}"
        self.studies[study_id] = study
        return 201, {**study, "id": study_id, "status": "UNPUBLISHED"}

    def page(self, study, page="1", page_size="20"):
        rows = [{"id": session, "participant_id": row["participant"], "status": row["status"], "study_code": None}
                for session, row in self.submissions.items() if row["study"] == study]  # fmt: skip
        size = min(int(page_size), self.largest_page)
        return 200, {"results": rows[(int(page) - 1) * size :][:size], "meta": {"count": len(rows)}}


def error(status, detail):
    return status, {"error": {"status": status, "error_code": 140000 + status, "title": "Error", "detail": detail}}


@contextmanager
def serve_prolific():
    """Point the client at a fresh stand-in."""
    stand_in = StandIn()

    def answer(request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        status, reply = stand_in.answer(request.command, request.path, request.headers["Authorization"], body)
        return status, {"Content-Type": "application/json"}, json.dumps(reply).encode()

    with loopback_server(answer) as url, mock.patch("annotation.prolific.client.API", f"{url}/api/v1/"):
        yield stand_in
