"""Deciding whether someone who arrives with Prolific's parameters may start."""

import re
from contextlib import suppress
from datetime import timedelta
from enum import Enum

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy

from annotation.models.campaigns import Campaign, ProlificStudy
from annotation.prolific.client import NotFound, Prolific
from annotation.prolific.links import ID
from annotation.prolific.submissions import UNPAID, sync_listed
from annotation.rating.allocation import has_room
from enrich_site.errors import InputError

SYNC_AT_MOST_EVERY = timedelta(seconds=20)
# Prolific's Preview button sends a short id such as 035orbpf1pk3. A real one has 24 hexadecimal digits.
MOCK_SESSION_ID = "0[0-9a-z]{5,19}"
ANOTHER_STUDY = gettext_lazy("This link belongs to another Prolific study. Please open the study from Prolific again.")
UNKNOWN_VISIT = gettext_lazy("Prolific does not know this visit. Please open the study from Prolific again.")


class Visit(Enum):
    PREVIEW = "preview"  # Prolific's Preview button, or anyone who imitates it
    CONFIRMED = "confirmed"  # Prolific's API knows this person's submission to the study
    UNCONFIRMED = "unconfirmed"  # there is no token, or Prolific did not answer


def check_visitor(campaign: Campaign, participant_id: str, study_id: str, session_id: str) -> Visit:
    """What kind of visit these ids make. Raises `InputError`, worded for the visitor, if they may not start."""
    if re.fullmatch(MOCK_SESSION_ID, session_id):
        return Visit.PREVIEW
    if not all(re.fullmatch(ID, given) for given in (participant_id, study_id, session_id)):
        raise InputError(gettext("This link lacks your Prolific details. Please open the study from Prolific."))
    study = ProlificStudy.objects.filter(campaign=campaign).first()
    if study is None or not study.study_id:
        raise InputError(ANOTHER_STUDY)
    if study.api_token:
        return _ask_prolific(study, participant_id, study_id, session_id)
    if study_id != study.study_id:
        raise InputError(ANOTHER_STUDY)
    return Visit.UNCONFIRMED


def _ask_prolific(study: ProlificStudy, participant_id: str, study_id: str, session_id: str) -> Visit:
    """The link may name a child study, so only the submission can tell whether it is ours."""
    prolific = Prolific(study.api_token, tries=1, timeout=4)
    try:
        submission = prolific.submission(session_id)
    except NotFound:
        raise InputError(UNKNOWN_VISIT if study_id == study.study_id else ANOTHER_STUDY) from None
    except InputError:
        # An outage or a revoked token must not turn paid people away; the next sync marks impostors.
        return Visit.UNCONFIRMED
    if not (submission.belongs_to(study.study_id) and submission.belongs_to(study_id)):
        raise InputError(ANOTHER_STUDY)
    if submission.participant != participant_id:
        raise InputError(UNKNOWN_VISIT)
    if submission.status in UNPAID:
        raise InputError(gettext("Your submission was returned or rejected on Prolific, so it cannot be started."))
    if not has_room(study.campaign):
        _free_returned_places(study, prolific, submission.study)
    return Visit.CONFIRMED


def _free_returned_places(study: ProlificStudy, prolific: Prolific, listed_study: str) -> None:
    """Prolific sends a replacement as soon as someone returns, while their place here still looks taken."""
    now = timezone.now()
    due = Q(synced_at=None) | Q(synced_at__lt=now - SYNC_AT_MOST_EVERY)
    if ProlificStudy.objects.filter(due, pk=study.pk).update(synced_at=now):
        with suppress(InputError):
            sync_listed(study, prolific, listed_study)
