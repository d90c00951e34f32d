"""Words for the failures that are no fault of the code, shared by pages, the API, commands and jobs."""

import errno
import logging
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import InterfaceError, OperationalError

from enrich_site.errors import InputError

if TYPE_CHECKING:
    from rest_framework.response import Response

logger = logging.getLogger(__name__)

UNAVAILABLE = 503


class Failure(NamedTuple):
    status: int
    message: str


def explain(error: BaseException) -> Failure | None:
    """Return None for a bug, which deserves a traceback."""
    if isinstance(error, InputError):
        return Failure(400, str(error))
    if _disk_is_full(error):
        logger.error("The disk is full: %s", error)
        return Failure(507, "The server's disk is full, so this could not be finished. Free some space and try again.")
    if isinstance(error, OperationalError | InterfaceError):
        logger.error("The database failed: %s", error)
        return Failure(UNAVAILABLE, "The database is not answering. Try again in a moment.")
    return None


def _disk_is_full(error: BaseException) -> bool:
    cause = error.__cause__
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or getattr(cause, "sqlstate", None) == "53100"
    )


def api_exception_handler(error: Exception, context: dict[str, Any]) -> "Response | None":
    from rest_framework.response import Response
    from rest_framework.views import exception_handler

    if failure := explain(error):
        return Response({"detail": failure.message}, status=failure.status)
    return exception_handler(error, context)
