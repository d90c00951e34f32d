"""What the test by section allows one to say. Welch's test has no part in this."""

from dataclasses import dataclass
from typing import Any

from annotation.rating.questions import Question
from annotation.results.study import Study
from annotation.results.wording import beats, counted, listing, question_label, sentence, system_label
from annotation.stats.comparison import Pair
from annotation.stats.pages import ROUNDING
from annotation.stats.ttests import FEWEST_SECTIONS

# An interval within this share of the scale, either side of zero, rules out a gap that matters.
CLOSE = 0.1


@dataclass(frozen=True)
class Finding:
    question: str
    label: str
    text: str
    scale: tuple[float, float]
    ends: list[str]  # the answers that score lowest and highest
    means: list[dict[str, Any]]
    verdicts: list[str]
    open_pairs: str  # why the remaining pairs have no winner


def scale_of(question: Question) -> tuple[float, float]:
    scores = [choice.score for choice in question.choices if choice.score is not None]
    return min(scores), max(scores)


def verdict(study: Study, question: Question, pair: Pair) -> str:
    if pair.significant:
        winner, loser = (study.ratings.systems[system] for system in pair.lead)
        return beats(question.key, winner, [loser])
    test = pair.by_section
    if test is None:
        return pair.why_no_section_test
    if test.sections < FEWEST_SECTIONS:
        return f"{counted(test.sections, 'section')} are too few to tell"
    if pair.spread_is_a_fluke:
        return "the sections agree, but their raters differ too much to tell"
    low, high = scale_of(question)
    # Sections can agree by chance, so the raters' noise must rule out a larger gap too.
    ends = [*test.interval(), *(pair.by_rater_noise.interval() if pair.by_rater_noise else ())]
    if max(map(abs, ends)) < CLOSE * (high - low):
        return f"no difference shows, and any gap is probably under {CLOSE * (high - low):.2g} points"
    limit = counted(test.raters, "rater") if test.df < test.sections - 1 else counted(test.sections, "section")
    return f"{limit} are too few to tell"


def findings(study: Study) -> list[Finding]:
    primary = study.campaign.primary_comparison.get("question")
    return [_finding(study, q) for q in sorted(study.scored_questions, key=lambda q: q.key != primary)]


def _finding(study: Study, question: Question) -> Finding:
    comparison, names = study.comparisons[question.key], study.ratings.systems
    beaten: dict[str, list[str]] = {}
    reasons: dict[str, list[str]] = {}
    for pair in comparison.pairs:
        first, second = (names[system] for system in pair.lead)
        if pair.significant:
            beaten.setdefault(first, []).append(second)
        else:
            against = f"{system_label(first)} against {system_label(second)}"
            reasons.setdefault(verdict(study, question, pair), []).append(against)

    # The commonest reason comes last, for whichever pairs are left.
    *rarer, commonest = sorted(reasons, key=lambda reason: len(reasons[reason])) or [_why_no_pairs(study, question)]
    open_pairs = [f"{listing(reasons[reason])}: {reason}." for reason in rarer]
    if commonest:
        open_pairs.append(sentence(f"for the rest, {commonest}" if beaten or rarer else commonest))
    return Finding(
        question.key,
        question_label(question.key),
        question.text,
        scale_of(question),
        [next(choice.value for choice in question.choices if choice.score == end) for end in scale_of(question)],
        [{"system": system_label(names[s.system]), "mean": s.mean, "pages": s.pages} for s in comparison.order],
        [beats(question.key, winner, losers) + "." for winner, losers in beaten.items()],
        " ".join(open_pairs),
    )


def _why_no_pairs(study: Study, question: Question) -> str:
    order = study.comparisons[question.key].order
    if order:
        return "" if len(order) > 1 else "only one system has scores, so there is nothing to compare it with"
    if len(study.answers(question).rows):
        return "every answer is “undecided” or has no score, so there is nothing to compare"
    return "nobody has answered this question"


def primary_result(study: Study) -> dict[str, Any] | None:
    """The comparison that was fixed before launch."""
    fixed = study.primary_systems
    question = study.question(study.campaign.primary_comparison.get("question", ""))
    if not question or not question.scored:
        return None
    result = {
        "question": question.key,
        "systems": fixed,
        "title": f"{' against '.join(map(system_label, fixed))} on {question_label(question.key).lower()}",
        "verdict": "They have no scores to compare yet.",
        "significant": False,
    }
    for pair in study.comparisons[question.key].pairs:
        names = [study.ratings.systems[system] for system in pair.lead]
        if set(names) == set(fixed):
            words = verdict(study, question, pair)
            result |= {"verdict": f"{words}." if pair.significant else sentence(words), "significant": pair.significant}
            if test := pair.deciding_test:
                low, high = sorted(end if test.estimate >= 0 else -end for end in test.interval())
                gap = {"difference": abs(test.estimate), "low": low, "high": high, "p_holm": pair.p_holm}
                result |= {"ahead": system_label(names[0]), **gap}
    return result


def headline(study: Study) -> str:
    """For someone who will read nothing else: who leads, and how much of that is certain."""
    compared = {key: comparison for key, comparison in study.comparisons.items() if comparison.pairs}
    wins: dict[int, list[str]] = {}
    for key, comparison in compared.items():
        for winner in sorted({pair.lead[0] for pair in comparison.pairs if pair.significant}):
            wins.setdefault(winner, []).append(question_label(key).lower())
    names = [system_label(name) for name in study.ratings.systems]
    parts = [
        f"{names[system]} clearly beats at least one other system on {listing(won)}."
        for system, won in sorted(wins.items(), key=lambda entry: -len(entry[1]))
    ] or ["These ratings do not show that any system is better than another."]
    if wins and not all(pair.significant for comparison in compared.values() for pair in comparison.pairs):
        parts.append("No other difference is established.")
    if compared and study.size["sections"] < FEWEST_SECTIONS:
        parts.append(f"A verdict needs at least {counted(FEWEST_SECTIONS, 'section')}.")
    leaders = {c.order[0].system if c.order[0].mean > c.order[1].mean + ROUNDING else None for c in compared.values()}
    if len(leaders) == 1 and (leader := leaders.pop()) is not None:
        lead = f"{names[leader]} has the highest average on every question"
        parts.insert(0, f"{lead}." if leader in wins else f"{lead}, but that could be luck.")
    return " ".join(parts)
