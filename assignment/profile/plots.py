"""The profile's plots, after the paper's Figures 2 to 4."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from enrich_site.plots import MARKERS, new_figure

LAST_BAR = 20
Q1_LABELS = {
    "concepts_per_subsection": ("Distinct concepts in a subsection", "Subsections"),
    "mentions_per_concept": ("Mentions of a concept in a subsection", "Concepts"),
    "subsections_per_concept": ("Subsections that mention a concept", "Concepts"),
}


def _concepts(q1: dict[str, Any]) -> Figure:
    figure = new_figure(10.5, 2.8)
    for axes, name in zip(figure.subplots(1, 3), Q1_LABELS, strict=True):
        across, up = Q1_LABELS[name]
        counts = q1[name]["counts"]
        values = np.flatnonzero(counts)
        heights = np.bincount(np.minimum(values, LAST_BAR), weights=np.take(counts, values))
        axes.bar(np.flatnonzero(heights), heights[heights > 0])
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5], min_n_ticks=1, nbins=6))
        axes.xaxis.set_major_formatter(_bar_label)
        axes.set(xlabel=across, ylabel=up)
    return figure


def _bar_label(value: float, _position: int) -> str:
    """The last bar also holds all larger values."""
    return f"{LAST_BAR}+" if value == LAST_BAR else f"{value:.0f}"


def _two_lines(across: Any, lines: dict[str, Any], **labels: Any) -> Figure:
    figure = new_figure(5.5, 3.2)
    axes = figure.subplots()
    for (name, values), marker, style in zip(lines.items(), MARKERS, ("-", "--"), strict=False):
        axes.plot(across, values, style, marker=marker, label=name, clip_on=False)
    axes.set(**labels)
    axes.set_ylim(bottom=0)
    axes.legend()
    return figure


def _counts(q2: dict[str, Any]) -> Figure:
    groups = q2["by_length"]
    words = [group["words"] for group in groups]
    lines = {
        "This book": [group["pictures"] for group in groups],
        "The paper's coefficients": [group["expected"] for group in groups],
    }
    return _two_lines(words, lines, xlabel="Words in a subsection (equal groups)", ylabel="Mean number of pictures")


def _places(q3: dict[str, Any]) -> Figure:
    figure = new_figure(5.5, 3.2)
    axes = figure.subplots()
    places = np.arange(3)
    found = axes.bar(places - 0.2, q3["shares"], 0.38, label="This book")
    by_chance = axes.bar(places + 0.2, q3["chance"], 0.38, label="By chance", hatch="//", hatchcolor="white")
    axes.bar_label(found, fmt="{:.0%}")
    axes.bar_label(by_chance, fmt="{:.0%}")
    axes.set_xticks(range(3), ["The one before", "Its own", "The one after"])
    axes.set(xlabel="Subsection with the closest phrase", ylabel="Pictures")
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.legend()
    return figure


def _reach(q4: dict[str, Any]) -> Figure:
    phrases = range(1, len(q4["shares"]) + 1)
    lines = {"Closest to the pictures": np.multiply(q4["shares"], 100), "At random": np.multiply(q4["chance"], 100)}
    return _two_lines(phrases, lines, xlabel="Phrases", ylabel="Concepts mentioned (%)", xticks=phrases, ylim=(0, 100))


PLOTS: dict[str, Callable[[dict[str, Any]], Figure]] = {"q1": _concepts, "q2": _counts, "q3": _places, "q4": _reach}
