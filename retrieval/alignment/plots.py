"""The language page's plots. Importing this module loads matplotlib."""

from typing import Any

import numpy as np
from django.http import Http404
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from enrich_site.plots import MARKERS, new_figure
from retrieval.alignment.report import TAG_KINDS

MOST_TAGS = 10


def language_plot(result: dict[str, Any], name: str) -> Figure:
    """`name` is "map" or one of `TAG_KINDS`."""
    groups = [group["name"] for group in result["groups"]]
    figure = new_figure(6.4, 4.4)
    axes = figure.subplots()
    if name == "map":
        _draw_map(axes, groups, result["points"])
    elif name in TAG_KINDS:
        rows = [row for row in result["tags"] if row["kind"] == TAG_KINDS[name].name]
        _draw_tags(axes, groups, rows[:MOST_TAGS])
    else:
        raise Http404
    figure.legend(loc="outside upper center", ncols=min(len(groups), 3))
    return figure


def _draw_map(axes: Axes, groups: list[str], points_of_groups: list[list[list[float]]]) -> None:
    for index, points in enumerate(points_of_groups):
        x, y = np.transpose(points)
        marker = MARKERS[index % len(MARKERS)]
        layer = 1 / len(points)  # A large group would hide a small one.
        axes.scatter(x, y, s=26, alpha=0.75, lw=0, marker=marker, zorder=layer, label=groups[index])
    axes.set_axis_off()


def _draw_tags(axes: Axes, groups: list[str], rows: list[dict[str, Any]]) -> None:
    thickness = 0.8 / len(groups)
    places = np.arange(len(rows))
    for index, group in enumerate(groups):
        rates = [100 * row["rates"][index] for row in rows]
        axes.barh(places + index * thickness, rates, thickness, label=group)
    axes.set_yticks(places + 0.4 - thickness / 2, [row["tag"] for row in rows])
    axes.set_xlabel("Per 100 tokens")
    axes.invert_yaxis()
