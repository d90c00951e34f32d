"""Following Prolific's submissions, and sorting them for payment. Paying is done on Prolific."""

from contextlib import suppress
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone

from annotation.campaigns.dashboard import Dashboard
from annotation.campaigns.people import republish
from annotation.models.campaigns import Campaign, ProlificStudy
from annotation.models.participants import Participant
from annotation.prolific.client import NotFound, Prolific, Submission
from annotation.rating import allocation, records
from annotation.rating.locking import locked
from enrich_site.errors import InputError

Statuses = dict[tuple[str, str], str]  # by the ids of the submission and of its participant

UNPAID = ("RETURNED", "REJECTED")
SETTLED = (*UNPAID, "APPROVED", "PARTIALLY APPROVED", "SCREENED OUT")
TIMED_OUT = "TIMED-OUT"
AWAITING_REVIEW = "AWAITING REVIEW"
NOT_FOUND = "NOT FOUND"
EXCLUSION_REASONS = {
    "RETURNED": "Returned on Prolific",
    "REJECTED": "Rejected on Prolific",
    NOT_FOUND: "Prolific has no such submission",
}


def connected_study(campaign: Campaign) -> ProlificStudy:
    study = ProlificStudy.objects.filter(campaign=campaign).first()
    if study is None or not (study.api_token and study.study_id):
        raise InputError("Syncing needs an API token and the study’s id.")
    return study


def sync(study: ProlificStudy, prolific: Prolific) -> int:
    """Follow everyone's submission, and return how many changed. This can take a call a person."""
    people = _people(study)
    statuses = _listed(prolific, study.study_id)
    listed_studies = {study.study_id}
    for person in people:
        key = (person.session_id, person.external_id)
        if key in statuses:
            continue
        found = _look_up(person, study, prolific)
        statuses[key] = found.status if found else NOT_FOUND
        if found and found.study not in listed_studies:  # A child study: one list covers all its people.
            listed_studies.add(found.study)
            statuses |= _listed(prolific, found.study)
    return _follow_all(study, people, statuses)


def sync_listed(study: ProlificStudy, prolific: Prolific, listed_study: str) -> int:
    """A quick `sync` for a waiting visitor: only of those whom Prolific lists under this study or child study."""
    people = _people(study)
    return _follow_all(study, people, _listed(prolific, listed_study))


def _people(study: ProlificStudy) -> list[Participant]:
    """Read these before any list: whoever arrives during the paging is then not mistaken for an impostor."""
    return list(study.campaign.participants.exclude(session_id="").order_by("pk"))


def _listed(prolific: Prolific, study_id: str) -> Statuses:
    return {(row.id, row.participant): row.status for row in prolific.submissions(study_id)}


def _look_up(person: Participant, study: ProlificStudy, prolific: Prolific) -> Submission | None:
    """A list can skip a row when its pages shift, so ask by id before calling anyone unknown."""
    with suppress(NotFound):
        found = prolific.submission(person.session_id)
        if found.participant == person.external_id and found.belongs_to(study.study_id):
            return found
    return None


def _follow_all(study: ProlificStudy, people: list[Participant], statuses: Statuses) -> int:
    """Act on each status once, when it changes, so that a researcher's later decision stands."""
    changed = 0
    for person in people:
        status = statuses.get((person.session_id, person.external_id), person.platform_status)
        if status != person.platform_status:
            _follow(person, status)
            changed += 1
    ProlificStudy.objects.filter(pk=study.pk).update(synced_at=timezone.now())
    if changed:
        republish(study.campaign)
    return changed


def _follow(person: Participant, status: str) -> None:
    with locked(person.campaign):
        # Conditional, because an erasure or another sync may have come first while Prolific was answering.
        as_read = Participant.objects.filter(
            pk=person.pk, session_id=person.session_id, platform_status=person.platform_status
        )
        if not as_read.update(platform_status=status):
            return
        person.refresh_from_db()
        if status in EXCLUSION_REASONS and not person.excluded:
            records.exclude(person, EXCLUSION_REASONS[status])
        elif status not in EXCLUSION_REASONS and person.exclusion_reason in EXCLUSION_REASONS.values():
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
    approve = []
    review = []
    for person in people.order_by("pk"):
        payment = Payment(person, _doubt(person, allowed_failures))
        if payment.doubt:
            review.append(payment)
        else:
            approve.append(payment)
    return {"approve": approve, "review": review}


def _doubt(person: Participant, allowed_failures: int) -> str:
    """Why to look at this person before paying them, or "".

    Speeding and other flags are no doubt: they filter data, and are no ground for withholding pay.
    """
    if person.state != Participant.State.FINISHED:
        return "Submitted on Prolific without finishing here"
    if not person.code:
        return "The campaign closed before they could begin"
    if person.platform_status == NOT_FOUND:
        return EXCLUSION_REASONS[NOT_FOUND]
    if person.platform_status == TIMED_OUT:
        return "Finished here, but timed out on Prolific"
    if person.failed_checks > allowed_failures:
        return f"Failed attention checks: {person.failed_checks}"
    if person.excluded:
        return "You excluded their answers"
    return ""
