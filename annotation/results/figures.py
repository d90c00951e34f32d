"""The numbers behind the paper's Figures 7 to 9. A row's `link` is the query for the pictures behind it."""

from contextlib import suppress
from dataclasses import asdict

import numpy as np

from annotation.results.ratings import NO_POSITION
from annotation.results.study import Answers, Study
from annotation.results.tables import ResultColumn, ResultTable
from annotation.results.wording import listing, question_label
from annotation.stats.order import order_effect, unpaired_order_effect
from annotation.stats.pages import Floats, Pages, Undefined
from annotation.stats.ttests import ALPHA, holm, mean_test
from assignment.models.systems import Method

GOLD = "gold"
AUTOMATIC = "automatic"
ESTIMATE_COLUMNS = [
    ResultColumn("Pages", "{pages:,d}"),
    ResultColumn("Mean", "{mean:.2f}"),
    ResultColumn("90% interval", "[{low:.2f}, {high:.2f}]"),
]


def _estimate(scores: Floats) -> dict[str, float]:
    """The fields of the `ESTIMATE_COLUMNS`. One page has no interval."""
    estimate = {"pages": len(scores), "mean": float(scores.mean())}
    with suppress(Undefined):
        estimate["low"], estimate["high"] = mean_test(scores).interval(0.9)
    return estimate


def _first_round(study: Study, answers: Answers) -> Pages:
    """Pages seen for the first time, within one round of the systems."""
    is_first_time = study.column("repeated", answers) == 0
    in_first_round = study.column("position", answers) <= len(study.ratings.systems)
    was_seen_in_order = study.column("position", answers) != NO_POSITION
    return study.page_means(answers[is_first_time & in_first_round & was_seen_in_order])


def has_an_order(study: Study) -> bool:
    """Whether any rater saw one system after another, which the short protocol never shows."""
    return bool((study.pages["position"] != NO_POSITION).any())


def position_table(study: Study) -> ResultTable:
    table = ResultTable(
        title="Score by position",
        note="Mean page score by its place in the rater's sequence, with 90% t intervals. "
        "Repeated pages and those of the short protocol are left out.",
        fields="question position pages mean low high",
        columns=[ResultColumn("Position", "{position:d}", numeric=False, links=True), *ESTIMATE_COLUMNS],
        group="{question:question}",
    )
    for question in study.scored_questions:
        pages = _first_round(study, study.answers(question))
        for position in np.unique(pages.position).tolist():
            table.add(
                question=question.key,
                position=position,
                **_estimate(pages.score[pages.position == position]),
                link={"question": question.key, "position": position},
            )
    return table


def order_table(study: Study) -> ResultTable:
    table = ResultTable(
        title="Test for an order effect",
        note="Repeated-measures F test of position, given the system and the rater's reading of the section. "
        "Holm's correction covers the questions. The unpaired p ignores who rated what, as does comparing the "
        "bands by eye, so it can miss an effect. Pages of the short protocol have no position.",
        fields="question f df_effect df_error p p_holm p_unpaired note",
        columns=[
            ResultColumn("Question", "{question:question}", numeric=False),
            ResultColumn("F", "{f:.2f}"),
            ResultColumn("df", "{df_effect:d}, {df_error:d}"),
            ResultColumn("p", "{p:p}"),
            ResultColumn("Holm's p", "{p_holm:p}"),
            ResultColumn("Unpaired p", "{p_unpaired:p}"),
            ResultColumn("Result", "{note}", numeric=False),
        ],
    )
    for question in study.scored_questions:
        pages = _first_round(study, study.answers(question))
        try:
            paired = order_effect(pages)
            unpaired = unpaired_order_effect(pages)
        except Undefined as reason:
            table.add(question=question.key, note=str(reason))
        else:
            table.add(question=question.key, p_unpaired=unpaired.p, **asdict(paired))
    tested = [row for row in table.rows if row["p"] is not None]
    for row, adjusted in zip(tested, holm([row["p"] for row in tested]), strict=True):
        row["p_holm"] = adjusted
        row["note"] = "position matters" if adjusted < ALPHA else "no effect shows"
    return table


def order_verdict(table: ResultTable) -> str:
    """The `order_table` in one sentence."""
    tested = [row for row in table.rows if row["p_holm"] is not None]
    affected = [question_label(row["question"]).lower() for row in tested if row["p_holm"] < ALPHA]
    if affected:
        return f"Within raters, the order in which systems were shown had a significant effect on {listing(affected)}."
    if tested:
        questions = listing([question_label(row["question"]).lower() for row in tested])
        scope = "any question" if len(tested) == len(table.rows) else questions
        return f"The order in which systems were shown had no significant effect on {scope}."
    return "These ratings allow no test for an effect of the order in which systems were shown."


def distribution_table(study: Study) -> ResultTable:
    table = ResultTable(
        title="Answers per system",
        note="How often each answer was given. "
        "Answers without a score, such as “undecided”, are left out of every mean.",
        fields="question system answer answers share",
        columns=[
            ResultColumn("System", "{system:system}", numeric=False),
            ResultColumn("Answer", "{answer}", numeric=False, links=True),
            ResultColumn("Answers", "{answers:,d}"),
            ResultColumn("Share", "{share:.1%}"),
        ],
        group="{question:question}",
    )
    for question in study.questions:
        answers = study.answers(question)
        systems = study.column("system", answers)
        for system in np.unique(systems):
            chosen = answers.chosen[systems == system]
            name = study.ratings.systems[system]
            for choice, times in zip(question.choices, chosen.sum(axis=0).tolist(), strict=True):
                cell = {"question": question.key, "system": name, "answer": choice.value}
                table.add(**cell, answers=times, share=times / len(chosen), link=cell if times else None)
    return table


def sources_of(study: Study) -> dict[str, list[int]]:
    """The codes of the authors' systems and of the automatic ones. An editor's choice is neither."""
    methods = list(enumerate(study.ratings.methods))
    return {
        GOLD: [code for code, method in methods if method == Method.GOLD],
        AUTOMATIC: [code for code, method in methods if method not in (Method.GOLD, Method.CURATED)],
    }


def type_table(study: Study) -> ResultTable:
    table = ResultTable(
        title="Score by picture type",
        note="Gold against the automatic systems together. A picture counts under each type that its rater gave it. "
        "Means are of page means, with 90% t intervals.",
        fields="question image_type source answers pages mean low high",
        columns=[
            ResultColumn("Type", "{image_type}", numeric=False, links=True),
            ResultColumn("Chosen by", "{source:system}", numeric=False),
            ResultColumn("Answers", "{answers:,d}"),
            *ESTIMATE_COLUMNS,
        ],
        group="{question:question}",
    )
    for question in study.scored_questions:
        answers = study.answers(question).scored()
        has_type = study.types[answers.rows]  # (answers, types)
        systems = study.column("system", answers)
        is_from = {source: np.isin(systems, codes) for source, codes in sources_of(study).items()}
        for index, image_type in enumerate(study.image_types):
            for source in is_from:
                keep = has_type[:, index] & is_from[source]
                if not keep.any():
                    continue
                table.add(
                    question=question.key,
                    image_type=image_type,
                    source=source,
                    answers=int(keep.sum()),
                    link={"question": question.key, "image_type": image_type, "system": source},
                    **_estimate(study.page_means(answers[keep]).score),
                )
    return table
