"""How much disk the bodies of requests and replies may take while they are on their way."""

import threading


class Room:
    """A count of bytes that several transfers share."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._used = 0
        self._lock = threading.Lock()

    @property
    def is_full(self) -> bool:
        return self._used >= self._limit

    def take(self, size: int) -> None:
        with self._lock:
            self._used += size

    def give_back(self, size: int) -> None:
        self.take(-size)
