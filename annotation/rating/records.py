"""What a researcher can do to a rater's record."""

from django.db import transaction
from django.db.models import Q

from annotation.models.participants import Participant
from annotation.rating import allocation


@transaction.atomic
def exclude(participant: Participant, reason: str = "") -> None:
    """Leave their answers out of results and reopen their places. Nothing is deleted."""
    allocation.release(participant.tasks.all())
    participant.excluded, participant.exclusion_reason = True, reason
    participant.save(update_fields=["excluded", "exclusion_reason"])


@transaction.atomic
def reinstate(participant: Participant) -> None:
    """Undo `exclude`. Work whose place has gone to someone else comes back as surplus."""
    participant.excluded, participant.exclusion_reason = False, ""
    participant.save(update_fields=["excluded", "exclusion_reason"])
    closed = participant.campaign.closed_at
    late = Q(pages__submitted_at__gt=closed) if closed else Q()
    allocation.retake(participant.tasks.filter(finished=True).exclude(late))


@transaction.atomic
def erase(participant: Participant) -> None:
    """Delete everything from and about a person, and reopen their places.

    Only the pseudonym stays, as the record that it was done. Their link stops working.
    """
    allocation.release(participant.tasks.all())
    participant.tasks.all().delete()
    participant.checks.all().delete()
    Participant(
        pk=participant.pk,
        campaign=participant.campaign,
        pseudonym=participant.pseudonym,
        created_at=participant.created_at,
        state=Participant.State.ERASED,
    ).save()
    participant.campaign.mark_changed()
    participant.refresh_from_db()
