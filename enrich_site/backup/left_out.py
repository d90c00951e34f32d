"""What a backup leaves out, so that its reader can neither sign in to the site nor use an outside service."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db import models

from enrich_site.accounts.api_tokens import HASH_PREFIX, hash_token


class OutsideToken(NamedTuple):
    model: str
    field: str
    named_by: str  # the lookup whose value goes into `advice`
    advice: str


SESSION_MODELS = ("sessions.Session", "enrich_site.Send")
OUTSIDE_TOKENS = (
    OutsideToken(
        model="annotation.ProlificStudy",
        field="api_token",
        named_by="campaign__name",
        advice="Enter the Prolific API token of the campaign “{}” again, on its Prolific tab.",
    ),
    OutsideToken(
        model="annotation.Judge",
        field="api_token",
        named_by="name",
        advice="Enter the key of the model judge “{}” again, on its campaign’s tab Model judges.",
    ),
)


def without_sessions(all_models: Iterable[type[models.Model]]) -> list[type[models.Model]]:
    return [model for model in all_models if model._meta.label not in SESSION_MODELS]


def hide_tokens(label: str, row: dict[str, Any]) -> None:
    """Take the tokens out of a row of the model with this label."""
    for token in OUTSIDE_TOKENS:
        if token.model == label:
            row[token.field] = ""
    # A database that waits for its upgrade has them in clear text.
    if label == "authtoken.Token" and not row["key"].startswith(HASH_PREFIX):
        row["key"] = hash_token(row["key"])


def tokens_to_enter_again(all_models: Iterable[type[models.Model]]) -> list[str]:
    """A sentence for each outside token that is stored."""
    sentences = []
    for model in all_models:
        for token in OUTSIDE_TOKENS:
            if token.model == model._meta.label:
                names = model._base_manager.exclude(**{token.field: ""}).values_list(token.named_by, flat=True)
                sentences += [token.advice.format(name) for name in names]
    return sentences
