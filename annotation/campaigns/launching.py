"""“Create and launch” for a campaign so large that a job prepares its items."""

from typing import Any

from annotation.campaigns import freezing, states
from annotation.models.campaigns import Campaign
from enrich_site.errors import InputError
from enrich_site.progress import Progress


def launch_job(progress: Progress, campaign: int, original: int | None, design: str) -> dict[str, Any]:
    """Prepare the items, then launch, unless the draft's `freezing.design_version` has moved on from `design`."""
    result = freezing.freeze_job(progress, campaign, original)
    progress.start("Launching")  # Raises if the job was cancelled.
    draft = Campaign.objects.filter(pk=campaign, state=Campaign.State.DRAFT).first()
    if draft is None:
        return result
    try:
        if freezing.design_version(draft) != design:
            raise InputError("What raters see was changed meanwhile.")
        states.launch(draft)
    except InputError as error:
        return result | {"not_launched": str(error)}
    return result | {"message": f"{result['message']} The campaign is launched."}
