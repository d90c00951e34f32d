"""The form that started a job, so that a job that failed can lead back to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from urllib.parse import urlsplit

from django.http import HttpRequest

SECRET_WORDS = ("password", "token")

_request: ContextVar[HttpRequest | None] = ContextVar("form_request", default=None)


@contextmanager
def remembering_form(request: HttpRequest) -> Iterator[None]:
    """Jobs that are made in this block keep the request's form."""
    previous = _request.set(request)
    try:
        yield
    finally:
        _request.reset(previous)


def current_form() -> dict[str, Any]:
    """The `page` that the form is on, its `action`, its `values` and its `files`' names. Empty if there is none."""
    request = _request.get()
    if request is None or "Referer" not in request.headers:
        return {}
    referer = urlsplit(request.headers["Referer"])
    page = "/" + referer.path.lstrip("/\\")  # Always on this site.
    if referer.query:
        page += f"?{referer.query}"
    values = {}
    for name, entered in request.POST.lists():
        if not any(word in name for word in SECRET_WORDS):
            values[name] = [value.replace("\0", "") for value in entered]
    files = []
    for field in request.FILES:
        files += [upload.name for upload in request.FILES.getlist(field)]
    return {"page": page, "action": request.path, "values": values, "files": files}
