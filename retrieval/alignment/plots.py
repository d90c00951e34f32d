"""The language page's plots. Import this module late."""

from typing import Any

import numpy as np
from django.http import Http404
from matplotlib.figure import Figure

from enrich_site.plots import MARKERS, new_figure
from retrieval.alignment.report import TAG_KINDS

MOST_TAGS = 10


def language_plot(result: dict[str, Any], name: str) -> Figure:
    figure, names = new_figure(6.4, 4.4), [group["name"] for group in result["groups"]]
    axes = figure.subplots()
    if name == "map":
        for at, (label, points) in enumerate(zip(names, result["points"], strict=True)):
            marker, on_top = MARKERS[at % len(MARKERS)], 1 / len(points)  # A large group would hide a small one.
            axes.scatter(*np.transpose(points), s=26, alpha=0.75, lw=0, marker=marker, zorder=on_top, label=label)
        axes.set_axis_off()
    elif name in TAG_KINDS:
        rows = [row for row in result["tags"] if row["kind"] == TAG_KINDS[name][0]][:MOST_TAGS]
        width, places = 0.8 / len(names), np.arange(len(rows))
        for at, label in enumerate(names):
            axes.barh(places + at * width, [100 * row["rates"][at] for row in rows], width, label=label)
        axes.set_yticks(places + 0.4 - width / 2, [row["tag"] for row in rows])
        axes.set_xlabel("Per 100 tokens")
        axes.invert_yaxis()
    else:
        raise Http404
    figure.legend(loc="outside upper center", ncols=min(len(names), 3))
    return figure
