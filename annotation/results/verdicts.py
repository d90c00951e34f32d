"""What the test by section allows one to say. Welch's test has no part in this."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from annotation.results.study import Study
from annotation.results.wording import beats, counted, listing, question_label, sentence, system_label
from annotation.stats.comparison import Comparison, SystemPair
from annotation.stats.pages import ROUNDING
from annotation.stats.ttests import FEWEST_SECTIONS
from annotation.tasks.questions import Question

# An interval within this share of the scale, either side of zero, rules out a gap that matters.
CLOSE = 0.1


@dataclass(frozen=True)
class Finding:
    """What the ratings say on one question, for its card on the results page."""

    question: str
    label: str
    text: str
    scale: tuple[float, float]
    ends: list[str]  # the answers that score lowest and highest
    means: list[dict[str, Any]]
    verdicts: list[str]
    open_pairs: str  # why the remaining pairs have no winner


def scale_of(question: Question) -> tuple[float, float]:
    """The lowest and the highest score."""
    scores = [choice.score for choice in question.choices if choice.score is not None]
    return min(scores), max(scores)


def verdict(study: Study, question: Question, pair: SystemPair) -> str:
    """Who wins, or why nobody does, as part of a sentence."""
    if pair.significant:
        winner, loser = _names_in_lead_order(study, pair)
        return beats(question.key, winner, [loser])
    test = pair.by_section
    if test is None:
        return pair.why_no_section_test
    if test.sections < FEWEST_SECTIONS:
        return f"{counted(test.sections, 'section')} are too few to tell"
    if pair.spread_is_a_fluke:
        return "the sections agree, but their raters differ too much to tell"
    low, high = scale_of(question)
    close = CLOSE * (high - low)
    ends = list(test.interval())
    if pair.by_rater_noise:  # Sections can agree by chance, so the raters' noise must rule out a larger gap too.
        ends += pair.by_rater_noise.interval()
    if all(abs(end) < close for end in ends):
        return f"no difference shows, and any gap is probably under {close:.2g} points"
    if test.df < test.sections - 1:
        return f"{counted(test.raters, 'rater')} are too few to tell"
    return f"{counted(test.sections, 'section')} are too few to tell"


def _names_in_lead_order(study: Study, pair: SystemPair) -> list[str]:
    return [study.ratings.systems[system] for system in pair.lead]


def findings(study: Study) -> list[Finding]:
    """One for each scored question, that of the primary comparison first."""
    primary = study.campaign.primary_comparison.get("question")
    questions = sorted(study.scored_questions, key=lambda question: question.key != primary)
    return [_finding(study, question) for question in questions]


def _finding(study: Study, question: Question) -> Finding:
    comparison = study.comparisons[question.key]
    losers_of = defaultdict(list)
    pairs_of_reason = defaultdict(list)
    for pair in comparison.pairs:
        first, second = _names_in_lead_order(study, pair)
        if pair.significant:
            losers_of[first].append(second)
        else:
            reason = verdict(study, question, pair)
            pairs_of_reason[reason].append(f"{system_label(first)} against {system_label(second)}")

    means = []
    for standing in comparison.order:
        label = system_label(study.ratings.systems[standing.system])
        means.append({"system": label, "mean": standing.mean, "pages": standing.pages})
    if comparison.pairs:
        open_pairs = _explain_open_pairs(pairs_of_reason, some_have_winners=bool(losers_of))
    else:
        open_pairs = sentence(_why_no_pairs(study, question))
    return Finding(
        question=question.key,
        label=question_label(question.key),
        text=question.text,
        scale=scale_of(question),
        ends=[_answer_with_score(question, score) for score in scale_of(question)],
        means=means,
        verdicts=[f"{beats(question.key, winner, losers)}." for winner, losers in losers_of.items()],
        open_pairs=open_pairs,
    )


def _answer_with_score(question: Question, score: float) -> str:
    return next(choice.value for choice in question.choices if choice.score == score)


def _explain_open_pairs(pairs_of_reason: dict[str, list[str]], some_have_winners: bool) -> str:
    """A sentence for each reason. The commonest comes last, for whichever pairs are left."""
    if not pairs_of_reason:
        return ""
    *rarer, commonest = sorted(pairs_of_reason, key=lambda reason: len(pairs_of_reason[reason]))
    sentences = [f"{listing(pairs_of_reason[reason])}: {reason}." for reason in rarer]
    if some_have_winners or rarer:
        sentences.append(sentence(f"for the rest, {commonest}"))
    else:
        sentences.append(sentence(commonest))
    return " ".join(sentences)


def _why_no_pairs(study: Study, question: Question) -> str:
    if study.comparisons[question.key].order:
        return "only one system has scores, so there is nothing to compare it with"
    if len(study.answers(question).rows):
        return "every answer is “undecided” or has no score, so there is nothing to compare"
    return "nobody has answered this question"


def primary_result(study: Study) -> dict[str, Any] | None:
    """The comparison that was fixed before launch."""
    fixed = study.primary_systems
    question = study.question(study.campaign.primary_comparison.get("question", ""))
    if not question or not question.scored:
        return None
    systems = " against ".join(system_label(name) for name in fixed)
    result: dict[str, Any] = {
        "question": question.key,
        "systems": fixed,
        "title": f"{systems} on {question_label(question.key).lower()}",
        "verdict": "They have no scores to compare yet.",
        "significant": False,
    }
    for pair in study.comparisons[question.key].pairs:
        if set(_names_in_lead_order(study, pair)) == set(fixed):
            result.update(_outcome(study, question, pair))
    return result


def _outcome(study: Study, question: Question, pair: SystemPair) -> dict[str, Any]:
    """The pair's verdict and, if it was tested, the gap as the system that is ahead sees it."""
    words = verdict(study, question, pair)
    outcome: dict[str, Any] = {
        "verdict": f"{words}." if pair.significant else sentence(words),  # A system's name keeps its case.
        "significant": pair.significant,
    }
    test = pair.deciding_test
    if test:
        gap = replace(test, estimate=abs(test.estimate))
        outcome["ahead"] = system_label(_names_in_lead_order(study, pair)[0])
        outcome["difference"] = gap.estimate
        outcome["low"], outcome["high"] = gap.interval()
        outcome["p_holm"] = pair.p_holm
    return outcome


