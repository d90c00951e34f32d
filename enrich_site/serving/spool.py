"""A download on its way from the thread that makes it to a client who may be slow."""

import asyncio
import os
import shutil
import tempfile
import threading

from enrich_site.serving.room import Room

PIECE_BYTES = 64 * 2**10
IN_MEMORY_BYTES = 2**20
SPARE_DISK_BYTES = 256 * 2**20

DOWNLOADS_ROOM = Room(512 * 2**20)


class Spool:
    """A thread writes and the event loop reads. The writer runs ahead, so its database cursor is soon closed.

    Where there is no room for that, it keeps to the reader's pace.
    """

    def __init__(self) -> None:
        self.is_closed = False
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._written = 0
        self._read = 0
        self._changed = threading.Condition()
        self._loop = asyncio.get_running_loop()
        self.news = asyncio.Event()

    def write(self, chunk: bytes) -> None:
        with self._changed:
            while self._written and not _has_room():
                self._changed.wait(1)
            if self.is_closed:
                return
            self._file.seek(0, os.SEEK_END)
            self._file.write(chunk)
            self._written += len(chunk)
            DOWNLOADS_ROOM.take(len(chunk))
            self._loop.call_soon_threadsafe(self.news.set)

    def read(self) -> bytes:
        """The next piece, which is empty if the reader has caught up."""
        with self._changed:
            self._file.seek(self._read)
            piece = self._file.read(PIECE_BYTES)
            self._read += len(piece)
            if self._read == self._written:
                self._file.truncate(0)
                self._forget()
            return piece

    def close(self) -> None:
        with self._changed:
            self.is_closed = True
            self._forget()
            self._file.close()

    def _forget(self) -> None:
        DOWNLOADS_ROOM.give_back(self._written)
        self._written = 0
        self._read = 0
        self._changed.notify()


def _has_room() -> bool:
    return not DOWNLOADS_ROOM.is_full and shutil.disk_usage(tempfile.gettempdir()).free > SPARE_DISK_BYTES
