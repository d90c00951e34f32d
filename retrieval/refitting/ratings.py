"""Storing a campaign's ratings where a refit can read them."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from enrich_site.models import User
from retrieval.models.refits import RatedPicture, RatingSet

ROWS_PER_WRITE = 2000


@transaction.atomic
def save_ratings(key: str, name: str, readers: Iterable[User], pictures: Sequence[RatedPicture]) -> RatingSet:
    """Replace the set with this key. Only `readers` may use it."""
    rating_set, _ = RatingSet.objects.update_or_create(key=key, defaults={"name": name})
    rating_set.readers.set(readers)
    rating_set.pictures.all().delete()
    for picture in pictures:
        picture.rating_set = rating_set
    RatedPicture.objects.bulk_create(pictures, batch_size=ROWS_PER_WRITE)
    return rating_set
