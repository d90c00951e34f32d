"""The ASGI application that uvicorn serves.

Django's own ASGI handler spools any body before it looks at it, starts a thread and a database connection for each
request, and reads a streamed download into memory. So Django stays a WSGI application behind this.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Any

from django.core.wsgi import get_wsgi_application

from enrich_site.failures import UNAVAILABLE, Failure, explain, failure_response
from enrich_site.serving.bodies import ClientLeft, Receive, Refused, received_body
from enrich_site.serving.environ import environ_of
from enrich_site.serving.replies import file_pieces, generated_pieces
from enrich_site.serving.spool import PIECE_BYTES
from enrich_site.serving.threads import Threads

WEB_THREADS = 8
DOWNLOAD_THREADS = 4

Send = Callable[[Any], Awaitable[None]]
Headers = list[tuple[str, str]]


class Gateway:
    def __init__(self) -> None:
        self.django = get_wsgi_application()
        self.web_threads = Threads(WEB_THREADS)
        self.download_threads = Threads(DOWNLOAD_THREADS)

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        environ = environ_of(scope)
        try:
            async with received_body(environ, receive, self.web_threads):
                response, headers = await self.web_threads.run(lambda: self._respond(environ))
        except ClientLeft:
            return
        except (Exception, asyncio.CancelledError) as error:
            failure = _failure_of(error)
            if failure is None:
                raise
            response = failure_response(failure, environ)
            headers = [*response.items(), ("Content-Length", str(len(response.content)))]
            if "HTTP_EXPECT" in environ:  # The body that was announced will not come.
                headers.append(("Connection", "close"))

        encoded = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]
        await send({"type": "http.response.start", "status": response.status_code, "headers": encoded})
        if not response.streaming:
            await _send_content(response.content, send)
        elif getattr(response, "file_to_stream", None) is not None:
            await _send_pieces(file_pieces(response), receive, send)
        elif scope["method"] == "HEAD":
            await asyncio.to_thread(response.close)
            await _send_content(b"", send)
        else:
            await _send_pieces(generated_pieces(response, self.download_threads), receive, send)

    def _respond(self, environ: dict[str, Any]) -> tuple[Any, Headers]:
        headers: Headers = []

        def start_response(status: str, given: Headers, exc_info: Any = None) -> Any:
            headers.extend(given)

        response = self.django(environ, start_response)
        if not response.streaming:
            response.close()
        return response, headers


def _failure_of(error: BaseException) -> Failure | None:
    if isinstance(error, Refused):
        return error.failure
    if isinstance(error, asyncio.CancelledError):
        return Failure(UNAVAILABLE, "The server is stopping. Look whether this took effect when it is back.")
    return explain(error)


async def _send_content(content: bytes, send: Send) -> None:
    """In pieces, so that a slow reader shows progress and the content is not copied whole."""
    for start in range(0, len(content) or 1, PIECE_BYTES):
        end = start + PIECE_BYTES
        await send({"type": "http.response.body", "body": content[start:end], "more_body": end < len(content)})


async def _send_pieces(pieces: AsyncGenerator[bytes], receive: Receive, send: Send) -> None:
    client_left = asyncio.ensure_future(receive())
    try:
        async with aclosing(pieces):
            async for piece in pieces:
                await send({"type": "http.response.body", "body": piece, "more_body": True})
                await asyncio.sleep(0)  # A quick reader must not keep the loop to itself.
                if client_left.done():
                    return
        await send({"type": "http.response.body"})
    finally:
        client_left.cancel()
