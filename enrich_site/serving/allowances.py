"""How large a request's body may be, judged from its head alone."""

import io
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.core.handlers.wsgi import WSGIRequest
from django.db import close_old_connections
from django.http import HttpResponse
from django.urls import Resolver404, resolve
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.settings import api_settings

from enrich_site.failures import Failure
from enrich_site.serving.room import Room

ANYONE_BYTES = 64 * 2**10
RATER_BYTES = 3 * 2**20  # 40 answers of 5,000 characters, at up to 12 bytes each once escaped
RATERS_APP = "rating"

RATERS_ROOM = Room(256 * 2**20)
UPLOADS_ROOM = Room(4 * settings.MAX_UPLOAD_BYTES)


class Allowance(NamedTuple):
    most_bytes: int
    refusal: Failure  # the reply to a larger body
    room: Room = RATERS_ROOM


def allowance_for(environ: dict[str, Any]) -> Allowance:
    """The allowance of a request with this WSGI environment. Asks the database, and reads no body."""
    # As a GET, so that no authentication class looks for a CSRF token in the body. The view still checks it.
    head_alone = environ | {"REQUEST_METHOD": "GET", "wsgi.input": io.BytesIO()}
    request = WSGIRequest(head_alone)
    try:
        route = resolve(request.path_info)
    except Resolver404:
        return Allowance(ANYONE_BYTES, Failure(404, "There is nothing at this address."))
    if route.app_name == RATERS_APP:
        return Allowance(RATER_BYTES, _too_large(RATER_BYTES))
    if not _is_signed_in(request):
        message = f"A request of more than {ANYONE_BYTES >> 10} KB needs a sign-in or a valid API token."
        status = 401 if request.path_info.startswith("/api/") else 413
        return Allowance(ANYONE_BYTES, Failure(status, message))
    most_bytes = settings.MAX_UPLOAD_BYTES
    if request.content_type != "multipart/form-data":
        most_bytes = min(most_bytes, settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
    return Allowance(most_bytes, _too_large(most_bytes), UPLOADS_ROOM)


def _is_signed_in(request: WSGIRequest) -> bool:
    close_old_connections()
    SessionMiddleware(HttpResponse).process_request(request)
    AuthenticationMiddleware(HttpResponse).process_request(request)
    authenticators = [each() for each in api_settings.DEFAULT_AUTHENTICATION_CLASSES]
    try:
        return bool(Request(request, authenticators=authenticators).user.is_authenticated)
    except APIException:
        return False


def _too_large(most_bytes: int) -> Failure:
    return Failure(413, f"The request is larger than the limit of {most_bytes >> 20:,} MB.")
