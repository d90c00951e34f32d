"""Finding campaigns. Every page and endpoint goes through `campaigns_of`."""

from collections.abc import Container
from itertools import count

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.text import slugify
from rest_framework.request import Request

from annotation.models.campaigns import Campaign
from enrich_site.access import user_of
from enrich_site.errors import InputError
from enrich_site.models import User

RESERVED_SLUGS = {"new", "import"}


def campaigns_of(user: User) -> QuerySet[Campaign]:
    """The researcher's own campaigns. The site's owner also has those that nobody else can open."""
    if not user.is_researcher:
        raise PermissionDenied
    members = Campaign.researchers.through.objects
    own = Q(pk__in=members.filter(user=user).values("campaign"))
    if user.is_superuser:
        able = Q(user__role=User.Role.RESEARCHER) | Q(user__is_superuser=True)
        own |= ~Q(pk__in=members.filter(able, user__is_active=True).values("campaign"))
    return Campaign.objects.filter(own).order_by("-pk")


def campaign_or_404(request: HttpRequest | Request, slug: str) -> Campaign:
    return get_object_or_404(campaigns_of(user_of(request)), slug=slug)


def get_campaign(name: str) -> Campaign:
    """For commands, which may use any campaign: the one with this slug or name."""
    if campaign := Campaign.objects.filter(slug=name).first():
        return campaign
    named = Campaign.objects.filter(name__iexact=name.strip())
    if len(named) == 1:
        return named[0]
    slugs = ", ".join((named or Campaign.objects.all()).order_by("-pk").values_list("slug", flat=True)[:40])
    if named:
        raise InputError(f"Several campaigns are called “{name}”. Give one of: {slugs}.")
    raise InputError(f"There is no campaign “{name}”." + (f" The campaigns are: {slugs}." if slugs else ""))


def free_slug(name: str) -> str:
    stem = slugify(name)[:90].strip("-") or "campaign"
    taken = RESERVED_SLUGS | set(Campaign.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return first_free(stem, "-", taken)


def first_free(stem: str, separator: str, taken: Container[object]) -> str:
    return next(name for n in count(1) if (name := f"{stem}{separator}{n}" if n > 1 else stem) not in taken)
