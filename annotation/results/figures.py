"""The numbers behind the paper's Figures 7 to 9. A row's `link` is the query for the pictures behind it."""

from contextlib import suppress

import numpy as np

from annotation.results.study import Answers, Study
from annotation.results.tables import Column, Table
from annotation.results.wording import listing, question_label
from annotation.stats.order import order_effect, unpaired_order_effect
from annotation.stats.pages import Floats, Pages, Undefined
from annotation.stats.ttests import ALPHA, holm, mean_test
from assignment.models.systems import Method

GOLD, AUTOMATIC = "gold", "automatic"
ESTIMATE = [
    Column("Pages", "{pages:,d}"),
    Column("Mean", "{mean:.2f}"),
    Column("90% interval", "[{low:.2f}, {high:.2f}]"),
]


def _estimate(scores: Floats) -> dict[str, float]:
    estimate = {"pages": len(scores), "mean": float(scores.mean())}
    with suppress(Undefined):
        estimate["low"], estimate["high"] = mean_test(scores).interval(0.9)
    return estimate


def _first_round(study: Study, answers: Answers) -> Pages:
    """Pages seen for the first time, within one round of the systems."""
    first = (study.column("repeated", answers) == 0) & (study.column("position", answers) <= len(study.ratings.systems))
    return study.page_means(answers[first])


def position_table(study: Study) -> Table:
    table = Table(
        "Score by position",
        "Mean page score by its place in the rater's sequence, with 90% t intervals. Repeated pages are left out.",
        "question position pages mean low high",
        [Column("Position", "{position:d}", False, links=True), *ESTIMATE],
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


def order_table(study: Study) -> Table:
    table = Table(
        "Test for an order effect",
        "Repeated-measures F test of position, given the system and the rater's reading of the section. "
        "Holm's correction covers the questions. The unpaired p ignores who rated what, as does comparing the "
        "bands by eye, so it can miss an effect.",
        "question f df_effect df_error p p_holm p_unpaired note",
        [
            Column("Question", "{question:question}", False),
            Column("F", "{f:.2f}"),
            Column("df", "{df_effect:d}, {df_error:d}"),
            Column("p", "{p:p}"),
            Column("Holm's p", "{p_holm:p}"),
            Column("Unpaired p", "{p_unpaired:p}"),
            Column("Result", "{note}", False),
        ],
    )
    for question in study.scored_questions:
        pages = _first_round(study, study.answers(question))
        try:
            table.add(question=question.key, **vars(order_effect(pages)), p_unpaired=unpaired_order_effect(pages).p)
        except Undefined as reason:
            table.add(question=question.key, note=str(reason))
    tested = [row for row in table.rows if row["p"] is not None]
    for row, adjusted in zip(tested, holm([row["p"] for row in tested]), strict=True):
        row |= {"p_holm": adjusted, "note": "position matters" if adjusted < ALPHA else "no effect shows"}
    return table


def order_verdict(table: Table) -> str:
    tested = [row for row in table.rows if row["p_holm"] is not None]
    if affected := [question_label(row["question"]).lower() for row in tested if row["p_holm"] < ALPHA]:
        return f"Within raters, the order in which systems were shown had a significant effect on {listing(affected)}."
    if tested:
        questions = listing([question_label(row["question"]).lower() for row in tested])
        scope = "any question" if len(tested) == len(table.rows) else questions
        return f"The order in which systems were shown had no significant effect on {scope}."
    return "These ratings allow no test for an effect of the order in which systems were shown."


def distribution_table(study: Study) -> Table:
    table = Table(
        "Answers per system",
        "How often each answer was given. Answers without a score, such as “undecided”, are left out of every mean.",
        "question system answer answers share",
        [
            Column("System", "{system:system}", False),
            Column("Answer", "{answer}", False, links=True),
            Column("Answers", "{answers:,d}"),
            Column("Share", "{share:.1%}"),
        ],
        group="{question:question}",
    )
    for question in study.questions:
        answers = study.answers(question)
        systems = study.column("system", answers)
        for system in np.unique(systems):
            chosen, name = answers.chosen[systems == system], study.ratings.systems[system]
            for choice, times in zip(question.choices, chosen.sum(axis=0).tolist(), strict=True):
                cell = {"question": question.key, "system": name, "answer": choice.value}
                table.add(**cell, answers=times, share=times / len(chosen), link=cell if times else None)
    return table


def sources_of(study: Study) -> dict[str, list[int]]:
    """The codes of the authors' systems and of the automatic ones. An editor's choice is neither."""
    kinds = list(enumerate(study.ratings.kinds))
    return {
        GOLD: [code for code, kind in kinds if kind == Method.GOLD],
        AUTOMATIC: [code for code, kind in kinds if kind not in (Method.GOLD, Method.CURATED)],
    }


def type_table(study: Study) -> Table:
    table = Table(
        "Score by picture type",
        "Gold against the automatic systems together. A picture counts under each type that its rater gave it. "
        "Means are of page means, with 90% t intervals.",
        "question image_type source answers pages mean low high",
        [
            Column("Type", "{image_type}", False, links=True),
            Column("Chosen by", "{source:system}", False),
            Column("Answers", "{answers:,d}"),
            *ESTIMATE,
        ],
        group="{question:question}",
    )
    for question in study.scored_questions:
        answers = study.answers(question).scored()
        types, systems = study.types[answers.rows], study.column("system", answers)
        sources = {source: np.isin(systems, codes) for source, codes in sources_of(study).items()}
        for at, image_type in enumerate(study.image_types):
            for source, chosen_by in sources.items():
                if (keep := types[:, at] & chosen_by).any():
                    cell = {"question": question.key, "image_type": image_type}
                    estimate = _estimate(study.page_means(answers[keep]).score)
                    table.add(
                        **cell, source=source, answers=int(keep.sum()), **estimate, link=cell | {"system": source}
                    )
    return table
