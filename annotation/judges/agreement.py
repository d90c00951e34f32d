"""A judge's agreement with people, beside theirs with each other on the same pictures."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from annotation.models.judges import Judge, JudgeAnswer
from annotation.results.agreement import comparable_answers
from annotation.results.study import Study
from annotation.results.tables import ResultColumn, ResultTable
from annotation.results.wording import question_label
from annotation.stats.agreement import Labels, agreement
from annotation.stats.pages import Undefined, renumber
from annotation.tasks.questions import SEPARATOR, Question

Choices = list[str]  # the values that one answer chose
Judged = tuple[Choices, list[Choices]]  # one thing: the judge's answer, and each rater's


def agreement_table(study: Study, judges: list[Judge]) -> ResultTable:
    table = ResultTable(
        title="Agreement of model judges with people",
        note="“Model” sets the model beside one person, and “people” one person beside another. "
        "Both cover what the model and people judged, without “undecided” and implied answers. "
        "For Krippendorff's α, 0 is chance and 1 is perfect. A dash means too few answers, or no variety in them.",
        fields="answered_by judge question aspect label units model_pairwise model_alpha "
        "people_units people_pairwise people_alpha",
        columns=[
            ResultColumn("Judgement", "{label}", numeric=False),
            ResultColumn("Judged", "{units:,d}"),
            ResultColumn("Agree: model", "{model_pairwise:.0%}"),
            ResultColumn("Agree: people", "{people_pairwise:.0%}"),
            ResultColumn("α: model", "{model_alpha:.2f}"),
            ResultColumn("α: people", "{people_alpha:.2f}"),
        ],
        group="{judge} (a model)",
    )
    for judge in judges:
        if not judge.sections.filter(finished=True).exists():
            continue
        for question in study.questions:
            judged = _judged_by_both(study, judge, question)
            for aspect in question.values if question.kind == "multiple" else [""]:
                label = question_label(question.key) + (f": {aspect}" if aspect else "")
                names = {"judge": judge.name, "question": question.key, "aspect": aspect, "label": label}
                table.add(answered_by="model", **names, **_figures(judged, question, aspect))
    return table


def _judged_by_both(study: Study, judge: Judge, question: Question) -> list[Judged]:
    answers = JudgeAnswer.objects.filter(section__judge=judge, question=question.key, section__item__isnull=False)
    answers = answers.exclude(basis="implied")
    if question.scored:
        answers = answers.exclude(score=None)
    by_judge = {}
    for item, system, picture, value in answers.values_list(
        "section__item", "system", "picture__item_picture", "value"
    ):
        by_judge[item, study.ratings.own_systems[system], picture or 0] = value.split(SEPARATOR)

    by_people = defaultdict(list)
    for unit, choices in _peoples_answers(study, question):
        if unit in by_judge:
            by_people[unit].append(choices)
    return [(by_judge[unit], choices) for unit, choices in by_people.items()]


def _peoples_answers(study: Study, question: Question) -> Iterator[tuple[tuple[int, str, int], Choices]]:
    """Each real judgement, under the id of its item, its system's name and the id of its picture or 0."""
    answers = comparable_answers(study, question)
    if question.scored:
        answers = answers.scored()
    items = study.column("item", answers).tolist()
    systems = study.column("system", answers).tolist()
    values = np.array(question.values)
    for item, system, picture, chosen in zip(
        items, systems, answers.item_picture.tolist(), answers.chosen, strict=True
    ):
        yield (item, study.ratings.systems[system], picture), values[chosen].tolist()


def _figures(judged: list[Judged], question: Question, aspect: str) -> dict[str, Any]:
    pairs = []  # of the judge and one rater
    panels = []  # of raters
    for by_judge, by_raters in judged:
        panel = [_category(question, aspect, choices) for choices in by_raters]
        panels.append(panel)
        pairs += [[_category(question, aspect, by_judge), category] for category in panel]

    is_ordinal = question.scored and len({choice.score for choice in question.choices} - {None}) > 2
    figures: dict[str, Any] = {"units": len(judged), "people_units": sum(len(panel) > 1 for panel in panels)}
    for who, units in (("model", pairs), ("people", panels)):
        try:
            result = agreement(_labels(units).counts(), is_ordinal)
        except Undefined:
            continue
        figures[f"{who}_pairwise"] = result.pairwise
        figures[f"{who}_alpha"] = result.alpha
    return figures


def _category(question: Question, aspect: str, choices: Choices) -> float:
    if aspect:
        return aspect in choices
    score = question.score(choices[0])
    return question.values.index(choices[0]) if score is None else score


def _labels(units: list[list[float]]) -> Labels:
    unit = np.repeat(np.arange(len(units)), [len(categories) for categories in units])
    category = renumber(np.array([category for categories in units for category in categories], float))
    return Labels(unit, np.zeros_like(unit), category)
