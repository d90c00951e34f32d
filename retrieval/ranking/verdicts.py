"""Which method finds the authors' pictures, in plain words."""

from typing import Any

from retrieval.models.evaluations import Evaluation
from retrieval.models.leads import Lead, Verdict
from retrieval.models.refits import FEWEST_SECTIONS
from retrieval.ranking.methods import method_named


def evaluation_verdict(evaluation: Evaluation) -> Verdict:
    """The best of the other rows against the baseline, with which alone each is paired."""
    baseline = next(row for row in evaluation.rows if row["baseline"])
    others = [row for row in evaluation.rows if not row["baseline"]]
    if not others:
        explanation = "There is only one method here, so there is nothing to compare it with."
        return Verdict(f"{_name(evaluation, baseline)} {_first_choice(baseline)}.", explanation)
    if evaluation.sections < FEWEST_SECTIONS:
        explanation = f"A verdict needs {FEWEST_SECTIONS} illustrated sections, and this has {evaluation.sections}."
        return Verdict("Too few sections to tell which method is better.", explanation)

    others.sort(key=lambda row: -row["gain"][0])
    leads = [Lead(_name(evaluation, row), _name(evaluation, baseline), *row["gain"]) for row in others]
    explanation = (
        f"{leads[0].first} {_first_choice(others[0])}, and {leads[0].second} in {baseline['p_at_1'][0]:.1f}%. "
        "Each method is paired with that baseline, and with no other."
    )
    return Verdict(leads[0].verdict("finds the authors' pictures"), explanation, tuple(leads))


def _first_choice(row: dict[str, Any]) -> str:
    return f"puts one of the authors' pictures first in {row['p_at_1'][0]:.1f}% of subsections"


def _name(evaluation: Evaluation, row: dict[str, Any]) -> str:
    """With its encoder, if the rows have several."""
    label = method_named(row["method"]).label
    encoders = {each["encoder"] for each in evaluation.rows}
    return f"{label} with {row['encoder']}" if len(encoders) > 1 else label
