"""One change at a time to a campaign's raters, tasks and places.

Whoever changes them first locks the campaign's row, and then reads what they are about to change.
So an exclusion, an erasure or the closing comes wholly before a rater's request or wholly after it.
One lock cannot deadlock, and SQLite allows only one writer anyway.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet

from annotation.models.campaigns import Campaign


def campaigns_for_update() -> QuerySet[Campaign]:
    """Reading a campaign from here locks it until the transaction ends."""
    return Campaign.objects.select_for_update(of=["self"], no_key=True)


@contextmanager
def locked(campaign: Campaign) -> Iterator[None]:
    """A transaction that holds the campaign, and brings `campaign` up to date."""
    with transaction.atomic():
        campaign.refresh_from_db(from_queryset=campaigns_for_update())
        yield
