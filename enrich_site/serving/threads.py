"""The threads that run Django."""

import asyncio
import queue
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from django.db import connections

Result = TypeVar("Result")
Call = tuple["asyncio.Future[Any]", Callable[[], Any]]

_this_thread = threading.local()


class Threads:
    """A fixed number of threads that serve an event loop. Unlike an executor's, one of them can `step_aside`."""

    def __init__(self, count: int) -> None:
        self._lock = threading.Lock()
        self._waiting_calls: deque[Call] = deque()
        self._idle_inboxes: list[queue.SimpleQueue[Call]] = []
        for _ in range(count):
            self.add_thread()

    def add_thread(self) -> None:
        threading.Thread(target=self._serve, daemon=True).start()

    def run(self, function: Callable[[], Result]) -> "asyncio.Future[Result]":
        """Queue a call, and return the future of its result."""
        future = asyncio.get_running_loop().create_future()
        with self._lock:
            if self._idle_inboxes:
                # The thread that worked last, because its database connection has the warmest cache.
                self._idle_inboxes.pop().put((future, function))
            else:
                self._waiting_calls.append((future, function))
        return future

    def _serve(self) -> None:
        inbox: queue.SimpleQueue[Call] = queue.SimpleQueue()
        _this_thread.pool = self
        while _this_thread.pool is self:
            with self._lock:
                if self._waiting_calls:
                    inbox.put(self._waiting_calls.popleft())
                else:
                    self._idle_inboxes.append(inbox)
            _call(*inbox.get())
        connections.close_all()


def step_aside() -> None:
    """Before a long wait: a new thread takes this one's place in its pool, and this one ends with its call."""
    pool = getattr(_this_thread, "pool", None)
    if pool is not None:
        pool.add_thread()
        _this_thread.pool = None
        connections.close_all()


def _call(future: "asyncio.Future[Any]", function: Callable[[], Any]) -> None:
    settle: Callable[[Any], None]
    try:
        outcome = function()
        settle = future.set_result
    except Exception as error:
        outcome = error
        settle = future.set_exception

    def report() -> None:
        if not future.cancelled():
            settle(outcome)

    loop = future.get_loop()
    if not loop.is_closed():
        loop.call_soon_threadsafe(report)
