"""The sections whose cards must stay as they are while pictures are being found."""

from datetime import datetime

from django.db.models import Q
from django.utils import timezone

from assignment.learning.visits import STAYS_OPEN
from assignment.models.curation import Curation
from assignment.models.visits import Visit


def sections_in_use(curation: Curation, pressed: datetime, user_id: int | None) -> set[int]:
    """The ids of those that have suggestions, and that someone has opened or decided on since the press.

    Whoever pressed expects new suggestions in the rest. A colleague does not, so what they have open counts too.
    """
    by_colleague = Q(opened__gt=timezone.now() - STAYS_OPEN) & ~Q(editor=user_id)
    visits = Visit.objects.filter(Q(opened__gte=pressed) | by_colleague, curated__curation=curation)
    decisions = curation.decisions.filter(created__gte=pressed)
    is_opened = Q(pk__in=visits.values("curated"))
    is_decided = Q(section__in=decisions.values("subsection__section"))
    in_use = curation.sections.filter(is_opened | is_decided, scores__isnull=False)
    return set(in_use.values_list("section", flat=True))
