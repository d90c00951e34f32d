"""The jobs of campaigns. For a small campaign the same job runs at once, so that nobody is sent to a progress bar."""

from dataclasses import dataclass

from annotation.campaigns import preparing, publishing
from annotation.campaigns.launching import launch
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.tasks.design import Design
from annotation.tasks.kind import kind_of
from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import SILENT, Progress

FEW_PICTURES = 500  # A campaign with this many is published in under a second.
FEW_ITEMS_TO_REMOVE = 12_000


@dataclass(frozen=True, kw_only=True)
class PreparationResult(Result):
    not_launched: str = ""  # why a campaign that was to be launched is still a draft


@job("campaigns.prepare_items")
def prepare_items(progress: Progress, *, campaign: int, original: int | None) -> PreparationResult:
    draft = Campaign.objects.filter(pk=campaign).first()
    if draft is None:
        raise InputError("The campaign was deleted.")
    if not draft.items_ready:
        preparing.prepare(draft, original, progress)
    return PreparationResult(message=f"{draft.items.count():,} items are ready.", url=draft.get_absolute_url())


@job("campaigns.prepare_and_launch")
def prepare_and_launch(progress: Progress, *, campaign: int, original: int | None, design: str) -> PreparationResult:
    """It launches only if the draft's `design_version` is still `design`."""
    prepared = prepare_items(progress, campaign=campaign, original=original)
    progress.start("Launching")  # Raises if the job was cancelled.
    draft = Campaign.objects.filter(pk=campaign, state=Campaign.State.DRAFT).first()
    if draft is None:
        return prepared
    try:
        if preparing.design_version(draft) != design:
            raise InputError("What raters see was changed meanwhile.")
        launch(draft)
    except InputError as error:
        return PreparationResult(message=prepared.message, url=prepared.url, not_launched=str(error))
    return PreparationResult(message=f"{prepared.message} The campaign is launched.", url=prepared.url)


@job("campaigns.publish")
def publish(progress: Progress, *, campaign: int) -> Result:
    found = Campaign.objects.filter(pk=campaign).first()
    if found:
        publishing.publish_findings(found, progress)
    return Result()


def queue_preparation(
    campaign: Campaign, user: User, original: Campaign | None = None, then_launch: bool = False
) -> None:
    """Have a saved draft's items prepared. Raises `InputError` for a design that is found not to work.

    A small draft is ready on return. A large one is left to a worker, which launches it too if `then_launch`.
    """
    original_id = original.pk if original else None
    if _is_small(campaign, original):
        prepare_items(SILENT, campaign=campaign.pk, original=original_id)
        return

    lane = Job.Lane.DEFAULT
    if original is None:
        kind = kind_of(campaign)
        design = Design(**campaign.design)
        kind.check_sources(campaign, design)
        if kind.needs_model(campaign, design):
            lane = Job.Lane.GPU
    if then_launch:
        title = f"Preparing and launching “{campaign.name}”"
        version = preparing.design_version(campaign)
        launching = prepare_and_launch.on_lane(lane)
        launching.enqueue(title, user, campaign=campaign.pk, original=original_id, design=version)
    else:
        title = f"Preparing “{campaign.name}”"
        prepare_items.on_lane(lane).enqueue(title, user, campaign=campaign.pk, original=original_id)


def _is_small(campaign: Campaign, original: Campaign | None) -> bool:
    kind = kind_of(campaign)
    if original:
        return original.items.count() <= kind.most_items_copied_at_once
    design = Design(**campaign.design)
    has_many_to_remove = campaign.items.count() > FEW_ITEMS_TO_REMOVE
    return kind.is_small(design) and not kind.needs_model(campaign, design) and not has_many_to_remove


def queue_publishing(campaign: Campaign) -> None:
    """Call whenever a campaign's counted answers, rulings or state change by a researcher's hand."""
    is_small = not ItemPicture.objects.filter(item__campaign=campaign)[FEW_PICTURES:].exists()
    if is_small:
        publish(SILENT, campaign=campaign.pk)
    elif not publish.jobs().filter(arguments__campaign=campaign.pk, state=Job.State.QUEUED).exists():
        publish.enqueue(f"Summing up “{campaign.name}”", None, campaign=campaign.pk)


def preparing_job(campaign: Campaign) -> Job | None:
    """The job that a draft is waiting for."""
    if campaign.items_ready:
        return None
    return _last_preparation(campaign)


def why_not_launched(campaign: Campaign) -> str:
    """What kept a job from launching this draft; empty if nothing did."""
    if campaign.state != Campaign.State.DRAFT:
        return ""
    last = _last_preparation(campaign)
    if last is None or not last.result:
        return ""
    return last.result.get("not_launched", "")


def _last_preparation(campaign: Campaign) -> Job | None:
    preparations = prepare_items.jobs() | prepare_and_launch.jobs()
    return preparations.filter(arguments__campaign=campaign.pk).order_by("pk").last()
