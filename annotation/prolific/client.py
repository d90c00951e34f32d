"""The few calls of Prolific's API that Enrich makes. None of them spends money."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

from annotation.prolific.links import ID
from enrich_site.errors import InputError

if TYPE_CHECKING:
    import httpx

API = "https://api.prolific.com/api/v1/"
PAGE_SIZE = 200
LONGEST_WAIT = 30
LONGEST_REASON = 500
# Keys of an error that hold its own words, and those that hold nothing for a reader. Any other names a field.
WORDED = ("error", "title", "message", "detail")
UNWORDED = ("status", "error_code", "traceback", "interactive")


class Unavailable(InputError):
    """Prolific gave no usable answer; the same call may work later."""


class NotFound(InputError):
    """Prolific knows nothing under that id."""


@dataclass(frozen=True)
class Submission:
    id: str
    participant: str
    study: str
    status: str
    parent_study: str = ""  # Quota and representative samples run as children of the study that was drafted.

    def belongs_to(self, study_id: str) -> bool:
        return study_id in (self.study, self.parent_study)


@dataclass(frozen=True)
class Project:
    id: str
    title: str
    workspace: str


class Prolific:
    """A client for one API token. A caller that cannot wait asks for one try and a short timeout."""

    def __init__(self, token: str, *, tries: int = 5, timeout: float = 20) -> None:
        if not re.fullmatch(r"[!-~]+", token):
            raise InputError("That is not a Prolific API token: it holds a space or a special character.")
        self._headers = {"Authorization": f"Token {token}"}
        self._tries = tries
        self._timeout = timeout

    def check_token(self) -> None:
        self._call("GET", "users/me/")

    def projects(self) -> list[Project]:
        """The projects of every workspace that the token can reach."""
        projects = []
        for workspace in self._call("GET", "workspaces/")["results"]:
            for project in self._call("GET", f"workspaces/{workspace['id']}/projects/")["results"]:
                projects.append(Project(project["id"], project["title"], workspace["title"]))
        return projects

    def draft_study(self, study: dict[str, Any]) -> str:
        """Create an unpublished study and return its id."""
        return self._call("POST", "studies/", json=study)["id"]

    def submission(self, session_id: str) -> Submission:
        # A visitor supplies this id, and it becomes part of a path.
        if not re.fullmatch(ID, session_id):
            raise NotFound("Prolific has no such submission.")
        found = self._call("GET", f"submissions/{session_id}/")
        return Submission(
            id=found["id"],
            participant=found.get("participant", ""),
            study=found["study_id"],
            status=found["status"],
            parent_study=found.get("parent_study_id") or "",
        )

    def submissions(self, study_id: str) -> Iterator[Submission]:
        seen: set[str] = set()
        for page in count(1):
            query = {"study": study_id, "page": page, "page_size": PAGE_SIZE}
            try:
                rows = self._call("GET", "submissions/", params=query)["results"]
            except NotFound:
                if page == 1:
                    raise
                return
            # A short page is not the end, as the server may cap the size. New starters shift
            # the pages while they are read, so a row may come twice.
            new_rows = [row for row in rows if row["id"] not in seen]
            if not new_rows:
                return
            for row in new_rows:
                seen.add(row["id"])
                yield Submission(row["id"], row["participant_id"], study_id, row["status"])

    def _call(self, method: str, path: str, **request: Any) -> Any:
        import httpx  # Only here, so that a web process starts without it.

        for attempt in range(1, self._tries + 1):
            try:
                reply = httpx.request(method, API + path, headers=self._headers, timeout=self._timeout, **request)
            except httpx.HTTPError as error:
                raise Unavailable(f"Prolific could not be reached ({type(error).__name__}). Try again.") from None
            if reply.status_code != 429 or attempt == self._tries:
                break
            retry_after = reply.headers.get("Retry-After", "")
            seconds = int(retry_after) if retry_after.isdecimal() else 2**attempt
            time.sleep(min(seconds, LONGEST_WAIT))
        return _read(reply)


def _read(reply: "httpx.Response") -> Any:
    """The JSON body of a successful reply. Any other reply raises an error that a researcher can read."""
    status = reply.status_code
    if status == 429 or status >= 500:
        raise Unavailable(f"Prolific is busy or down (HTTP {status}). Try again in a minute.")
    try:
        body = reply.json()
    except ValueError:
        raise Unavailable(f"Prolific's answer (HTTP {status}) was not JSON. Try again.") from None
    if reply.is_success:
        return body
    reason = _words(body)[:LONGEST_REASON] or f"HTTP {status}"
    if status in (401, 403):
        raise InputError(f"Prolific refused the API token: {reason}")
    message = f"Prolific refused the request: {reason}"
    if status == 404:
        raise NotFound(message)
    raise InputError(message)


def _words(error: Any) -> str:
    """The text of an error, which comes as `{error: {title, detail}}`, `{message, detail}` or lists by field."""
    if isinstance(error, list):
        return " ".join(_words(part) for part in error)
    if not isinstance(error, dict):
        return "" if error is None else str(error)
    parts = []
    for key, value in error.items():
        words = _words(value)
        if words and key not in UNWORDED:
            parts.append(words if key in WORDED else f"{key}: {words}")
    return " – ".join(parts)
