"""Sending a reply's body at the client's pace, with no thread waiting for it."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import closing
from typing import Any

from django.db import connections

from enrich_site.serving.spool import PIECE_BYTES, Spool
from enrich_site.serving.threads import Threads


async def file_pieces(response: Any) -> AsyncGenerator[bytes]:
    """The content of a `FileResponse`, read as it is wanted."""
    try:
        while piece := await asyncio.to_thread(response.file_to_stream.read, PIECE_BYTES):
            yield piece
    finally:
        await asyncio.to_thread(response.close)


async def generated_pieces(response: Any, threads: Threads) -> AsyncGenerator[bytes]:
    """The content of a `StreamingHttpResponse`, as one of these threads makes it."""
    with closing(Spool()) as spool:
        making = threads.run(lambda: _make(response, spool))
        making.add_done_callback(lambda _: spool.news.set())
        while True:
            spool.news.clear()
            piece = spool.read()
            if not piece and making.done():
                making.result()  # An error breaks the connection, so that a part is not taken for the whole.
                return
            if piece:
                yield piece
            else:
                await spool.news.wait()


def _make(response: Any, spool: Spool) -> None:
    chunks = iter(response)
    try:
        while not spool.is_closed:
            chunk = next(chunks, None)
            if chunk is None:
                break
            if chunk:
                spool.write(chunk)
    finally:
        response.close()
        connections.close_all()
