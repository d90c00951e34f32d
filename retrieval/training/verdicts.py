"""Whether training has helped, in plain words."""

from collections.abc import Iterable

from retrieval.models.refits import Refit
from retrieval.models.training import Training


def training_verdict(training: Training) -> str:
    """Whether the checkpoint's first choice is more often the authors'. Empty until it is measured."""
    if not training.effect:
        return ""
    p_at_1 = training.effect[0]
    if p_at_1["low"] is None:
        return "Too few sections to tell whether it is better than the encoder that it started from."
    if _has_gained(training):
        outcome = "Better than"
    elif p_at_1["high"] < 0:
        outcome = "Worse than"
    else:
        outcome = "No clear difference from"
    change = "{change:+.1f} points (95% interval {low:+.1f} to {high:+.1f})".format_map(p_at_1)
    return f"{outcome} the encoder that it started from: P@1 {change} on unseen books."


def overall_verdict(refits: Iterable[Refit], trainings: Iterable[Training]) -> str:
    """Which of them are worth using."""
    names = [refit.name for refit in refits if refit.is_offered]
    names += [training.name for training in trainings if _has_gained(training)]
    if names:
        return f"Shown to do better on unseen text: {', '.join(names)}."
    return "Nothing here has been shown to do better than Enrich as it comes, which needs no training."


def _has_gained(training: Training) -> bool:
    return bool(training.effect) and (training.effect[0]["low"] or 0) > 0
