"""What the ratings say on each question, for its card on the results page and for the API."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

from annotation.results.citing import citation
from annotation.results.scales import interval_in_words, scale_in_words
from annotation.results.study import Study
from annotation.results.verdicts import PairResult, pair_results, primary_question, scale_of
from annotation.results.wording import beats, listing, points, question_label, sentence, system_label
from annotation.tasks.questions import Question


@dataclass(frozen=True)
class Finding:
    question: str
    label: str
    text: str
    scale: tuple[float, float]
    ends: list[str]  # the answers that score lowest and highest
    scale_in_words: str
    means: list[dict[str, Any]]
    verdicts: list[str]
    open_pairs: str  # why the remaining pairs have no winner
    pairs: list[dict[str, Any]]


def findings(study: Study) -> list[Finding]:
    """One for each scored question, that of the primary comparison first."""
    primary = primary_question(study)
    questions = sorted(study.scored_questions, key=lambda question: question != primary)
    return [_finding(study, question) for question in questions]


def _finding(study: Study, question: Question) -> Finding:
    results = pair_results(study, question)
    losers_of = defaultdict(list)
    pairs_of_reason = defaultdict(list)
    for result in results:
        if result.has_winner:
            losers_of[result.ahead].append(result.behind)
        else:
            pairs_of_reason[result.verdict].append(f"{result.ahead} against {result.behind}")

    means = []
    for standing in study.comparisons[question.key].order:
        label = system_label(study.ratings.systems[standing.system])
        means.append({"system": label, "mean": standing.mean, "pages": standing.pages})
    if results:
        open_pairs = _explain_open_pairs(pairs_of_reason, some_have_winners=bool(losers_of))
    else:
        open_pairs = sentence(_why_no_pairs(study, question))
    return Finding(
        question=question.key,
        label=question_label(question.key),
        text=question.text,
        scale=scale_of(question),
        ends=[_answer_with_score(question, score) for score in scale_of(question)],
        scale_in_words=scale_in_words(question),
        means=means,
        verdicts=[f"{beats(question.key, winner, losers)}." for winner, losers in losers_of.items()],
        open_pairs=open_pairs,
        pairs=[_pair(study, result) for result in results],
    )


def _pair(study: Study, result: PairResult) -> dict[str, Any]:
    gap = result.gap
    return {
        "ahead": result.ahead,
        "behind": result.behind,
        "outcome": result.outcome.value,
        "gap": asdict(gap) if gap else None,
        "gap_in_words": f"{points(gap.difference)} points ({interval_in_words(gap)})" if gap else "",
        "sentence": citation(study, result),
    }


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
