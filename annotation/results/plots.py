"""Plots of the result tables, a panel for each question."""

import textwrap
from collections.abc import Callable
from math import ceil
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from annotation.results.figures import AUTOMATIC, GOLD
from annotation.results.study import Study
from annotation.results.tables import ResultTable
from annotation.results.verdicts import scale_of
from annotation.results.wording import question_label, system_label
from annotation.stats.pages import Floats
from annotation.tasks.questions import Question
from enrich_site.plots import MARKERS, PALETTE, new_figure, render

Rows = list[dict[str, Any]]
PANELS_ACROSS = 3
GREY = "#8a8a8a"


def _differences(axes: Axes, question: Question, rows: Rows) -> None:
    for index, row in enumerate(rows):
        if row["section_difference"] is not None:
            is_significant = row["significant"] == "yes"
            colour = PALETTE[0] if is_significant else GREY
            fill = colour if is_significant else "white"
            if row["section_ci_low"] is not None:
                axes.plot([row["section_ci_low"], row["section_ci_high"]], [index, index], color=colour)
            axes.plot(row["section_difference"], index, "o", color=colour, markerfacecolor=fill)
    axes.axvline(0, color="black", linewidth=0.6)
    _label_rows(axes, [f"{_short(row['better'])} – {_short(row['worse'])}" for row in rows])
    axes.set_xlabel("Difference in score")


def _position(axes: Axes, question: Question, rows: Rows) -> None:
    position = _values(rows, "position")
    axes.fill_between(position, _values(rows, "low"), _values(rows, "high"), alpha=0.2, linewidth=0)
    axes.plot(position, _values(rows, "mean"), marker=MARKERS[0], clip_on=False)
    axes.set(xticks=position, xlabel="Position", ylabel="Mean score", ylim=_limits(question))


def _distribution(axes: Axes, question: Question, rows: Rows) -> None:
    systems = list(dict.fromkeys(row["system"] for row in rows))
    places = np.arange(len(systems))
    left = np.zeros(len(systems))
    # Lightness carries the order of the answers, so it survives colour blindness and grey print.
    best_first = sorted(question.choices, key=lambda choice: (choice.score is None, -(choice.score or 0)))
    scored = sum(choice.score is not None for choice in best_first)
    for rank, choice in enumerate(best_first):
        if choice.score is not None:
            style = {"color": colormaps["cividis"](0.1 + 0.85 * rank / max(scored - 1, 1))}
        elif scored:
            style = {"color": "white", "hatch": "////", "hatchcolor": GREY}
        else:
            style = {"color": PALETTE[rank % len(PALETTE)]}
        percentages = [row["share"] * 100 for row in rows if row["answer"] == choice.value]
        axes.barh(places, percentages, left=left, label=choice.value[:20], edgecolor="white", **style)
        left = left + percentages
    _label_rows(axes, [_short(system) for system in systems])
    axes.set_xlim(0, max(100, left.max()))
    axes.xaxis.set_major_formatter("{x:.0f}%")
    if len(best_first) <= 12:
        axes.legend(loc="upper center", bbox_to_anchor=(0.45, -0.14), ncols=2, fontsize=8, columnspacing=1)


def _types(axes: Axes, question: Question, rows: Rows) -> None:
    types = list(dict.fromkeys(row["image_type"] for row in rows))
    for index, (source, name) in enumerate([(AUTOMATIC, "Automatic"), (GOLD, "Gold")]):
        own = [row for row in rows if row["source"] == source]
        if not own:
            continue
        places = [types.index(row["image_type"]) + 0.15 - 0.3 * index for row in own]
        axes.hlines(places, _values(own, "low"), _values(own, "high"), color=PALETTE[index])
        means = _values(own, "mean")
        axes.plot(means, places, MARKERS[index], color=PALETTE[index], markersize=5, label=name, clip_on=False)
    _label_rows(axes, types)
    axes.set(xlim=_limits(question), xlabel="Mean score")
    if not axes.figure.legends:
        axes.figure.legend(loc="outside upper center", ncols=2, reverse=True)


# For each table: what draws a panel, and its height in inches.
PANELS: dict[str, tuple[Callable[[Axes, Question, Rows], None], float]] = {
    "sections": (_differences, 2.5),
    "position": (_position, 2.3),
    "distribution": (_distribution, 2.7),
    "types": (_types, 2.9),
}


def plot_file(study: Study, name: str, table: ResultTable, extension: str, narrow: bool) -> bytes:
    """The plot of the table with this name, as "svg" or "pdf". A `narrow` one has a single column, for a phone."""
    return render(draw(study, name, table, narrow), extension)


def draw(study: Study, name: str, table: ResultTable, narrow: bool = False) -> Figure:
    draw_panel, height = PANELS[name]
    panels = []
    for question in sorted(study.questions, key=lambda question: not question.scored):
        rows = [row for row in table.rows if row["question"] == question.key]
        if rows:
            panels.append((question, rows))
    if name == "sections":
        most_rows = max((len(rows) for _, rows in panels), default=0)
        height = max(height, 1 + 0.22 * most_rows)
    across = 1 if narrow else min(max(len(panels), 1), PANELS_ACROSS)
    down = max(ceil(len(panels) / across), 1)
    width = 3.8 if narrow else max(3.5 * across, 5)
    figure = new_figure(width, height * down + 0.4)
    figure.get_layout_engine().set(hspace=0.08)
    for index, (question, rows) in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, index)
        title = question_label(question.key)
        if question.kind == "multiple":
            title += " (any number)"
        axes.set_title(title, fontsize=11)
        draw_panel(axes, question, rows)
    if not panels:
        figure.text(0.5, 0.5, "There are no answers to draw.", ha="center")
    figure.supxlabel(textwrap.fill(study.signature, round(18 * width)), fontsize=6, color="#555555")
    return figure


def _values(rows: Rows, field: str) -> Floats:
    """One field of these rows, with NaN where it is missing."""
    return np.array([row[field] for row in rows], float)


def _label_rows(axes: Axes, labels: list[str]) -> None:
    axes.set_yticks(range(len(labels)), labels, fontsize=9)
    axes.set_ylim(len(labels) - 0.5, -0.5)


def _limits(question: Question) -> tuple[float, float]:
    low, high = scale_of(question)
    if high == low:
        high += 1
    return low, high


def _short(system: str) -> str:
    label = system_label(system)
    return label if len(label) <= 18 else f"{label[:9]}…{label[-8:]}"
