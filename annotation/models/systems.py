"""Which systems a campaign's names stand for. The link outlives the runs."""

from collections.abc import Iterable

from django.db import models

from annotation.models.campaigns import Campaign

Link = tuple[str, int]  # a name of `Campaign.system_names`, and a system's id


class SystemLink(models.Model):
    """Imported ratings have none: their systems are known by name alone.

    A name has one link, unless an earlier version of Enrich froze runs of several systems under it.
    """

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="system_links")
    name = models.TextField()
    system = models.ForeignKey("assignment.System", models.PROTECT, related_name="campaign_links")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["campaign", "name", "system"], name="system_linked_once"),)

    def __str__(self) -> str:
        return self.name


def links_of(campaign: Campaign) -> list[Link]:
    return list(SystemLink.objects.filter(campaign=campaign).values_list("name", "system"))


def set_links(campaign: Campaign, links: Iterable[Link]) -> None:
    """Replace a draft's links. Call it in the transaction that writes `Campaign.systems`."""
    SystemLink.objects.filter(campaign=campaign).delete()
    rows = [SystemLink(campaign=campaign, name=name, system_id=system) for name, system in links]
    SystemLink.objects.bulk_create(rows)
