"""A form that is sent twice acts once, and the second send gets the first one's outcome.

Django masks the CSRF token anew for every rendering, so the token and the form's content together name one
send. The same button on a page that was drawn later is another send.

A view that has written answers with a redirect, or to htmx with any success. Every other reply is a refusal
that wrote nothing, so the same send may be tried again.
"""

import hashlib
import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.contrib import messages
from django.db import DatabaseError, IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import Resolver404, ResolverMatch, resolve
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from enrich_site.failures import Failure, explain, failure_response
from enrich_site.jobs.origin import remembering_form
from enrich_site.models.sends import Send
from enrich_site.serving.threads import step_aside

# To these pages htmx posts only to have a part of them drawn again.
PANEL_ROUTES = (
    "books:preview",
    "campaigns:edit",
    "campaigns:new",
    "curation:draft",
    "results:plan_panel",
    "web:gather",
)
# Posts to these change nothing that anyone sees.
READING_ROUTES = ("bank:similar", "learning:opened", "rating:preview")
KEPT_FOR = timedelta(days=14)
DOUBLE_CLICK = timedelta(seconds=3)
WAIT_SECONDS = 20
MAX_WAITING = 8  # Each has a thread and a database connection of its own.
SENT_BEFORE = "You had sent that form already, so nothing was done again."
UNFINISHED = (
    "This form was sent already, and that is still being carried out or was interrupted. "
    "Look in a moment whether it took effect before you fill it in again."
)

_waiting_places = threading.Semaphore(MAX_WAITING)


def is_guarded(match: ResolverMatch, from_htmx: bool = False) -> bool:
    """Whether posts to this route act once. Programs and raters have rules of their own."""
    if match.route.startswith("api/") or not getattr(match.func, "login_required", True):
        return False
    if from_htmx and match.view_name in PANEL_ROUTES:
        return False
    return match.view_name not in READING_ROUTES


class SendOnceMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        try:
            if not _is_form_send(request):
                return self.get_response(request)
            with remembering_form(request):
                return self._send_once(request)
        except (DatabaseError, OSError) as error:
            failure = explain(error)
            if failure is None:
                raise
            return failure_response(failure, request.META)

    def _send_once(self, request: HttpRequest) -> HttpResponse:
        token = request.POST.get("csrfmiddlewaretoken") or request.headers.get("X-CSRFToken")
        if not token:
            return self.get_response(request)  # The CSRF check refuses it.
        name = _name(request, token)
        response = self._act_or_replay(request, name)
        if response is None:
            response = self._wait_for_first_send(request, name)
        if response is None:
            response = failure_response(Failure(409, UNFINISHED), request.META)
        return response

    def _act_or_replay(self, request: HttpRequest, name: str) -> HttpResponse | None:
        """The reply to this send, or None while an earlier one of that name is being carried out."""
        first = Send.objects.filter(name=name).first()
        if first is None and _claim(name):
            response = self.get_response(request)
            # The view's reply is true even if this fails, and the unfinished row still stops a second send.
            with suppress(DatabaseError):
                _record(name, request, response)
            return response
        if first and first.finished:
            return _replay(request, first, late=timezone.now() - first.finished > DOUBLE_CLICK)
        return None

    def _wait_for_first_send(self, request: HttpRequest, name: str) -> HttpResponse | None:
        """Wait without holding a web thread. None if it takes too long, or too many wait already."""
        if not _waiting_places.acquire(blocking=False):
            return None
        try:
            step_aside()
            deadline = time.monotonic() + WAIT_SECONDS
            while time.monotonic() < deadline:
                time.sleep(0.05)
                response = self._act_or_replay(request, name)
                if response is not None:
                    return response
            return None
        finally:
            _waiting_places.release()


def _from_htmx(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def _is_form_send(request: HttpRequest) -> bool:
    if request.method != "POST":
        return False
    try:
        match = resolve(request.path_info)
    except Resolver404:
        return False
    return is_guarded(match, _from_htmx(request)) and request.user.is_authenticated


def _name(request: HttpRequest, token: str) -> str:
    files = []
    for field, uploads in sorted(request.FILES.lists()):
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append([field, upload.name, digest.hexdigest()])
    content = [request.user.pk, token, request.get_full_path(), sorted(request.POST.lists()), files]
    # Keyed, because the content may hold a password.
    return salted_hmac(__name__, json.dumps(content), algorithm="sha256").hexdigest()


def _claim(name: str) -> bool:
    """Of sends that arrive together, in any process, the primary key lets one through."""
    try:
        with transaction.atomic():
            Send.objects.filter(started__lt=timezone.now() - KEPT_FOR).delete()
            Send.objects.create(name=name)
    except IntegrityError:
        return False
    return True


def _record(name: str, request: HttpRequest, response: HttpResponse) -> None:
    send = Send.objects.filter(name=name)
    location = response.get("Location") or response.get("HX-Redirect", "")
    if location:
        send.update(finished=timezone.now(), location=location, messages=_waiting_messages(request))
    elif _from_htmx(request) and response.status_code < 400:
        send.update(finished=timezone.now())
    else:
        send.delete()


def _waiting_messages(request: HttpRequest) -> list[tuple[int, str]]:
    """The level and text of each message for the next page, which still gets them."""
    storage = messages.get_messages(request)
    waiting = [(message.level, str(message)) for message in storage]
    storage.used = False  # type: ignore[union-attr]
    return waiting


def _replay(request: HttpRequest, first: Send, late: bool) -> HttpResponse:
    # After a double click the browser drops the first reply, perhaps with the cookie that held its messages.
    # Much later, "Saved" may no longer be true.
    outcome = [(messages.INFO, SENT_BEFORE)] if late else first.messages
    waiting = _waiting_messages(request)
    for level, text in outcome:
        if (level, text) not in waiting:
            messages.add_message(request, level, text)
    if not first.location:
        return HttpResponseClientRefresh()
    if _from_htmx(request):
        return HttpResponseClientRedirect(first.location)
    return HttpResponseRedirect(first.location)
