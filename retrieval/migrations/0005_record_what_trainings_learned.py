"""A training's starter is its job's user, and its pictures are those of the books and captions that are still here."""

from typing import Any

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps
from django.db.models import Q


def record_what_trainings_learned(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    trainings = apps.get_model("retrieval", "Training").objects
    for training in trainings.order_by("pk"):
        pictures = pictures_of(apps, training)
        for earlier in trainings.filter(checkpoint=training.base_id):
            pictures.update(earlier.pictures)
        training.pictures = sorted(pictures)
        training.created_by_id = training.job.user_id if training.job else None
        training.save(update_fields=["pictures", "created_by"])


def pictures_of(apps: StateApps, training: Any) -> set[str]:
    entries = apps.get_model("retrieval", "Entry").objects
    figures = apps.get_model("retrieval", "Figure").objects
    shown = figures.filter(subsection__section__book__in=training.training_books.all()).values("entry")
    captioned = Q(collection=training.captioned_id) & ~Q(caption="")
    tested = entries.filter(collection__books__in=training.test_books.all()).values("image__group")
    learned = entries.filter(Q(pk__in=shown) | captioned).exclude(image__group__in=tested)
    pictures: set[str] = set()
    for image, group in learned.values_list("image", "image__group"):
        pictures.update((image, group))
    return pictures


class Migration(migrations.Migration):
    dependencies = [("retrieval", "0004_what_evaluations_and_trainings_used")]

    operations = [migrations.RunPython(record_what_trainings_learned)]
