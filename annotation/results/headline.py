"""For someone who will read nothing else: who beats whom, and what is left open."""

from collections import defaultdict
from dataclasses import dataclass

from annotation.results.study import Study
from annotation.results.verdicts import Outcome, PairResult, pair_results
from annotation.results.wording import counted, listing, question_label, sentence
from annotation.stats.ttests import FEWEST_SECTIONS

NO_SINGLE_REASON = "the answers are not enough to tell"


@dataclass(frozen=True)
class Headline:
    """Both are lists of sentences, and `main` is never empty."""

    main: list[str]
    rest: list[str]

    def __str__(self) -> str:
        return " ".join(self.main + self.rest)


def headline(study: Study) -> Headline:
    results = []
    for question in study.scored_questions:
        results += pair_results(study, question)
    if not results:
        return Headline(["No two systems have scores to compare."], [])
    won = [result for result in results if result.outcome == Outcome.WINNER]
    close = [result for result in results if result.outcome == Outcome.CLOSE]
    still_open = [result for result in results if result.outcome == Outcome.OPEN]

    if len(close) == len(results):
        no_difference = f"No difference shows between {listing(_systems(results))}."
        return Headline([no_difference], ["Any gap is probably under a tenth of the scale."])
    if len(still_open) == len(results):
        return _nothing_known(study, results)

    rest = []
    if close:
        rest.append(f"{_where(close, results)}, no difference shows: any gap is probably under a tenth of the scale.")
    if still_open:
        rest.append(f"{_where(still_open, results)}, {_reason(still_open)}.")
    return Headline(_wins(won, results) or ["No system is shown to be better than another."], rest)


def _nothing_known(study: Study, results: list[PairResult]) -> Headline:
    if study.size["sections"] < FEWEST_SECTIONS:
        needed = f"A verdict needs at least {counted(FEWEST_SECTIONS, 'section')}."
        return Headline(["Too few sections to tell which system is better."], [needed])
    rest = ["That does not mean that the systems are equal."]
    if _reason(results) != NO_SINGLE_REASON:
        rest.insert(0, sentence(_reason(results)))
    return Headline(["These ratings cannot tell which system is better."], rest)


def _wins(won: list[PairResult], results: list[PairResult]) -> list[str]:
    """A sentence for each winner and set of questions, the widest wins first."""
    topics_of_pair = defaultdict(list)
    for result in won:
        topics_of_pair[result.ahead, result.behind].append(_topic(result))
    losers = defaultdict(list)
    for winner, loser in sorted(topics_of_pair, key=lambda pair: -len(topics_of_pair[pair])):
        topics = tuple(topics_of_pair[winner, loser])
        losers[winner, topics].append(loser)

    compared_topics = {_topic(result) for result in results}
    sentences = []
    for (winner, topics), beaten in losers.items():
        on = "every question" if len(topics) == len(compared_topics) > 1 else listing(topics)
        sentences.append(f"{winner} beats {listing(beaten)} on {on}.")
    return sentences


def _where(some: list[PairResult], results: list[PairResult]) -> str:
    """Their questions, if there are only two systems. Otherwise there can be too many to name."""
    if len(_systems(results)) == 2:
        return f"On {listing([_topic(result) for result in some])}"
    return f"In {len(some)} of the {len(results)} comparisons"


def _reason(still_open: list[PairResult]) -> str:
    reasons = {result.verdict for result in still_open}
    return reasons.pop() if len(reasons) == 1 else NO_SINGLE_REASON


def _systems(results: list[PairResult]) -> list[str]:
    names = []
    for result in results:
        names += [result.ahead, result.behind]
    return list(dict.fromkeys(names))


def _topic(result: PairResult) -> str:
    return question_label(result.question.key).lower()
