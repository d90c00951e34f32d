"""Finding campaigns. Every page and endpoint goes through `campaigns_of`."""

from collections.abc import Container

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
    by_slug = Campaign.objects.filter(slug=name).first()
    if by_slug:
        return by_slug
    named = Campaign.objects.filter(name__iexact=name.strip())
    if len(named) == 1:
        return named[0]
    if named:
        raise InputError(f"Several campaigns are called “{name}”. Give one of: {_listed(named)}.")
    slugs = _listed(Campaign.objects.all())
    if slugs:
        raise InputError(f"There is no campaign “{name}”. The campaigns are: {slugs}.")
    raise InputError(f"There is no campaign “{name}”.")


def _listed(campaigns: QuerySet[Campaign]) -> str:
    return ", ".join(campaigns.order_by("-pk").values_list("slug", flat=True)[:40])


def free_slug(name: str) -> str:
    stem = slugify(name)[:90].strip("-") or "campaign"
    taken = RESERVED_SLUGS | set(Campaign.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return first_free(stem, "-", taken)


def first_free(stem: str, separator: str, taken: Container[object]) -> str:
    """The stem, or else the first of stem-2, stem-3 and so on that is not taken."""
    name = stem
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}{separator}{number}"
    return name
