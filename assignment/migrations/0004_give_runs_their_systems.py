"""Runs recorded neither their collections nor their encoder's revision, so their systems leave both unknown."""

import hashlib
import json
from typing import Any

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def system_of(apps: StateApps, method: str, label: str, recorded: dict[str, Any]) -> Any:
    """The row for a run's method, label and parameters, whose values may all be strings."""
    identity = {
        "method": method,
        "name": label if method == "uploaded" else "",
        "encoder": recorded.get("encoder", ""),
        "encoder_revision": "",
        "captions": "" if recorded.get("captions", "none") == "none" else recorded["captions"],
        "collections": None,
        "parameters": parameters_of(method, recorded),
    }
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    fields = identity | {"encoder_label": encoder_label(apps, identity["encoder"])}
    system, _ = apps.get_model("assignment", "System").objects.get_or_create(digest=digest, defaults=fields)
    return system


def parameters_of(method: str, recorded: dict[str, Any]) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    if recorded.get("method") == "enrich-quick":
        parameters["quick"] = True
    if recorded.get("unit") == "paragraph":
        parameters["unit"] = "paragraph"
    if recorded.get("scope") == "book" and method != "local":
        parameters["scope"] = "book"
    if recorded.get("beta", "auto") != "auto" and method in ("joint", "enrich"):
        parameters["beta"] = float(recorded["beta"])
    if recorded.get("tau", "auto") != "auto" and method != "local":
        parameters["tau"] = float(recorded["tau"])
    return parameters


def encoder_label(apps: StateApps, name: str) -> str:
    if not name.startswith("checkpoints/"):
        return ""
    checkpoint = apps.get_model("retrieval", "Encoder").objects.filter(name=name).first()
    return checkpoint.label if checkpoint else name


def give_runs_their_systems(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for run in apps.get_model("assignment", "Run").objects.order_by("pk"):
        run.system = system_of(apps, run.method, run.label, run.parameters)
        if run.system.encoder_label:
            run.label = f"{run.label}, {run.system.encoder_label}"[:100]
        run.save(update_fields=["system", "label"])


class Migration(migrations.Migration):
    dependencies = [("assignment", "0003_systems"), ("retrieval", "0001_initial")]

    operations = [migrations.RunPython(give_runs_their_systems)]
