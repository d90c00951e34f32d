"""Making and deleting refits."""

from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction

from enrich_site.errors import InputError
from enrich_site.jobs.queue import cancel
from enrich_site.models import User
from enrich_site.ownership import may_delete
from retrieval.alignment.methods import ALIGNERS
from retrieval.models.alignment import Analysis, GroundTruth
from retrieval.models.images import ORIGINAL_CAPTIONS
from retrieval.models.refits import RatingSet, Refit
from retrieval.ranking.bank import named_captions
from retrieval.ranking.choosing import chosen_collections
from retrieval.ranking.methods import METHODS
from retrieval.refitting.jobs import run_refit

TAKEN_NAMES = {*ALIGNERS, *METHODS, "people"}  # The reading view calls people's own matches "people".


@transaction.atomic
def queue_refit(
    user: User,
    name: str,
    source: RatingSet | GroundTruth,
    collections: Sequence[str] = (),
    caption_set: str = ORIGINAL_CAPTIONS,
) -> Refit:
    """Ratings refit the ranker, and matches the aligner. The last two arguments say which pictures it ranks."""
    if name.lower() in TAKEN_NAMES:
        raise InputError(f"“{name}” is the name of a built-in method. Choose another.")
    chosen_collections(collections)
    named_captions(caption_set)
    if isinstance(source, RatingSet):
        refit = Refit(kind=Refit.Kind.RANKER, ratings=source, name=name, created_by=user)
    else:
        refit = Refit(kind=Refit.Kind.ALIGNER, truth=source, name=name, created_by=user)
    try:
        refit.save()
    except IntegrityError as error:
        raise InputError(f"There is a refit “{name}” already. Choose another name.") from error
    refit.job = run_refit.enqueue(
        f"Refit “{name}”", user, refit_id=refit.pk, collections=list(collections), caption_set=caption_set
    )
    refit.save(update_fields=["job"])
    return refit


def delete_refit(refit: Refit, user: User) -> None:
    """Its job is cancelled. Runs and suggestions that were made with it stay."""
    if not may_delete(user, refit.created_by_id):
        raise PermissionDenied("Only the person who started this refit, or the site’s owner, can delete it.")
    if refit.job:
        cancel(refit.job)
    # Or a later refit of this name would show them as its own.
    Analysis.objects.filter(kind=Analysis.Kind.GUESSES, parameters__method=refit.name).delete()
    refit.delete()
