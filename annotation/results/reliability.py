"""Whether raters agree, in plain words."""

from annotation.results.tables import ResultTable, Row
from annotation.results.wording import points

# Krippendorff (2004) relies on data from the first α up, and draws tentative conclusions from the second.
RELIABLE = 0.8
TENTATIVE = 0.667
FEWEST_ITEMS = 10  # Resampling fewer gives intervals that are far too narrow.


def agreement_verdicts(agreement: ResultTable, items: int) -> list[dict[str, str]]:
    """The `label`, `verdict` and `figures` of each row of a table of agreement, which rests on so many items."""
    verdicts = []
    for row in agreement.rows:
        verdicts.append({"label": row["label"], "verdict": _verdict(row, items), "figures": _figures(row)})
    return verdicts


def _verdict(row: Row, items: int) -> str:
    """The whole interval must lie on one side of a threshold."""
    if row["alpha"] is None:
        return f"Agreement is {row['note']}."
    if row["alpha_low"] is None or min(items, row["units"]) < FEWEST_ITEMS:
        return "Too few were judged twice to tell how well raters agree."
    if row["alpha_low"] >= RELIABLE:
        return "Raters agree well."
    if row["alpha_low"] >= TENTATIVE:
        return "Raters agree well enough for tentative conclusions."
    if row["alpha_high"] < TENTATIVE:
        return "Raters agree too little to rely on one of them alone."
    return "The answers are not enough to tell whether raters agree well."


def _figures(row: Row) -> str:
    if row["alpha"] is None:
        return ""
    alpha = f"Krippendorff's α is {points(row['alpha'])}"
    if row["alpha_low"] is not None:
        alpha += f" (95% interval {points(row['alpha_low'])} to {points(row['alpha_high'])})"
    same_answer = f"Two raters give the same answer {row['pairwise']:.0%} of the time."
    return f"{same_answer} {alpha}, where 0 is chance and 1 is perfect."
