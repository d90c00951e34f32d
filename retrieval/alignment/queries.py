"""The ground truths and analyses that a user may see."""

from django.db.models import Q, QuerySet

from enrich_site.models import User
from retrieval.models.alignment import Analysis, GroundTruth


def truths_of(user: User) -> QuerySet[GroundTruth]:
    return user.ground_truths.order_by("-updated")


def analyses_of(user: User) -> QuerySet[Analysis]:
    return Analysis.objects.filter(Q(truth=None) | Q(truth__in=truths_of(user))).order_by("-created")
