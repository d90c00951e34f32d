"""Chat completions from an OpenAI-compatible server. Every request to a judge goes through `ChatServer._post`."""

import json
import time
from typing import Any

from annotation.judges.addresses import ENDPOINT, check_allowed
from annotation.models.judges import Judge
from enrich_site.errors import InputError
from enrich_site.progress import Progress

WAITS = (2, 5, 15, 30, 60)  # seconds before each further try
CONNECT_SECONDS = 10
REPLY_SECONDS = 300  # A model on a CPU takes minutes over several pictures.
LARGEST_REPLY = 2**20
MAX_TOKENS = 1000  # Leaves room for a model that thinks first.
FEWER_TOKENS = 150  # Enough for the answers alone.
LONGEST_REASON = 300
KEY_PIECE = 4  # characters
BUSY = (408, 409, 429, 502, 503, 504)
KEY_REFUSED = (401, 403)

Message = dict[str, Any]


class Unavailable(InputError):
    """The server gave no usable reply, but the same request may work later."""


class TooSlow(Unavailable):
    """The server took the request, but did not finish its reply."""


class Refused(InputError):
    """The server works, but not for this request."""


class ChatServer:
    """One judge's server. It learns whether the server takes a schema, and has time for long replies."""

    def __init__(self, judge: Judge, progress: Progress) -> None:
        self.judge = judge
        self.progress = progress
        self.takes_schema = True
        self.max_tokens = MAX_TOKENS

    def complete(self, messages: list[Message], schema: dict[str, Any]) -> str:
        """The model's text. Raises `Refused`, `Unavailable`, or `InputError` where no request can work."""
        body = {"model": self.judge.model, "temperature": 0, "messages": messages}
        if not self.takes_schema:
            return self._post_patiently(body)
        response_format = {"type": "json_schema", "json_schema": {"name": "answers", "schema": schema}}
        try:
            return self._post_patiently(body | {"response_format": response_format})
        except Refused:
            text = self._post_patiently(body)
        self.takes_schema = False
        return text

    def _post_patiently(self, body: dict[str, Any]) -> str:
        for seconds in WAITS:
            try:
                return self._post(body)
            except TooSlow:
                # A model that rambles would run out of time on this request at every try.
                self.max_tokens = FEWER_TOKENS
            except Unavailable:
                self._wait(seconds)
        return self._post(body)

    def _wait(self, seconds: int) -> None:
        for _ in range(seconds):
            self.progress.changed()  # Raises if the job was cancelled.
            time.sleep(1)

    def _post(self, body: dict[str, Any]) -> str:
        import httpx

        self.progress.changed()
        check_allowed(self.judge.address)  # The owner may take it off the list at any moment.
        headers = {"Accept-Encoding": "identity"}
        if self.judge.api_token:
            headers["Authorization"] = f"Bearer {self.judge.api_token}"
        deadline = time.monotonic() + REPLY_SECONDS
        content = bytearray()
        try:
            with httpx.stream(
                "POST",
                self.judge.address + ENDPOINT,
                json=body | {"max_tokens": self.max_tokens},
                headers=headers,
                timeout=httpx.Timeout(REPLY_SECONDS, connect=CONNECT_SECONDS),
                follow_redirects=False,
                trust_env=False,  # A proxy would be an address that nobody allowed.
            ) as response:
                for chunk in response.iter_raw():
                    content += chunk
                    self.progress.changed()
                    if len(content) > LARGEST_REPLY or time.monotonic() > deadline:
                        raise Unavailable("The judge’s reply did not end.")
        except httpx.ReadTimeout:
            raise TooSlow("The judge’s server did not answer in time.") from None
        except httpx.HTTPError:
            raise Unavailable(f"The judge’s server at {self.judge.address} cannot be reached.") from None
        self._check_status(response.status_code, bytes(content))
        return _text_of(bytes(content))

    def _check_status(self, status: int, content: bytes) -> None:
        if 200 <= status < 300:
            return
        if 300 <= status < 400:
            raise InputError("The judge’s server redirects, which is never followed. The owner must allow its target.")
        if status in KEY_REFUSED:
            raise InputError(f"The judge’s server refused the key ({status}).")
        problem = f"The judge’s server answered {status}. {_reason_in(content, self.judge.api_token)}".strip()
        if status in BUSY:
            raise Unavailable(problem)
        raise Refused(problem)


def _reason_in(content: bytes, key: str) -> str:
    """The start of a server's error. Servers quote keys, whole or in part, so no word with a piece of it is kept."""
    pieces = [key[start : start + KEY_PIECE] for start in range(max(len(key) - KEY_PIECE, 0) + 1)] if key else []
    words = []
    for word in content.decode(errors="replace").split()[:LONGEST_REASON]:
        is_safe = word.isprintable() and not any(piece in word for piece in pieces)
        words.append(word if is_safe else "…")
    return " ".join(words)[:LONGEST_REASON]


def _text_of(content: bytes) -> str:
    try:
        text = json.loads(content)["choices"][0]["message"].get("content")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unavailable("The judge’s server did not reply with a chat completion.") from None
    return text if isinstance(text, str) else ""
