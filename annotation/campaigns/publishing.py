"""Handing what campaigns found down to `retrieval`: pictures' ratings, and whatever their kind of task adds."""

from django.db import transaction
from django.db.models import Avg, Case, Count, F, Q, When

from annotation.models.answers import Answer
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.tasks.kind import kind_of
from annotation.tasks.questions import FLAG
from enrich_site.batches import batches
from enrich_site.progress import Progress
from retrieval.models.images import RatingSummary

IMAGES_PER_TRANSACTION = 500
# By answer, not by score: a campaign with a scale of its own must not shift these means.
RELEVANCE = {"irrelevant": 1, "somewhat relevant": 2, "relevant": 3}
USEFUL = {"no": 0, "yes": 1}


def truth_key(campaign: Campaign) -> str:
    """The key of the `GroundTruth` that this campaign publishes, if it publishes one."""
    return f"campaign:{campaign.pk}"


def publish_findings(campaign: Campaign, progress: Progress) -> None:
    pictures = ItemPicture.objects.filter(item__campaign=campaign, image__isnull=False)
    image_ids = list(pictures.values_list("image", flat=True).distinct())
    progress.start("Summing up pictures", len(image_ids))
    for batch in batches(image_ids, IMAGES_PER_TRANSACTION):
        summaries = _summaries_of(list(batch))
        with transaction.atomic():
            RatingSummary.objects.filter(image__in=batch).delete()
            RatingSummary.objects.bulk_create(summaries, ignore_conflicts=True)
        progress.advance(len(batch))
    kind_of(campaign).publish(campaign)


def _summaries_of(image_ids: list[str]) -> list[RatingSummary]:
    """Each picture's ratings and reports, over all closed campaigns that showed it."""
    answers = Answer.objects.counted().filter(
        campaign__state=Campaign.State.CLOSED,
        item_picture__image__in=image_ids,
        question__in=["local_relevance", "usefulness", FLAG],
    )
    totals = answers.values(image_id=F("item_picture__image")).annotate(
        ratings=Count("pk", filter=Q(question="local_relevance", value__in=RELEVANCE)),
        relevance=_mean("local_relevance", RELEVANCE),
        useful=_mean("usefulness", USEFUL),
        broken=Count("pk", filter=Q(question=FLAG, value__contains="broken")),
        unfit=Count("pk", filter=Q(question=FLAG, value__contains="unfit")),
    )
    return [RatingSummary(**row) for row in totals]


def _mean(question: str, scores: dict[str, int]) -> Avg:
    cases = [When(question=question, value=value, then=score) for value, score in scores.items()]
    return Avg(Case(*cases))
