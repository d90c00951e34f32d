"""Handing what campaigns found down to `retrieval`: pictures' ratings, and sentence-picture matches."""

from typing import Any

from django.db import transaction
from django.db.models import Avg, Case, Count, F, Q, When

from annotation.adjudication.verdicts import pairs_of
from annotation.models.answers import Answer
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.tasks.questions import FLAG
from enrich_site.batches import batches
from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job
from enrich_site.progress import SILENT, Progress
from retrieval.alignment.truth import save_truth
from retrieval.models.alignment import GroundTruth, Match
from retrieval.models.images import Entry, RatingSummary

JOB = "annotation.campaigns.publishing.publish_job"
QUICK_ITEM_PICTURES = 500
# By answer, not by score: a campaign with a scale of its own must not shift these means.
RELEVANCE = {"irrelevant": 1, "somewhat relevant": 2, "relevant": 3}
USEFUL = {"no": 0, "yes": 1}


def truth_key(campaign: Campaign) -> str:
    return f"campaign:{campaign.pk}"


def publish(campaign: Campaign) -> None:
    """Call whenever a campaign's counted answers, rulings or state change by a researcher's hand."""
    if not ItemPicture.objects.filter(item__campaign=campaign)[QUICK_ITEM_PICTURES:].exists():
        publish_job(SILENT, campaign.pk)
    elif not Job.objects.filter(function=JOB, arguments__campaign=campaign.pk, state=Job.State.QUEUED).exists():
        enqueue(JOB, f"Summing up “{campaign.name}”", campaign=campaign.pk)


def publish_job(progress: Progress, campaign: int) -> dict[str, Any]:
    for found in Campaign.objects.filter(pk=campaign):
        _summarise_pictures(found, progress)
        if found.kind == Campaign.Kind.HIGHLIGHTING:
            _save_matches(found)
    return {}


def _mean(question: str, scores: dict[str, int]) -> Avg:
    return Avg(Case(*(When(question=question, value=value, then=score) for value, score in scores.items())))


def _summarise_pictures(campaign: Campaign, progress: Progress) -> None:
    """Each of its pictures, over all closed campaigns that showed it."""
    item_pictures = ItemPicture.objects.filter(item__campaign=campaign, image__isnull=False)
    images = list(item_pictures.values_list("image", flat=True).distinct())
    answers = Answer.objects.counted().filter(campaign__state=Campaign.State.CLOSED)
    progress.start("Summing up pictures", len(images))
    for batch in batches(images, 500):
        totals = (
            answers.filter(item_picture__image__in=batch, question__in=["local_relevance", "usefulness", FLAG])
            .values(image_id=F("item_picture__image"))
            .annotate(
                ratings=Count("pk", filter=Q(question="local_relevance", value__in=RELEVANCE)),
                relevance=_mean("local_relevance", RELEVANCE),
                useful=_mean("usefulness", USEFUL),
                broken=Count("pk", filter=Q(question=FLAG, value__contains="broken")),
                unfit=Count("pk", filter=Q(question=FLAG, value__contains="unfit")),
            )
        )
        summaries = [RatingSummary(**row) for row in totals]
        with transaction.atomic():
            RatingSummary.objects.filter(image__in=batch).delete()
            RatingSummary.objects.bulk_create(summaries, ignore_conflicts=True)
        progress.advance(len(batch))


def _save_matches(campaign: Campaign) -> None:
    """Settled sentences only: ruled on, or with a majority once everyone has answered."""
    shown = ItemPicture.objects.filter(item__campaign=campaign).values("image")
    entries = Entry.objects.filter(image__in=shown).exclude(caption="").values_list("image", "name", "caption")
    captions = {(image, name): caption for image, name, caption in entries}
    matches = [
        Match(
            article=": ".join(filter(None, [pair.item.passage.book, pair.item.passage.title])) or campaign.name,
            paragraph=pair.item.passage_id,
            position=verdict.sentence,
            text=verdict.text,
            image_id=pair.item_picture.image_id,
            caption=captions.get((pair.item_picture.image_id or "", pair.item_picture.name), ""),
            matched=verdict.matches,
        )
        for pair in pairs_of(campaign)
        for verdict in pair.verdicts
        if verdict.matches is not None and (pair.complete or verdict.ruling is not None)
    ]
    if matches:
        save_truth(truth_key(campaign), campaign.name, campaign.researchers.all(), matches)
    else:
        GroundTruth.objects.filter(key=truth_key(campaign)).delete()
