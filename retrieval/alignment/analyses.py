"""Starting, finding and downloading analyses. Light enough for the web process."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from enrich_site.models import User
from retrieval.models.alignment import Analysis, GroundTruth

Kind = Analysis.Kind
GUESS_COLUMNS = ("image", "rank", "sentence", "score")
CELL_COLUMNS = (
    *("method", "captions", "direction", "measure", "level", "sentences"),
    *("value", "low", "high", "chance", "candidates", "queries"),
)


def truths_of(user: User) -> QuerySet[GroundTruth]:
    return user.ground_truths.order_by("-updated")


def analyses_of(user: User) -> QuerySet[Analysis]:
    return Analysis.objects.filter(Q(truth=None) | Q(truth__in=truths_of(user))).order_by("-created")


def as_table(analysis: Analysis) -> tuple[Sequence[str], Iterator[Sequence[object]]]:
    """The whole result as a CSV's header and rows."""
    if analysis.kind == Kind.LANGUAGE:
        return ("kind", "item", "group", "other_group", "measure", "value"), _language_rows(analysis.result)
    columns, key = (GUESS_COLUMNS, "guesses") if analysis.kind == Kind.GUESSES else (CELL_COLUMNS, "cells")
    return columns, ([row[column] for column in columns] for row in analysis.result[key])


def _language_rows(result: dict[str, Any]) -> Iterator[Sequence[object]]:
    names = [group["name"] for group in result["groups"]]
    for group in result["groups"]:
        yield from (("size", "", group["name"], "", key, group[key]) for key in ("texts", "unique", "tokens"))
    for row in result["tags"]:
        tag = row["kind"], row["tag"]
        yield from ((*tag, name, "", "per_token", rate) for name, rate in zip(names, row["rates"], strict=True))
        yield from ((*tag, "", "", f"kruskal_{key}", row[key]) for key in ("h", "p", "p_holm"))
        yield from ((*tag, names[pair["more"]], names[pair["less"]], "tukey_p", pair["p"]) for pair in row["pairs"])
    for name, points in zip(names, result["points"], strict=True):
        for number, point in enumerate(points, 1):
            yield from (("t-SNE", number, name, "", axis, value) for axis, value in zip("xy", point, strict=True))
