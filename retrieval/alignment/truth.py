"""Storing people's matches."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from enrich_site.models import User
from retrieval.models.alignment import Analysis, GroundTruth, Match


@transaction.atomic
def save_truth(key: str, name: str, readers: Iterable[User], matches: Sequence[Match]) -> GroundTruth:
    """Replace the ground truth with this key. Only `readers` may see it."""
    truth, _ = GroundTruth.objects.update_or_create(key=key, defaults={"name": name})
    truth.readers.set(readers)
    truth.matches.all().delete()
    truth.analyses.filter(kind=Analysis.Kind.GUESSES).delete()
    for match in matches:
        match.truth = truth
    Match.objects.bulk_create(matches)
    return truth
