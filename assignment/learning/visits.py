"""The sections that learning leaves alone, so that no card changes under an editor's eyes."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from assignment.curation import log
from assignment.models.curation import CuratedSection, Curation
from assignment.models.visits import Visit
from enrich_site.models import User

STAYS_OPEN = timedelta(minutes=30)  # in another tab, for all that the server knows


@transaction.atomic
def note_visit(curated: CuratedSection, editor: User) -> None:
    # Learning takes the same lock to save: either it sees this visit, or the caller sees what it saved.
    Curation.objects.select_for_update().filter(pk=curated.curation_id).first()
    Visit.objects.filter(curated=curated, editor=editor).delete()
    Visit.objects.create(curated=curated, editor=editor)


def sections_in_hand(curation: Curation) -> set[int]:
    """The ids of the sections that have decisions, were opened a moment ago, or were someone's last."""
    visits = Visit.objects.filter(curated__curation=curation)
    last_of_each_editor = visits.values("editor").annotate(last=Max("pk")).values("last")
    current = visits.filter(pk__in=last_of_each_editor) | visits.filter(opened__gt=timezone.now() - STAYS_OPEN)
    in_hand = set(current.values_list("curated__section", flat=True))
    in_hand.update(log.standing(curation).values_list("subsection__section", flat=True))
    return in_hand
