"""A result as one sentence for a paper, with all that its reader needs to weigh it."""

from annotation.results.scales import interval_in_words, scale_in_words
from annotation.results.selection import FILTERS, LEAVE_OUT
from annotation.results.study import Study
from annotation.results.verdicts import Gap, Outcome, PairResult, pair_results, primary_pair, primary_question
from annotation.results.wording import better_on, counted, p_statement, points, question_label
from annotation.stats.ttests import FEWEST_SECTIONS


def main_result(study: Study) -> PairResult | None:
    """The primary comparison. If none was fixed, the first pair that has a winner, or else a test, or else scores."""
    if primary_question(study):
        return primary_pair(study)
    results = []
    for question in study.scored_questions:
        results += pair_results(study, question)
    won = [result for result in results if result.has_winner]
    tested = [result for result in results if result.gap]
    candidates = won or tested or results
    return candidates[0] if candidates else None


def main_sentence(study: Study) -> str:
    result = main_result(study)
    return citation(study, result) if result else "There are no scores to compare."


def citation(study: Study, result: PairResult) -> str:
    topic = question_label(result.question.key).lower()
    pair = f"{result.ahead} and {result.behind}"
    gap = result.gap
    if gap is None:
        selection = "; ".join(_selection(study))
        claim = f"{pair} could not be compared on {topic}: {result.verdict}"
        return f"{claim} ({selection})." if selection else f"{claim}."

    lead = "they differed" if gap.is_level else f"{result.ahead} led"
    if result.outcome == Outcome.WINNER:
        claim = f"{result.ahead} was rated {better_on(result.question.key)} than {result.behind},"
    elif result.outcome == Outcome.CLOSE:
        claim = f"No difference showed between {pair} on {topic}: {lead}"
    else:
        claim = f"The comparison of {pair} on {topic} was inconclusive: {lead}"
    size = f"by {points(gap.difference)} points on a scale {scale_in_words(result.question)}"
    interval = f"95% CI {interval_in_words(gap)}"
    details = [*_test(study, result, gap), *_selection(study)]
    return f"{claim} {size}, {interval} ({'; '.join(details)})."


def _test(study: Study, result: PairResult, gap: Gap) -> list[str]:
    parts = [f"paired t-test on {counted(gap.sections, 'section')}, {counted(gap.raters, 'rater')}"]
    tested = _tested_pairs(study, result.question.key)
    p = p_statement(gap.p_holm)
    parts.append(f"{p} after Holm's correction over {counted(tested, 'pair')}" if tested > 1 else p)
    if study.progress is not None:
        parts.append("interval and p adjusted for repeated looks")
    if study.campaign.settled_at and study.ended_early:
        parts.append("stopped early by a rule fixed in advance, which tends to overestimate a gap")
    elif study.ended_early:
        parts.append("closed before its planned end")

    # A result that was picked after the event must say how many there were to pick from.
    comparisons = sum(_tested_pairs(study, key) for key in study.comparisons)
    if result.is_primary:
        parts.append("the primary comparison, fixed in advance")
    elif comparisons > 1:
        parts.append(f"exploratory, one of {counted(comparisons, 'comparison')}")
    return parts


def _tested_pairs(study: Study, question: str) -> int:
    """How many pairs Holm's correction covers."""
    tests = [pair.by_section for pair in study.comparisons[question].pairs if pair.by_section]
    return sum(test.sections >= FEWEST_SECTIONS for test in tests)


def _selection(study: Study) -> list[str]:
    """What sets these answers apart from all those of a closed campaign."""
    parts = []
    for name, values in study.filters.items():
        if name == "pool":
            parts.append(f"{counted(len(study.campaigns), 'campaign')} pooled")
        elif name == "leave_out":
            parts += [f"without {LEAVE_OUT[value].lower()}" for value in values]
        else:
            parts.append(f"only the {FILTERS[name].title.lower()} {' or '.join(values)}")
    if study.interim:
        parts.append("interim result")
    return parts
