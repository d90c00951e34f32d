"""Storing people's matches as a ground truth."""

import secrets
from collections.abc import Iterable, Sequence

from django.db import transaction

from enrich_site.batches import batches
from enrich_site.models import User
from retrieval.models.alignment import Analysis, GroundTruth, Match

ROWS_PER_WRITE = 2000


def save_truth(key: str, name: str, readers: Iterable[User], matches: Sequence[Match]) -> GroundTruth:
    """Replace the ground truth with this key. Only `readers` may see it."""
    # The rows gather where nobody looks, so that the lock is held only for the swap.
    draft = GroundTruth.objects.create(key=f"draft:{secrets.token_hex(8)}")
    try:
        for match in matches:
            match.truth = draft
        for batch in batches(matches, ROWS_PER_WRITE):
            Match.objects.bulk_create(batch)
        with transaction.atomic():
            truth, _ = GroundTruth.objects.update_or_create(key=key, defaults={"name": name})
            truth.readers.set(readers)
            truth.matches.all().delete()
            truth.analyses.filter(kind=Analysis.Kind.GUESSES).delete()
            draft.matches.update(truth=truth)
    finally:
        draft.delete()
    return truth
