"""What the test by section allows one to say about a pair of systems. Welch's test has no part in this."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from annotation.results.study import Study
from annotation.results.wording import beats, counted, question_label, sentence, system_label
from annotation.stats.comparison import SystemPair
from annotation.stats.ttests import FEWEST_SECTIONS
from annotation.tasks.questions import Question

# An interval within this share of the scale, either side of zero, rules out a gap that matters.
CLOSE = 0.1


class Outcome(StrEnum):
    WINNER = "winner"
    CLOSE = "close"  # no difference shows, and a gap that matters is ruled out
    OPEN = "open"  # the ratings cannot tell


@dataclass(frozen=True)
class Gap:
    """By how many points the system that is ahead leads, with the 95% interval and what it rests on."""

    difference: float
    low: float
    high: float
    p_holm: float
    sections: int
    raters: int

    @property
    def is_level(self) -> bool:
        """Whether it prints as zero, so that neither system should be said to lead."""
        return round(self.difference, 2) == 0


@dataclass(frozen=True)
class PairResult:
    """Two systems on one question, by their labels."""

    question: Question
    ahead: str
    behind: str
    outcome: Outcome
    verdict: str  # part of a sentence
    gap: Gap | None  # None if the pair was not tested
    is_primary: bool = False

    @property
    def has_winner(self) -> bool:
        return self.outcome == Outcome.WINNER

    @property
    def verdict_sentence(self) -> str:
        return f"{self.verdict}." if self.has_winner else sentence(self.verdict)  # A system's name keeps its case.


def scale_of(question: Question) -> tuple[float, float]:
    """The lowest and the highest score."""
    scores = [choice.score for choice in question.choices if choice.score is not None]
    return min(scores), max(scores)


def pair_results(study: Study, question: Question) -> list[PairResult]:
    """Every pair of systems on this question, those of the highest mean first."""
    return [pair_result(study, question, pair) for pair in study.comparisons[question.key].pairs]


def pair_result(study: Study, question: Question, pair: SystemPair) -> PairResult:
    ahead, behind = [system_label(study.ratings.systems[system]) for system in pair.lead]
    if pair.significant:
        outcome = Outcome.WINNER
        verdict = beats(question.key, ahead, [behind])
    elif _rules_out_a_gap(question, pair):
        outcome = Outcome.CLOSE
        verdict = f"no difference shows, and any gap is probably under {_gap_that_matters(question):.2g} points"
    else:
        outcome = Outcome.OPEN
        verdict = _why_open(study, pair)
    names = {study.ratings.systems[system] for system in pair.lead}
    is_primary = question == primary_question(study) and names == set(study.primary_systems)
    return PairResult(question, ahead, behind, outcome, verdict, _gap(pair), is_primary)


def _gap_that_matters(question: Question) -> float:
    low, high = scale_of(question)
    return CLOSE * (high - low)


def _rules_out_a_gap(question: Question, pair: SystemPair) -> bool:
    if pair.deciding_test is None:
        return False
    ends = list(pair.deciding_test.interval())
    if pair.by_rater_noise:  # Sections can agree by chance, so the raters' noise must rule out a larger gap too.
        ends += pair.by_rater_noise.interval()
    return all(abs(end) < _gap_that_matters(question) for end in ends)


def _why_open(study: Study, pair: SystemPair) -> str:
    test = pair.by_section
    if test is None:
        return pair.why_no_section_test
    if test.sections < FEWEST_SECTIONS:
        return f"{counted(test.sections, 'section')} are too few to tell"
    if pair.spread_is_a_fluke:
        return "the sections agree, but their raters differ too much to tell"
    if study.interim and study.progress is not None and study.progress < 1:
        return "it is too early to tell"
    if test.df < test.sections - 1:
        return f"{counted(test.raters, 'rater')} are too few to tell"
    return f"{counted(test.sections, 'section')} are too few to tell"


def _gap(pair: SystemPair) -> Gap | None:
    if pair.deciding_test is None or pair.p_holm is None:
        return None
    test = replace(pair.deciding_test, estimate=abs(pair.deciding_test.estimate))
    low, high = test.interval()
    return Gap(test.estimate, low, high, pair.p_holm, test.sections, test.raters)


def primary_question(study: Study) -> Question | None:
    """That of the comparison that was fixed before launch."""
    question = study.question(study.campaign.primary_comparison.get("question", ""))
    return question if question and question.scored else None


def primary_pair(study: Study) -> PairResult | None:
    """The comparison that was fixed before launch, once both its systems have scores."""
    question = primary_question(study)
    if question is None:
        return None
    return next((result for result in pair_results(study, question) if result.is_primary), None)


def primary_result(study: Study) -> dict[str, Any] | None:
    """The comparison that was fixed before launch, with its gap if it was tested."""
    question = primary_question(study)
    if question is None:
        return None
    systems = " against ".join(system_label(name) for name in study.primary_systems)
    result: dict[str, Any] = {
        "question": question.key,
        "systems": study.primary_systems,
        "title": f"{systems} on {question_label(question.key).lower()}",
        "verdict": "They have no scores to compare yet.",
        "significant": False,
    }
    pair = primary_pair(study)
    if pair:
        result["verdict"] = pair.verdict_sentence
        result["significant"] = pair.has_winner
    if pair and pair.gap:
        result["ahead"] = pair.ahead
        result["difference"] = pair.gap.difference
        result["low"] = pair.gap.low
        result["high"] = pair.gap.high
        result["p_holm"] = pair.gap.p_holm
    return result
