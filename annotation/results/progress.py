"""How far a study has come, which sets how strict its test by section is."""

from collections.abc import Callable, Sequence

from django.db.models import Count, Q

from annotation.models.campaigns import Campaign
from annotation.models.participants import Task

STILL_COLLECTING = (Campaign.State.OPEN, Campaign.State.PAUSED)


def allows_for_looks(campaign: Campaign) -> bool:
    return campaign.sequential or campaign.state in STILL_COLLECTING


def share_done(campaigns: Sequence[Campaign], keeps_item: Callable[[int], bool]) -> float | None:
    """The smaller of two shares of the kept items' planned work: places filled, and sections rated.

    None if every campaign gets the plain test. Beside others, such a campaign counts as having done all it planned.
    """
    if not any(allows_for_looks(campaign) for campaign in campaigns):
        return None
    filled = []
    planned = []
    for campaign in campaigns:
        for item_id, done, places in _work_on_items(campaign):
            if places and keeps_item(item_id):
                filled.append(done)
                planned.append(places)
    if not planned:
        return 0.0
    sections_rated = sum(done > 0 for done in filled)
    return min(sum(filled) / sum(planned), sections_rated / len(planned))


def _work_on_items(campaign: Campaign) -> list[tuple[int, int, int]]:
    """Each item's id, finished tasks and places. An invited person's own place is planned once it is done."""
    finished = Task.objects.filter(item__campaign=campaign, holds_place=True, finished=True)
    rows = finished.values_list("item").annotate(done=Count("pk"), extras=Count("pk", filter=Q(extra=True)))
    counts = {item_id: (done, extras) for item_id, done, extras in rows}
    work = []
    for item_id, position in campaign.items.values_list("pk", "position"):
        done, extras = counts.get(item_id, (0, 0))
        places = campaign.places_on(position) + extras if allows_for_looks(campaign) else 0
        work.append((item_id, done, max(places, done)))
    return work
