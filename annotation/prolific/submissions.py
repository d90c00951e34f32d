"""Following Prolific's submissions, and sorting them for payment. Paying is done on Prolific."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotation.campaigns.dashboard import Dashboard
from annotation.campaigns.people import republish
from annotation.models.campaigns import Campaign, ProlificStudy
from annotation.models.participants import Participant
from annotation.rating import allocation, records
from enrich_site.errors import InputError
from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job, User
from enrich_site.progress import Progress

if TYPE_CHECKING:
    from annotation.prolific.client import Prolific

UNPAID = ("RETURNED", "REJECTED")
SETTLED = (*UNPAID, "APPROVED", "PARTIALLY APPROVED", "SCREENED OUT")
TIMED_OUT, AWAITING_REVIEW, NOT_FOUND = "TIMED-OUT", "AWAITING REVIEW", "NOT FOUND"
REASONS = {
    "RETURNED": "Returned on Prolific",
    "REJECTED": "Rejected on Prolific",
    NOT_FOUND: "Prolific has no such submission",
}


def connected_study(campaign: Campaign) -> ProlificStudy:
    study = ProlificStudy.objects.filter(campaign=campaign).first()
    if study is None or not (study.api_token and study.study_id):
        raise InputError("Syncing needs an API token and the study’s id.")
    return study


def sync_later(campaign: Campaign, user: User) -> Job:
    connected_study(campaign)
    title = f"Syncing “{campaign.name}” with Prolific"
    return enqueue("annotation.prolific.submissions.sync_job", title, user=user, campaign=campaign.pk)


def sync_job(progress: Progress, campaign: int) -> dict[str, Any]:
    from annotation.prolific.client import Prolific

    study = connected_study(Campaign.objects.get(pk=campaign))
    progress.start("Reading submissions")
    changed = sync(study, Prolific(study.api_token))
    return {"message": f"Submissions changed: {changed}.", "url": reverse("prolific:study", args=[study.campaign.slug])}


def sync(study: ProlificStudy, prolific: "Prolific") -> int:
    """Act on each status once, when it changes, so that a researcher's later decision stands."""
    # Read first: whoever arrives during the paging is then not mistaken for an impostor.
    people = list(study.campaign.participants.exclude(session_id=""))
    statuses = {(row.id, row.participant): row.status for row in prolific.submissions(study.study_id)}
    changed = 0
    for person in people:
        status = statuses.get((person.session_id, person.external_id)) or _look_up(person, study, prolific)
        if status != person.platform_status:
            _follow(person, status)
            changed += 1
    ProlificStudy.objects.filter(pk=study.pk).update(synced_at=timezone.now())
    if changed:
        republish(study.campaign)
    return changed


def _look_up(person: Participant, study: ProlificStudy, prolific: "Prolific") -> str:
    """A list can skip a row when its pages shift, so ask once by id before calling anyone unknown."""
    from annotation.prolific.client import NotFound

    if person.platform_status != NOT_FOUND:
        with suppress(NotFound):
            found = prolific.submission(person.session_id)
            if (found.participant, found.study) == (person.external_id, study.study_id):
                return found.status
    return NOT_FOUND


@transaction.atomic
def _follow(person: Participant, status: str) -> None:
    # Conditional, because they may have been erased while Prolific was answering.
    if not Participant.objects.filter(pk=person.pk, session_id=person.session_id).update(platform_status=status):
        return
    person.refresh_from_db()
    if status in REASONS and not person.excluded:
        records.exclude(person, REASONS[status])
    elif status not in REASONS and person.exclusion_reason in REASONS.values():
        records.reinstate(person)
    if status == TIMED_OUT:  # What they finished still counts, and they may yet complete the rest.
        allocation.release(person.tasks.filter(finished=False))


class Payment(NamedTuple):
    person: Participant
    doubt: str


def payments(campaign: Campaign, figures: Dashboard) -> dict[str, list[Payment]]:
    """Submissions still to be judged: those to `approve`, and those to `review` first."""
    # Prolific allows rejection after two failed attention checks, or one in a study of under five minutes.
    allowed_failures = 1 if figures.minutes_per_person >= 5 else 0
    done = Q(state=Participant.State.FINISHED) | Q(platform_status=AWAITING_REVIEW)
    people = campaign.participants.filter(done).exclude(session_id="").exclude(platform_status__in=SETTLED)
    due = [Payment(person, _doubt(person, allowed_failures)) for person in people.order_by("pk")]
    return {"approve": [each for each in due if not each.doubt], "review": [each for each in due if each.doubt]}


def _doubt(person: Participant, allowed_failures: int) -> str:
    """Speeding and other flags are no doubt: they filter data, and are no ground for withholding pay."""
    doubts = {
        "Submitted on Prolific without finishing here": person.state != Participant.State.FINISHED,
        "The campaign closed before they could begin": not person.code,
        REASONS[NOT_FOUND]: person.platform_status == NOT_FOUND,
        "Finished here, but timed out on Prolific": person.platform_status == TIMED_OUT,
        f"Failed attention checks: {person.failed_checks}": person.failed_checks > allowed_failures,
        "You excluded their answers": person.excluded,
    }
    return next((doubt for doubt, applies in doubts.items() if applies), "")
