from collections.abc import Iterable, Sequence
from itertools import chain

from django.http import HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header

from enrich_site.tables import csv_lines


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
