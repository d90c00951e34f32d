"""What a researcher can do to a rater's record."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotation.models.participants import Participant
from annotation.rating import allocation
from annotation.rating.locking import locked


def exclude(participant: Participant, reason: str = "") -> None:
    """Leave their answers out of results and reopen their places. Nothing is deleted."""
    with _locked_record(participant):
        if participant.state == Participant.State.ERASED:
            return
        allocation.release(participant.tasks.all())
        participant.excluded = True
        participant.exclusion_reason = reason
        participant.save(update_fields=["excluded", "exclusion_reason"])


def reinstate(participant: Participant) -> None:
    """Undo `exclude`. Work whose place has gone to someone else comes back as surplus."""
    with _locked_record(participant):
        if not participant.excluded:
            return
        participant.excluded = False
        participant.exclusion_reason = ""
        participant.save(update_fields=["excluded", "exclusion_reason"])

        finished = participant.tasks.filter(finished=True)
        closed_at = participant.campaign.closed_at
        if closed_at:
            finished.filter(pages__submitted_at__gt=closed_at).update(surplus=True)
            finished = finished.exclude(pages__submitted_at__gt=closed_at)
        allocation.retake(finished)


def erase(participant: Participant) -> None:
    """Delete everything from and about a person, and reopen their places.

    Only the pseudonym stays, as the record that it was done. Their link stops working.
    """
    with _locked_record(participant):
        allocation.release(participant.tasks.all())
        participant.tasks.all().delete()
        participant.checks.all().delete()
        blank = Participant(
            pk=participant.pk,
            campaign=participant.campaign,
            pseudonym=participant.pseudonym,
            created_at=participant.created_at,
            state=Participant.State.ERASED,
        )
        blank.save()
        participant.campaign.mark_changed()
        participant.refresh_from_db()


@contextmanager
def _locked_record(participant: Participant) -> Iterator[None]:
    campaign = participant.campaign
    with locked(campaign):
        participant.refresh_from_db()
        participant.campaign = campaign
        yield