def headline(study: Study) -> str:
    """For someone who will read nothing else: who leads, and how much of that is certain."""
    compared = {key: comparison for key, comparison in study.comparisons.items() if comparison.pairs}
    labels = [system_label(name) for name in study.ratings.systems]
    wins = _questions_won(compared)
    sentences = []

    leader = _leader_on_every_question(compared)
    if leader is not None:
        lead = f"{labels[leader]} has the highest average on every question"
        sentences.append(f"{lead}." if leader in wins else f"{lead}, but that could be luck.")

    for system in sorted(wins, key=lambda system: -len(wins[system])):
        sentences.append(f"{labels[system]} clearly beats at least one other system on {listing(wins[system])}.")
    if not wins:
        sentences.append("These ratings do not show that any system is better than another.")
    elif not all(comparison.is_settled for comparison in compared.values()):
        sentences.append("No other difference is established.")

    if compared and study.size["sections"] < FEWEST_SECTIONS:
        sentences.append(f"A verdict needs at least {counted(FEWEST_SECTIONS, 'section')}.")
    return " ".join(sentences)


def _questions_won(comparisons: dict[str, Comparison]) -> dict[int, list[str]]:
    """For each system that significantly beats another, the questions on which it does."""
    wins: dict[int, list[str]] = {}
    for key, comparison in comparisons.items():
        winners = {pair.lead[0] for pair in comparison.pairs if pair.significant}
        for winner in sorted(winners):
            wins.setdefault(winner, []).append(question_label(key).lower())
    return wins


def _leader_on_every_question(comparisons: dict[str, Comparison]) -> int | None:
    """The system that alone has the highest mean on every question, if there is one."""
    leaders = set()
    for comparison in comparisons.values():
        first, second = comparison.order[:2]
        if first.mean <= second.mean + ROUNDING:
            return None
        leaders.add(first.system)
    return leaders.pop() if len(leaders) == 1 else None
