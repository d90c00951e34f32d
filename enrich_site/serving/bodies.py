"""Receiving a request's body, before any thread is given to it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import Any

from enrich_site.errors import BusyError
from enrich_site.failures import Failure
from enrich_site.serving.allowances import ANYONE_BYTES, Allowance, allowance_for
from enrich_site.serving.threads import Threads

Receive = Callable[[], Awaitable[Any]]


class Refused(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class ClientLeft(Exception):
    pass


@asynccontextmanager
async def received_body(environ: dict[str, Any], receive: Receive, threads: Threads) -> AsyncIterator[None]:
    """Put the whole body into the WSGI environment, or raise as soon as it is known to be too large."""
    announced = int(environ.get("CONTENT_LENGTH", 0))
    allowance: Allowance | None = None
    room_taken = 0

    async def admit(size: int) -> None:
        nonlocal allowance
        if allowance is None and size > ANYONE_BYTES:
            allowance = await threads.run(lambda: allowance_for(environ))
        if allowance is not None and size > allowance.most_bytes:
            raise Refused(allowance.refusal)

    try:
        with SpooledTemporaryFile(ANYONE_BYTES) as body:
            await admit(announced)
            more = True
            while more:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ClientLeft
                chunk = message["body"]
                more = message["more_body"]
                await admit(body.tell() + len(chunk))
                if allowance is None:
                    body.write(chunk)
                    continue
                if allowance.room.is_full:
                    raise BusyError("The server is receiving too much at once. Try again in a moment.")
                allowance.room.take(len(chunk))
                room_taken += len(chunk)
                await asyncio.to_thread(body.write, chunk)
            if body.tell():
                environ["CONTENT_LENGTH"] = str(body.tell())
            body.seek(0)
            environ["wsgi.input"] = body
            yield
    finally:
        if allowance is not None:
            allowance.room.give_back(room_taken)
