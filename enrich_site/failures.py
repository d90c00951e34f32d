"""Words for the failures that are no fault of the code, shared by pages, the API, commands and jobs."""

import errno
import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import InterfaceError, OperationalError
from django.http import HttpResponse, JsonResponse
from django.template.loader import render_to_string

from enrich_site.errors import BusyError, InputError, TooLargeError

if TYPE_CHECKING:
    from rest_framework.response import Response

logger = logging.getLogger(__name__)

UNAVAILABLE = 503
MAX_MESSAGES = 50
MAX_MESSAGE_LENGTH = 2000


class Failure(NamedTuple):
    status: int
    message: str  # for anyone, a rater too
    cause: str = ""  # may name the operator's machines, so only jobs and commands show it

    @property
    def message_with_cause(self) -> str:
        return f"{self.message} ({self.cause})" if self.cause else self.message


def explain(error: BaseException) -> Failure | None:
    """Return None for a bug, which deserves a traceback."""
    if isinstance(error, TooLargeError):
        return Failure(413, str(error))
    if isinstance(error, BusyError):
        return Failure(UNAVAILABLE, str(error))
    if isinstance(error, InputError):
        return Failure(400, str(error))
    if _disk_is_full(error):
        logger.error("The disk is full: %s", error)
        return Failure(507, "The server's disk is full, so this could not be finished. Free some space and try again.")
    if isinstance(error, OperationalError | InterfaceError):
        logger.error("The database failed: %s", error)
        return Failure(UNAVAILABLE, "The database is not answering. Try again in a moment.")
    if _is_outage(error):
        logger.error("A service failed: %s", error)
        return Failure(UNAVAILABLE, "A service that Enrich needs is not answering. Try again in a moment.", str(error))
    return None


def _is_outage(error: BaseException) -> bool:
    """Whether a service on the network, such as the file storage, is out of reach or in trouble."""
    from botocore import exceptions as s3

    if isinstance(error, s3.ClientError):
        return bool(error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500)
    return isinstance(
        error, ConnectionError | TimeoutError | s3.ConnectionError | s3.HTTPClientError | s3.IncompleteReadError
    )


def _disk_is_full(error: BaseException) -> bool:
    cause = error.__cause__
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or getattr(cause, "sqlstate", None) == "53100"
    )


def failure_response(failure: Failure, environ: Mapping[str, Any]) -> HttpResponse:
    """The reply to the request with this WSGI environment: JSON for the API, text for htmx, otherwise a page."""
    message = _shortened(failure.message)
    if environ["PATH_INFO"].startswith("/api/"):
        headers = {"WWW-Authenticate": "Token"} if failure.status == 401 else {}
        return JsonResponse({"detail": message}, status=failure.status, headers=headers)
    if "HTTP_HX_REQUEST" in environ:
        return HttpResponse(message, status=failure.status, content_type="text/plain; charset=utf-8")
    # Rendered without the request, which would ask the database for the user.
    return HttpResponse(render_to_string("site/error.html", {"message": message}), status=failure.status)


def api_exception_handler(error: Exception, context: dict[str, Any]) -> "Response | None":
    from rest_framework.response import Response
    from rest_framework.views import exception_handler

    failure = explain(error)
    if failure:
        return Response({"detail": _shortened(failure.message)}, status=failure.status)
    response = exception_handler(error, context)
    if response is not None:
        response.data = _first_messages(response.data)
    return response


def _first_messages(details: Any) -> Any:
    """An API error's details in their own shape, cut off so that a long bad list gets no longer reply."""
    messages = 0

    def copy(part: Any) -> Any:
        nonlocal messages
        if isinstance(part, dict):
            return {_shortened(key): copy(each) for key, each in part.items() if messages < MAX_MESSAGES}
        if isinstance(part, list):
            return [copy(each) for each in part if messages < MAX_MESSAGES]
        messages += 1
        return _shortened(part)

    return copy(details)


def _shortened(message: Any) -> Any:
    """Messages quote what was sent, which may be long. The middle goes, since the end often says what to do."""
    if not isinstance(message, str) or len(message) <= MAX_MESSAGE_LENGTH:
        return message
    half = MAX_MESSAGE_LENGTH // 2
    return f"{message[:half]} … {message[-half:]}"
