"""Deciding whether someone who arrives with Prolific's parameters may start."""

import re
from contextlib import suppress
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from annotation.models.campaigns import Campaign, ProlificStudy
from annotation.prolific.links import ID
from annotation.prolific.submissions import UNPAID, sync
from annotation.rating.journey import has_room
from enrich_site.errors import InputError

SYNC_AT_MOST_EVERY = timedelta(seconds=20)


def check_visitor(campaign: Campaign, participant_id: str, study_id: str, session_id: str) -> None:
    """Raise `InputError`, worded for the visitor, unless they belong to this campaign's study."""
    study = ProlificStudy.objects.filter(campaign=campaign).first()
    if not all(re.fullmatch(ID, given) for given in (participant_id, study_id, session_id)):
        raise InputError("This link lacks your Prolific details. Please open the study from Prolific.")
    if study is None or study_id != study.study_id:
        raise InputError("This link belongs to another Prolific study. Please open the study from Prolific again.")
    if not study.api_token:
        return
    from annotation.prolific.client import NotFound, Prolific

    prolific = Prolific(study.api_token, tries=1, timeout=4)
    try:
        submission = prolific.submission(session_id)
    except NotFound:
        submission = None
    except InputError:
        return  # An outage or a revoked token must not turn paid people away; the next sync marks impostors.
    if submission is None or (submission.participant, submission.study) != (participant_id, study_id):
        raise InputError("Prolific does not know this visit. Please open the study from Prolific again.")
    if submission.status in UNPAID:
        raise InputError(f"Your submission is {submission.status.lower()} on Prolific, so it cannot be started.")
    # Prolific sends a replacement as soon as someone returns, while their place here still looks taken.
    due = Q(synced_at=None) | Q(synced_at__lt=timezone.now() - SYNC_AT_MOST_EVERY)
    if not has_room(campaign) and ProlificStudy.objects.filter(due, pk=study.pk).update(synced_at=timezone.now()):
        with suppress(InputError):
            sync(study, prolific)
