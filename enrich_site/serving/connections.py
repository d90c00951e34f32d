"""Bounds on what one connection may hold, which uvicorn leaves to a proxy."""

import asyncio
import socket
import time
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

SILENT_SECONDS = 120
MAX_HEAD_BYTES = 64 * 2**10
MAX_PIPELINED = 16
# Many clients read no reply until they have sent everything, so some of a refused body is thrown away.
MAX_DISCARDED_BYTES = 8 * 2**20


class BoundedConnection(HttpToolsProtocol):
    """Drops a client that falls silent or sends without end. When the server is full, the quietest makes room."""

    most_connections = 2000

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.heard_at = time.monotonic()
        self.unused_bytes = 0
        self.discarding = False
        self.silence_timer = self.loop.call_later(SILENT_SECONDS, self._drop_if_silent)
        if len(self.connections) > self.most_connections:
            self._make_room()

    def connection_lost(self, exc: Exception | None) -> None:
        self.silence_timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        self.heard_at = time.monotonic()
        self.unused_bytes += len(data)
        super().data_received(data)
        if self.unused_bytes > (MAX_DISCARDED_BYTES if self.discarding else MAX_HEAD_BYTES):
            self.transport.abort()

    def on_message_begin(self) -> None:
        if len(self.pipeline) >= MAX_PIPELINED:
            raise ValueError("Too many requests ahead of their replies")  # The parser stops, and uvicorn hangs up.
        self.discarding = False
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self.unused_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self.discarding = self.cycle.response_complete
        if not self.discarding:
            self.unused_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self.unused_bytes = 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self.heard_at = time.monotonic()
        super().on_response_complete()

    def resume_writing(self) -> None:
        self.heard_at = time.monotonic()
        super().resume_writing()

    def shutdown(self) -> None:
        if self.waits_for_client():
            self.transport.abort()
        else:
            super().shutdown()

    def waits_for_client(self) -> bool:
        """Whether it is the client's turn, to send or to read."""
        answering = self.cycle is not None and not self.cycle.more_body and not self.cycle.response_complete
        return not answering or self.transport.get_write_buffer_size() > 0

    def _drop_if_silent(self) -> None:
        if not self.waits_for_client():
            self.heard_at = time.monotonic()
        seconds_left = self.heard_at + SILENT_SECONDS - time.monotonic()
        if seconds_left > 0:
            self.silence_timer = self.loop.call_later(seconds_left, self._drop_if_silent)
        else:
            self.transport.abort()

    def _make_room(self) -> None:
        everyone: set[Any] = self.connections
        waiting = [connection for connection in everyone if connection.waits_for_client()]
        quietest = min(waiting, key=lambda connection: connection.heard_at)
        everyone.discard(quietest)
        quietest.transport.abort()
