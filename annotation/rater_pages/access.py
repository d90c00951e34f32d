"""What all of a rater's pages share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotation.models.participants import Participant, Task
from annotation.rating import visits
from enrich_site.errors import BusyError, InputError, TooLargeError
from enrich_site.versions import StaleError

View = Callable[..., HttpResponse]


def rater_view(*methods: str) -> Callable[[View], View]:
    """The secret in the address is the rater's only key, so there is no session to forge a request with.

    The view may activate its campaign's language, which then lasts until it has replied.
    """

    def decorate(view: View) -> View:
        @login_not_required
        @csrf_exempt
        @require_http_methods(methods)
        @wraps(view)
        def guarded(request: HttpRequest, token: str, **parts: Any) -> HttpResponse:
            try:
                response = view(request, token, **parts)
            except (BusyError, TooLargeError):
                raise
            except InputError as error:
                response = _refusal(request, token, error)
            finally:
                translation.deactivate()
            # Back would otherwise show the page as it first arrived, without the answers given since.
            response.headers.setdefault("Cache-Control", "no-store")
            return response

        return guarded

    return decorate


@contextmanager
def visiting(token: str) -> Iterator[tuple[Participant, Task | None]]:
    """As `visits.visiting`, for a `rater_view`: it also activates the campaign's language."""
    with visits.visiting(token) as (participant, task):
        translation.activate(participant.campaign.raters_language)
        yield participant, task


def _refusal(request: HttpRequest, token: str, error: InputError) -> HttpResponse:
    is_stale = isinstance(error, StaleError)
    status = 409 if is_stale else 400
    if "HX-Request" in request.headers:
        return HttpResponse(str(error), status=status, content_type="text/plain; charset=utf-8")
    context = {"message": str(error), "is_stale": is_stale, "path": reverse("rating:work", args=[token])}
    return HttpResponse(render_to_string("annotation/rater_pages/refused.html", context), status=status)
