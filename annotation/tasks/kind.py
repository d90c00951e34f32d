"""What a kind of task provides. The kinds live in `annotation.kinds`, and `settings.TASK_KINDS` lists them."""

import tomllib
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from annotation.models.campaigns import Campaign

SHARED_WORDING = Path(__file__).with_name("wording")


class TaskKind:
    item_noun = "item"
    prolific_name: str
    prolific_description: str
    wording_file: Path
    compares_systems = False
    analysis = "annotation.results.analysis.Analysis"

    def default_settings(self) -> dict[str, Any]:
        own = tomllib.loads(self.wording_file.read_text("utf-8"))
        shared = tomllib.loads((SHARED_WORDING / "attention.toml").read_text("utf-8"))
        return shared | own


def kind_named(name: str) -> TaskKind:
    return import_string(settings.TASK_KINDS[name])()


def kind_of(campaign: Campaign) -> TaskKind:
    return kind_named(campaign.kind)


def all_kinds() -> dict[str, TaskKind]:
    return {name: kind_named(name) for name in settings.TASK_KINDS}


def default_settings(kind_name: str) -> dict[str, Any]:
    return kind_named(kind_name).default_settings()


def default_consent() -> str:
    return (SHARED_WORDING / "consent.md").read_text("utf-8").strip()
