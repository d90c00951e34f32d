"""What all of a rater's pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from enrich_site.versions import StaleError

View = Callable[..., HttpResponse]


def rater_view(*methods: str) -> Callable[[View], View]:
    """The secret in the address is the rater's only key, so there is no session to forge a request with."""

    def decorate(view: View) -> View:
        @login_not_required
        @csrf_exempt
        @require_http_methods(methods)
        @wraps(view)
        def guarded(request: HttpRequest, token: str, **parts: Any) -> HttpResponse:
            try:
                response = view(request, token, **parts)
            except StaleError as error:
                response = _out_of_date(request, token, str(error))
            # Back would otherwise show the page as it first arrived, without the answers given since.
            response.headers.setdefault("Cache-Control", "no-store")
            return response

        return guarded

    return decorate


def _out_of_date(request: HttpRequest, token: str, message: str) -> HttpResponse:
    if "HX-Request" in request.headers:
        return HttpResponse(message, status=409, content_type="text/plain; charset=utf-8")
    context = {"message": message, "path": reverse("rating:work", args=[token])}
    return HttpResponse(render_to_string("annotation/rater_pages/out_of_date.html", context), status=409)
