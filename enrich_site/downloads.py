import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from django.http import HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header

from enrich_site.tables import csv_lines

Member = tuple[str, Iterable[str | bytes]]  # a path in the zip, and its content in chunks


def attachment(
    filename: str, content: str | bytes | Iterable[str] | Iterable[bytes], content_type: str
) -> HttpResponseBase:
    """A download. Content that is an iterable is streamed."""
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    if isinstance(content, str | bytes):
        return HttpResponse(content, content_type=content_type, headers=headers)
    return StreamingHttpResponse(content, content_type=content_type, headers=headers)


def csv_response(filename: str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> HttpResponseBase:
    # Without the byte order mark, Excel reads UTF-8 as a legacy code page.
    return attachment(filename, chain(["\ufeff"], csv_lines(header, rows)), "text/csv; charset=utf-8")


def zip_chunks(members: Iterable[Member]) -> Iterator[bytes]:
    """A zip as it is written, so that a download starts at once and memory stays flat."""
    buffer = _ZipBuffer()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in members:
            with archive.open(name, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk.encode() if isinstance(chunk, str) else chunk)
                    yield buffer.take()
    yield buffer.take()


class _ZipBuffer(io.BytesIO):
    """A stream that cannot be rewound, which makes zipfile write strictly in order."""

    def tell(self) -> int:
        raise OSError

    def take(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written
