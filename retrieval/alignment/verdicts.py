"""Which aligner is best, in plain words."""

from typing import Any

from retrieval.alignment.report import row_label
from retrieval.models.leads import Lead, Verdict

FEWEST_PICTURES = 20  # With fewer, a handful of equal outcomes can give an interval of no width.


def evaluation_verdict(result: dict[str, Any]) -> Verdict:
    """The best row of an evaluation against the next, and then against each other one."""
    if "leads" not in result:
        return Verdict("This evaluation has no paired intervals. Evaluate again for a verdict.")
    if not result["leads"]:
        return Verdict("There is only one aligner here, so there is nothing to compare it with.")
    closest = result["leads"][0]
    if closest["pictures"] < FEWEST_PICTURES:
        explanation = f"A verdict needs {FEWEST_PICTURES} matched pictures, and this has {closest['pictures']}."
        return Verdict("Too few pictures to tell which aligner is best.", explanation)

    leads = []
    for stored in result["leads"]:
        first = _name(stored["first"])
        second = _name(stored["second"])
        leads.append(Lead(first, second, 100 * stored["gap"], 100 * stored["low"], 100 * stored["high"]))
    explanation = (
        f"{leads[0].first} picks the right one of an article's sentences for {closest['share']:.1%} "
        f"of {closest['pictures']:,} pictures. Each gap is paired, picture by picture."
    )
    return Verdict(leads[0].verdict("finds a picture's sentence"), explanation, tuple(leads))


def _name(row: list[str]) -> str:
    """The row's label, fit for the middle of a sentence."""
    aligner, _, captions = row_label(*row).partition(", ")
    return f"{aligner} ({captions})" if captions else aligner
