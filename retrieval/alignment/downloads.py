"""An analysis as CSV."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.http.response import HttpResponseBase

from enrich_site.downloads import csv_response
from retrieval.models.alignment import Analysis

GUESS_COLUMNS = ("image", "rank", "sentence", "score")
CELL_COLUMNS = (
    "method",
    "captions",
    "direction",
    "measure",
    "level",
    "sentences",
    "value",
    "low",
    "high",
    "chance",
    "candidates",
    "queries",
)
LANGUAGE_COLUMNS = ("kind", "item", "group", "other_group", "measure", "value")


def analysis_csv(analysis: Analysis) -> HttpResponseBase:
    name = f"alignment-{analysis.kind}-{analysis.pk}.csv"
    if analysis.kind == Analysis.Kind.GUESSES:
        return csv_response(name, GUESS_COLUMNS, _rows(analysis.result["guesses"], GUESS_COLUMNS))
    if analysis.kind == Analysis.Kind.EVALUATION:
        return csv_response(name, CELL_COLUMNS, _rows(analysis.result["cells"], CELL_COLUMNS))
    return csv_response(name, LANGUAGE_COLUMNS, _language_rows(analysis.result))


def _rows(records: Sequence[dict[str, Any]], columns: Sequence[str]) -> Iterator[Sequence[object]]:
    for record in records:
        yield [record[column] for column in columns]


def _language_rows(result: dict[str, Any]) -> Iterator[Sequence[object]]:
    """One figure a row: the groups' sizes, each tag's rates and tests, and the points of the map."""
    names = [group["name"] for group in result["groups"]]
    for group in result["groups"]:
        for measure in ("texts", "unique", "tokens"):
            yield "size", "", group["name"], "", measure, group[measure]

    for row in result["tags"]:
        for name, rate in zip(names, row["rates"], strict=True):
            yield row["kind"], row["tag"], name, "", "per_token", rate
        for statistic in ("h", "p", "p_holm"):
            yield row["kind"], row["tag"], "", "", f"kruskal_{statistic}", row[statistic]
        for pair in row["pairs"]:
            yield row["kind"], row["tag"], names[pair["more"]], names[pair["less"]], "tukey_p", pair["p"]

    for name, points in zip(names, result["points"], strict=True):
        for number, (x, y) in enumerate(points, 1):
            yield "t-SNE", number, name, "", "x", x
            yield "t-SNE", number, name, "", "y", y
