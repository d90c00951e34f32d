from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse

from enrich_site.access import user_of
from enrich_site.jobs.queue import jobs_of
from enrich_site.models import Job, User

DEMO_JOB = "demo.build"  # By name, because this app imports none of the others.


def home(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    other_jobs = jobs_of(user).active().exclude(function=DEMO_JOB)[:5]
    return render(request, "site/home.html", {"demo": demo_job(user), "jobs": other_jobs})


def demo_job(user: User) -> Job | None:
    return jobs_of(user).filter(function=DEMO_JOB).exclude(state=Job.State.CANCELLED).first()


@login_not_required
def admin_sign_in(request: HttpRequest) -> HttpResponse:
    """Stands in for the admin's own form, which has no limit on attempts."""
    if request.user.is_authenticated:
        raise PermissionDenied
    return redirect_to_login(request.GET.get("next", reverse("admin:index")))


@login_not_required
def alive(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"alive": True})


@login_not_required
def ready(request: HttpRequest) -> HttpResponse:
    """Whether this process can serve raters. They need no worker, so a stopped one does not count."""
    passed = {"database": _works(_ask_database), "files": _works(_ask_storage)}
    return JsonResponse(passed, status=200 if all(passed.values()) else 503)


def _ask_database() -> None:
    User.objects.exists()


def _ask_storage() -> None:
    default_storage.exists("-")


def _works(check: Callable[[], None]) -> bool:
    try:
        check()
    except Exception:
        return False
    return True
