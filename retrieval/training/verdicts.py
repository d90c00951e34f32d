"""Whether training has helped, in plain words."""

from collections.abc import Iterable
from typing import Any

from retrieval.models.leads import gap_in_words
from retrieval.models.refits import FEWEST_SECTIONS, Refit
from retrieval.models.training import Training


def training_verdict(training: Training) -> str:
    """Whether the checkpoint's first choice is more often the authors'. Empty until it is measured."""
    if not training.effect:
        return ""
    p_at_1 = training.effect[0]
    if _has_too_few_sections(p_at_1):
        return "Too few sections to tell whether it is better than the encoder that it started from."
    if _has_gained(training):
        outcome = "Better than"
    elif p_at_1["high"] < 0:
        outcome = "Worse than"
    else:
        outcome = "No clear difference from"
    change = gap_in_words(p_at_1["change"], p_at_1["low"], p_at_1["high"])
    measured = f"on unseen books, its first choice is the authors' {p_at_1['after']:.1f}% of the time"
    return f"{outcome} the encoder that it started from: {measured}, a change of {change}."


def overall_verdict(refits: Iterable[Refit], trainings: Iterable[Training]) -> str:
    """Which of them are worth using."""
    names = [refit.name for refit in refits if refit.is_offered]
    names += [training.name for training in trainings if _has_gained(training)]
    if names:
        return f"Shown to do better on unseen text: {', '.join(names)}."
    return "Nothing here has been shown to do better than Enrich as it comes, which needs no training."


def _has_gained(training: Training) -> bool:
    if not training.effect or _has_too_few_sections(training.effect[0]):
        return False
    return training.effect[0]["low"] > 0


def _has_too_few_sections(row: dict[str, Any]) -> bool:
    """An older row counts only subsections, of which there are at least as many."""
    return row["low"] is None or row.get("sections", row["subsections"]) < FEWEST_SECTIONS
