"""A frozen campaign's runs may be gone, so its systems are read from the signatures that it kept."""

import re
from importlib import import_module

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

system_of = import_module("assignment.migrations.0004_give_runs_their_systems").system_of

# Separators count only before a field's name, because an encoder's folder or a caption set may hold them too.
BETWEEN_RUNS = re.compile(r"; (?=system:)")
BETWEEN_FIELDS = re.compile(
    r"\|(?=(?:book|budget|unit|scope|beta|tau|method|encoder|captions|bank|places|content|version):)"
)
RUN_NUMBER = re.compile(r" \(run \d+\)$")


def fields_of(signature: str) -> dict[str, str]:
    return dict(field.split(":", 1) for field in BETWEEN_FIELDS.split(signature))


def link_campaigns_to_systems(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    links = apps.get_model("annotation", "SystemLink").objects
    for campaign in apps.get_model("annotation", "Campaign").objects.order_by("pk"):
        for described in campaign.systems:
            if not described.get("signature"):
                continue  # imported ratings
            label = RUN_NUMBER.sub("", described["name"])
            for signature in BETWEEN_RUNS.split(described["signature"]):
                fields = fields_of(signature)
                system = system_of(apps, fields["system"], label, fields)
                links.get_or_create(campaign=campaign, name=described["name"], system=system)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0003_system_links"), ("assignment", "0005_every_run_has_a_system")]

    operations = [migrations.RunPython(link_campaigns_to_systems)]
