"""The tables of agreement between raters."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from annotation.results.study import Answers, Study
from annotation.results.tables import ResultColumn, ResultTable, yes_or_no
from annotation.results.verdicts import scale_of
from annotation.results.wording import question_label
from annotation.stats.agreement import RESAMPLES, Labels, against_the_rest, agreement
from annotation.stats.pages import Codes, Floats, Undefined, renumber
from annotation.tasks.questions import Question


@dataclass(frozen=True)
class Judgements:
    """The labels that raters gave on one question, or on one aspect of it."""

    question: str
    aspect: str  # such as one choice of a question that allows several
    labels: Labels
    ordinal: bool = False
    scores: Floats | None = None  # of the labels, from 0 to 1, where raters are compared on this question
    clusters: Codes | None = None  # of the units, where they depend on each other


def comparable_answers(study: Study, question: Question) -> Answers:
    """The kept answers, each real judgement once. Implied ones, repeated pages and whole paragraphs are left out."""
    answers = study.answers(question)
    is_first = study.column("repeated", answers) == 0
    is_specific = study.column("whole_paragraph", answers) == 0
    is_real = study.ratings.answers["is_real"][answers.rows] == 1
    return answers[is_first & is_specific & is_real]


def choice_judgements(study: Study, question: Question, answers: Answers) -> list[Judgements]:
    """One set of judgements or, for a question that allows several answers, one for each choice."""
    if question.scored:
        answers = answers.scored()
    rater = study.column("rater", answers)
    if question.scope == "page":
        unit = study.column("item", answers) * len(study.ratings.systems) + study.column("system", answers)
    else:
        unit = answers.item_picture

    if question.kind == "multiple":
        judgements = []
        for choice, ticked in zip(question.choices, answers.chosen.T, strict=True):
            judgements.append(Judgements(question.key, choice.value, Labels(unit, rater, ticked.astype(np.intp))))
        return judgements
    if not question.scored:
        return [Judgements(question.key, "", Labels(unit, rater, answers.chosen.argmax(axis=1)))]

    low, high = scale_of(question)
    steps = {choice.score for choice in question.choices} - {None}
    labels = Labels(unit, rater, renumber(answers.score))
    scores = (answers.score - low) / ((high - low) or 1)
    return [Judgements(question.key, "", labels, ordinal=len(steps) > 2, scores=scores)]


def agreement_table(all_judgements: list[Judgements], resampled_units: str, note: str) -> ResultTable:
    table = ResultTable(
        title="Agreement between raters",
        note=f"Krippendorff's α has a 95% interval from {RESAMPLES:,} resamples of {resampled_units}. {note} "
        "For α and Fleiss' κ, 0 is chance and 1 is perfect.",
        fields="question aspect label level units alpha alpha_low alpha_high kappa pairwise unanimous note",
        columns=[
            ResultColumn("Judgement", "{label}", numeric=False),
            ResultColumn("Scale", "{level}", numeric=False),
            ResultColumn("Judged twice or more", "{units:,d}"),
            ResultColumn("α", "{alpha:.2f}"),
            ResultColumn("95% interval", "[{alpha_low:.2f}, {alpha_high:.2f}]"),
            ResultColumn("κ", "{kappa:.2f}"),
            ResultColumn("Two agree", "{pairwise:.0%}"),
            ResultColumn("All agree", "{unanimous:.0%}"),
        ],
    )
    for judgements in all_judgements:
        label = question_label(judgements.question)
        if judgements.aspect:
            label += f": {judgements.aspect}"
        table.add(
            question=judgements.question,
            aspect=judgements.aspect,
            label=label,
            level="ordinal" if judgements.ordinal else "nominal",
            **_agreement_figures(judgements),
        )
    reasons = table.row_notes()
    if reasons:
        table.note += f" A dash is {'; or '.join(reasons)}."
    return table


def _agreement_figures(judgements: Judgements) -> dict[str, Any]:
    try:
        result = agreement(judgements.labels.counts(), judgements.ordinal, judgements.clusters)
    except Undefined as reason:
        return {"units": 0, "note": f"undefined: {reason}"}
    low, high = result.interval or (None, None)
    return {
        "units": result.units,
        "alpha": result.alpha,
        "alpha_low": low,
        "alpha_high": high,
        "kappa": result.kappa,
        "pairwise": result.pairwise,
        "unanimous": result.unanimous,
        "note": "undefined: everyone always gave the same answer, as chance would" if result.alpha is None else "",
    }


def raters_table(study: Study, all_judgements: list[Judgements]) -> ResultTable:
    table = ResultTable(
        title="Each rater against the rest",
        note="Over all scored judgements that somebody else also made, least agreeing first. "
        "Leniency is how much higher than the others they score, as a share of the scale.",
        fields="rater group flagged shared agreement leniency correlation",
        columns=[
            ResultColumn("Rater", "{rater}", numeric=False),
            ResultColumn("Group", "{group}", numeric=False),
            ResultColumn("Flagged", "{flagged}", numeric=False),
            ResultColumn("Shared judgements", "{shared:,d}"),
            ResultColumn("Agrees with another", "{agreement:.0%}"),
            ResultColumn("Leniency", "{leniency:+.2f}"),
            ResultColumn("Correlation with the rest", "{correlation:.2f}"),
        ],
    )
    scored = [judgements for judgements in all_judgements if judgements.scores is not None]
    if not scored:
        return table
    labels = _joined([judgements.labels for judgements in scored])
    scores = np.concatenate([judgements.scores for judgements in scored])
    results = against_the_rest(labels, scores)
    for code in sorted(results, key=lambda code: results[code].agreement):
        rater = study.ratings.participants[code]
        table.add(
            rater=rater.pseudonym,
            group=rater.group or None,
            flagged=yes_or_no(rater.flagged),
            **asdict(results[code]),
        )
    return table


def _joined(parts: list[Labels]) -> Labels:
    """All labels as one set, in which no two parts share a unit."""
    return Labels(
        unit=np.concatenate([part.unit * len(parts) + index for index, part in enumerate(parts)]),
        rater=np.concatenate([part.rater for part in parts]),
        category=np.concatenate([part.category for part in parts]),
    )
