"""Who may delete what: people delete their own work, and only an owner of the site deletes anyone else's.

Books, pictures and captions of unknown origin, such as what a command imported, are the owners'.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from enrich_site.access import user_of
from enrich_site.errors import InputError
from enrich_site.models import Contribution, User
from enrich_site.versions import digest

if TYPE_CHECKING:  # Commands and job runners start without loading the REST framework.
    from rest_framework.request import Request

EVERYTHING = "delete"


class Work(NamedTuple):
    """Something that a deletion would destroy, such as "2 runs", and the name of who made it, if that is known."""

    what: str
    maker: str | None

    def __str__(self) -> str:
        return f"{self.what} by {self.maker}" if self.maker else f"{self.what} of unknown origin"


class NotYoursError(PermissionDenied):
    pass


class NotAgreedError(InputError):
    """An owner has not yet agreed to destroy these works of other people."""

    def __init__(self, name: str, works: list[Work]) -> None:
        super().__init__(f"Deleting {name} also destroys {_listed(works)}. To go ahead, add ?others_work={EVERYTHING}.")
        self.name = name
        self.works = works


@dataclass(frozen=True)
class Deleter:
    """Who asks for a deletion. `agreed` is `EVERYTHING`, or the digest of the works that they were shown."""

    user: User
    agreed: str = ""

    @classmethod
    def of(cls, request: "HttpRequest | Request") -> "Deleter":
        given = request.POST if isinstance(request, HttpRequest) else request.query_params
        return cls(user_of(request), given.get("others_work", ""))

    def check(self, name: str, works: Iterable[Work]) -> None:
        """Raise unless this person may delete the thing called `name`, and with it these works."""
        others = [work for work in works if work.maker != self.user.username]
        if others and not self.user.is_superuser:
            raise NotYoursError(
                f"Deleting {name} would destroy {_listed(others)}. Only an owner of this site can do that."
            )
        if any(work.maker for work in others) and self.agreed not in (EVERYTHING, digest(others)):
            raise NotAgreedError(name, others)


def may_delete(user: User, maker_id: int | None) -> bool:
    """For a run or a training, which has one maker. One that a command made is any researcher's to delete."""
    if user.is_superuser or user.pk == maker_id:
        return True
    return maker_id is None and user.is_researcher


def note_contribution(thing: str, user_id: int | None, existed: bool) -> None:
    """Record that a user adds to `thing`. If it `existed` with no record, someone unknown was there first."""
    contributions = Contribution.objects.filter(thing=thing)
    if existed and not contributions.exists():
        Contribution.objects.create(thing=thing, user=None)
    if not contributions.filter(user=user_id).exists():
        Contribution.objects.create(thing=thing, user_id=user_id)


def forget_contributions(thing: str) -> None:
    """Call when `thing` is deleted, so that its name is free."""
    Contribution.objects.filter(thing=thing).delete()


def contributed_work(thing: str, what: str) -> list[Work]:
    """One work called `what` for each contributor to `thing`."""
    contributions = Contribution.objects.filter(thing=thing).order_by("user__username")
    makers = contributions.values_list("user__username", flat=True).distinct()
    return [Work(what, maker) for maker in makers] or [Work(what, None)]


def counted_work(rows: QuerySet[Any], maker_field: str, noun: str) -> list[Work]:
    """How many of these rows each person made. `noun` is singular."""
    username = f"{maker_field}__username"
    counts = rows.order_by(username).values_list(username).annotate(count=Count("pk"))
    return [Work(f"{count:,} {noun}{'' if count == 1 else 's'}", maker) for maker, count in counts]


def deletes(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For a page that calls `Deleter.check`: it says why not, or lists what would go and asks an owner."""

    @wraps(view)
    def asking(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except NotYoursError as error:
            return render(request, "site/error.html", {"message": str(error)}, status=403)
        except NotAgreedError as error:
            fields = request.POST.dict()
            fields.pop("csrfmiddlewaretoken", None)
            fields["others_work"] = digest(error.works)
            context = {"name": error.name, "works": error.works, "fields": list(fields.items())}
            return render(request, "site/deletion.html", context)

    return asking


def _listed(works: list[Work]) -> str:
    return "; ".join(map(str, works))
