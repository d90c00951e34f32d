"""A gap between two systems, in the words of the question's own scale."""

from itertools import pairwise
from math import floor, isclose, log10

from annotation.results.verdicts import Gap, PairResult, scale_of
from annotation.results.wording import points
from annotation.tasks.questions import Question


def scale_in_words(question: Question) -> str:
    """Such as: from 1 (“irrelevant”) to 3 (“relevant”)."""
    labels = _labels_by_score(question)
    ends = []
    for score in scale_of(question):
        number = f"{score:g}"
        ends.append(number if labels[score] == number else f"{number} (“{labels[score]}”)")
    return f"from {ends[0]} to {ends[1]}"


def interval_in_words(gap: Gap) -> str:
    """A campaign stops itself just as its interval clears zero, so that end gets the digits that show it."""
    low = points(gap.low)
    if gap.low > 0 and round(gap.low, 2) == 0:
        digits = -floor(log10(gap.low))
        low = f"{gap.low:.{digits}f}"
    return f"{low} to {points(gap.high)}"


def explain_gap(result: PairResult) -> str:
    """How large the lead is and how sure, for a reader without statistics. Empty if the pair was not tested."""
    gap = result.gap
    if gap is None:
        return ""
    if gap.is_level:
        lead = f"{result.ahead} and {result.behind} differ by {points(gap.difference)} points"
    else:
        lead = f"{result.ahead} leads {result.behind} by {points(gap.difference)} points"
    sentences = [f"{lead} (95% interval {interval_in_words(gap)}) on the scale {scale_in_words(result.question)}."]
    if result.has_winner:
        sentences.append(_gap_in_answers(result.question, gap))
    elif gap.low > 0:
        sentences.append("With several pairs compared, a lead like this can still be luck.")
    elif not gap.is_level:
        sentences.append("That is within the noise.")
    return " ".join(sentences).strip()


def _gap_in_answers(question: Question, gap: Gap) -> str:
    """The gap as a share of answers that move one step. Empty unless all steps are equal and it is within one."""
    labels = _labels_by_score(question)
    scores = sorted(labels)
    step = scores[1] - scores[0]
    has_equal_steps = all(isclose(upper - lower, step) for lower, upper in pairwise(scores))
    answers = round(100 * gap.difference / step)
    if not has_equal_steps or not 1 < answers <= 100:
        return ""
    change = f"from “{labels[scores[-2]]}” to “{labels[scores[-1]]}”"
    if len(scores) > 2:
        change = f"up one step, such as {change}"
    return f"That is as if {answers} answers in 100 moved {change}."


def _labels_by_score(question: Question) -> dict[float, str]:
    labels: dict[float, str] = {}
    for choice in question.choices:
        if choice.score is not None:
            labels.setdefault(choice.score, choice.label)
    return labels
