import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from enrich_site.failures import explain, failure_response
from enrich_site.inputs import check_body, check_head

logger = logging.getLogger(__name__)

SLOW_SECONDS = 1
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)


class SiteMiddleware:
    """Checks input, sets the content security policy, logs slow requests, and gives known failures their cause."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        response = self._refusal(request)
        if response is None:
            response = self.get_response(request)
        seconds = time.monotonic() - started
        if seconds > SLOW_SECONDS and request.resolver_match:
            # The route, not the path, which may hold a rater's key.
            logger.info("%s /%s took %.1f s", request.method, request.resolver_match.route, seconds)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    def _refusal(self, request: HttpRequest) -> HttpResponse | None:
        try:
            check_head(request)
            check_body(request)
        except Exception as error:
            response = self.process_exception(request, error)
            if response is None:
                raise
            return response
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        failure = explain(error)
        return None if failure is None else failure_response(failure, request.META)
