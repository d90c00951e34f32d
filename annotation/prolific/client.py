"""The few calls of Prolific's API that Enrich makes. None of them spends money."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import httpx

from annotation.prolific.links import ID
from enrich_site.errors import InputError

API = "https://api.prolific.com/api/v1/"
PAGE_SIZE = 200
LONGEST_WAIT = 30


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

    def draft_study(self, study: dict[str, Any]) -> str:
        """Create an unpublished study and return its id."""
        return self._call("POST", "studies/", json=study)["id"]

    def submission(self, session_id: str) -> Submission:
        # A visitor supplies this id, and it becomes part of a path.
        if not re.fullmatch(ID, session_id):
            raise NotFound("Prolific has no such submission.")
        found = self._call("GET", f"submissions/{session_id}/")
        return Submission(found["id"], found["participant"], found["study_id"], found["status"])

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
            new = [row for row in rows if row["id"] not in seen]
            if not new:
                return
            seen.update(row["id"] for row in new)
            yield from (Submission(row["id"], row["participant_id"], study_id, row["status"]) for row in new)

    def _call(self, method: str, path: str, **request: Any) -> Any:
        for attempt in range(1, self._tries + 1):
            try:
                reply = httpx.request(method, API + path, headers=self._headers, timeout=self._timeout, **request)
            except httpx.HTTPError as error:
                raise Unavailable(f"Prolific could not be reached ({type(error).__name__}). Try again.") from None
            if reply.status_code != 429 or attempt == self._tries:
                break
            asked = reply.headers.get("Retry-After", "")
            time.sleep(min(int(asked) if asked.isdecimal() else 2**attempt, LONGEST_WAIT))
        return _read(reply)


def _read(reply: httpx.Response) -> Any:
    status = reply.status_code
    if status == 429 or status >= 500:
        raise Unavailable(f"Prolific is busy or down (HTTP {status}). Try again in a minute.")
    try:
        body = reply.json()
    except ValueError:
        raise Unavailable(f"Prolific's answer (HTTP {status}) was not JSON. Try again.") from None
    if reply.is_success:
        return body
    error = body.get("error", {})
    reason = error.get("detail") or error.get("title") or f"HTTP {status}"
    if status in (401, 403):
        raise InputError(f"Prolific refused the API token: {reason}")
    raise (NotFound if status == 404 else InputError)(f"Prolific refused the request: {reason}")
