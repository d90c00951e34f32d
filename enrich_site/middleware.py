import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from enrich_site.failures import explain

logger = logging.getLogger(__name__)

SLOW_SECONDS = 1
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)


class SiteMiddleware:
    """Sets the content security policy, logs slow requests, and gives known failures a page with their cause."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
            # PostgreSQL cannot hold this character, so no lookup with it could succeed.
            return HttpResponse("The address holds a null character.", status=400, content_type="text/plain")
        started = time.monotonic()
        response = self.get_response(request)
        if (seconds := time.monotonic() - started) > SLOW_SECONDS and request.resolver_match:
            # The route, not the path, which may hold a rater's key.
            logger.info("%s /%s took %.1f s", request.method, request.resolver_match.route, seconds)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        failure = explain(error)
        if failure is None:
            return None
        if "HX-Request" in request.headers:
            return HttpResponse(failure.message, status=failure.status, content_type="text/plain; charset=utf-8")
        # Rendered without the request, which would ask the database for the user.
        return HttpResponse(render_to_string("site/error.html", {"message": failure.message}), status=failure.status)
