"""Mend what races between raters' requests and exclusions, erasures or closing left in a database."""

from datetime import timedelta
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Count, Exists, F, OuterRef, Q, Subquery, Sum, Value
from django.db.models.functions import Coalesce, Greatest

IDLE_MINUTES = 8
KEPT_BY_ERASURE = ("id", "campaign", "token", "pseudonym", "created_at", "state")


def repair(apps: Apps, schema_editor: object) -> None:
    campaigns = apps.get_model("annotation", "Campaign").objects.filter(imported=False).exclude(state="draft")
    for campaign in campaigns:
        _finish_erasures(apps, campaign)
        _release_wrongly_held_places(apps, campaign)
        _count_open_places(apps, campaign)
        _count_work_done(apps, campaign)
        # Those who have answered nothing yet get the same time limit as newcomers.
        newcomers = campaign.participants.filter(state="active", pages_done=0)
        newcomers.update(idle_after=F("started_at") + timedelta(minutes=IDLE_MINUTES))


def _finish_erasures(apps: Apps, campaign: Any) -> None:
    Participant = apps.get_model("annotation", "Participant")
    erased = Participant.objects.filter(campaign=campaign, state="erased")
    apps.get_model("annotation", "Task").objects.filter(participant__in=erased).delete()
    apps.get_model("annotation", "Check").objects.filter(participant__in=erased).delete()
    fields = [field for field in Participant._meta.concrete_fields if field.name not in KEPT_BY_ERASURE]
    erased.update(**{field.name: field.get_default() for field in fields})


def _release_wrongly_held_places(apps: Apps, campaign: Any) -> None:
    Task = apps.get_model("annotation", "Task")
    Page = apps.get_model("annotation", "Page")
    held = Task.objects.filter(participant__campaign=campaign, holds_place=True)
    held.filter(participant__excluded=True).update(holds_place=False, expires_at=None)

    never_ending = Q(expires_at=None) | Q(participant__campaign__state="closed")
    held.filter(never_ending, finished=False).update(holds_place=False, expires_at=None)

    after_closing = Page.objects.filter(task=OuterRef("pk"), submitted_at__gt=F("campaign__closed_at"))
    held.filter(Exists(after_closing)).update(holds_place=False, surplus=True)


def _count_open_places(apps: Apps, campaign: Any) -> None:
    holders = apps.get_model("annotation", "Task").objects.filter(item=OuterRef("pk"), holds_place=True)
    held = Coalesce(Subquery(holders.values("item").annotate(total=Count("pk")).values("total")), 0)
    open_places = Greatest(Value(campaign.raters_per_item) - held, 0)
    items = apps.get_model("annotation", "Item").objects.filter(campaign=campaign)
    items.exclude(open_places=open_places).update(open_places=open_places)


def _count_work_done(apps: Apps, campaign: Any) -> None:
    pages = apps.get_model("annotation", "Page").objects.filter(task__participant=OuterRef("pk"))
    tasks = apps.get_model("annotation", "Task").objects.filter(participant=OuterRef("pk"), finished=True)
    pages_by_person = pages.values("task__participant")
    tasks_by_person = tasks.values("participant")
    page_count = Coalesce(Subquery(pages_by_person.annotate(total=Count("pk")).values("total")), 0)
    task_count = Coalesce(Subquery(tasks_by_person.annotate(total=Count("pk")).values("total")), 0)
    seconds = Coalesce(Subquery(pages_by_person.annotate(total=Sum("seconds")).values("total")), 0.0)
    participants = apps.get_model("annotation", "Participant").objects.filter(campaign=campaign)
    miscounted = participants.exclude(pages_done=page_count, tasks_done=task_count)
    miscounted.update(pages_done=page_count, tasks_done=task_count, seconds=seconds)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0005_places_and_draft_changes")]
    operations = [migrations.RunPython(repair, migrations.RunPython.noop)]
