"""People's gaps between systems, narrowed by a judge that has judged further sections."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from django.db.models import Avg

from annotation.models.judges import Judge, JudgeAnswer, JudgePicture, JudgeSection
from annotation.results.ratings import RatedSection
from annotation.results.study import Study
from annotation.results.tables import ResultColumn, ResultTable, Row
from annotation.stats.comparison import SystemPair
from annotation.stats.pages import Pages, Undefined
from annotation.stats.prediction_powered import Assisted, assisted_test, section_gaps
from annotation.stats.sequential import SequentialTest
from annotation.stats.ttests import holm
from annotation.tasks.questions import Question
from retrieval.books.queries import current_books

MeanScores = dict[tuple[int, str], float]  # by the id of a judge's section, and a system's name


@dataclass(frozen=True)
class JudgedSections:
    """A judge's sections within the filters, by their ids."""

    code_of_rated: dict[int, int]  # to the study's code of the section
    further: list[int]
    systems_with_pictures: dict[int, set[str]]


def why_not_assisted(study: Study, judge: Judge) -> str:
    """Empty if people's sections are a random part of the judge's, and their number no longer depends on results."""
    if not judge.further_sections:
        return "It judges only the sections that people rate, so it cannot narrow an interval."
    if study.interim:
        return (
            "Assisted intervals appear once the campaign is closed, so that they offer no second chance at each look."
        )
    if not judge.ready or judge.sections.filter(finished=False).exists():
        return "Assisted intervals appear once it has judged all its sections."
    if "pool" in study.filters or "image_type" in study.filters:
        return "With pooled campaigns or a picture type, what people rated is no random part of what it judged."
    offered = {code for item, code in study.ratings.section_of.items() if study.keeps_item(item)}
    unrated = offered - set(study.pages["section"].tolist())
    if unrated:
        return (
            f"People rated {len(offered) - len(unrated):,} of their {len(offered):,} sections, "
            "which are then no random part of what it judged. So it narrows no interval."
        )
    return ""


def assisted_table(study: Study, judges: list[Judge]) -> ResultTable:
    table = ResultTable(
        title="Gaps assisted by a model judge",
        note="Prediction-powered estimates of the gap that people would find. People's verdict remains the primary "
        "one. The weight runs from 0, where the model is ignored, to 1. Holm's correction covers the pairs of one "
        "question; the intervals are not corrected.",
        fields="answered_by judge question first second sections further_sections people_difference people_ci_low "
        "people_ci_high assisted_difference assisted_ci_low assisted_ci_high assisted_p assisted_p_holm weight "
        "correlation note",
        columns=[
            ResultColumn("Pair", "{first:system} – {second:system}", numeric=False),
            ResultColumn("People alone", "{people_difference:.2f} [{people_ci_low:.2f}, {people_ci_high:.2f}]"),
            ResultColumn("Assisted", "{assisted_difference:.2f} [{assisted_ci_low:.2f}, {assisted_ci_high:.2f}]"),
            ResultColumn("Holm's p, assisted", "{assisted_p_holm:p}"),
            ResultColumn("Weight", "{weight:.2f}"),
        ],
        group="{question:question}, assisted by {judge} (a model)",
    )
    for judge in judges:
        if why_not_assisted(study, judge):
            continue
        sections = _judged_sections(study, judge)
        for question in study.scored_questions:
            for row in _question_rows(study, judge, sections, question):
                table.add(answered_by="people and model", judge=judge.name, question=question.key, **row)
    reasons = table.row_notes()
    if reasons:
        table.note += f" A dash means that {'; or that '.join(reasons)}."
    return table


def _judged_sections(study: Study, judge: Judge) -> JudgedSections:
    subjects = dict(current_books().values_list("slug", "subject"))
    sections = JudgedSections({}, [], defaultdict(set))
    rows = JudgeSection.objects.filter(judge=judge).values_list("pk", "item", "book", "key", "subject")
    for pk, item, book, key, subject in rows.order_by("position"):
        if item and study.keeps_item(item):
            sections.code_of_rated[pk] = study.ratings.section_of[item]
        elif not item and study.keeps_section(RatedSection(book, key, subject or subjects.get(book, ""))):
            sections.further.append(pk)
    for pk, system in JudgePicture.objects.filter(section__judge=judge).values_list("section", "system").distinct():
        sections.systems_with_pictures[pk].add(study.ratings.own_systems[system])
    return sections


def _question_rows(study: Study, judge: Judge, sections: JudgedSections, question: Question) -> list[Row]:
    answers = JudgeAnswer.objects.filter(section__judge=judge, question=question.key).exclude(score=None)
    means = {}
    for pk, system, mean in answers.values_list("section", "system").annotate(Avg("score")):
        means[pk, study.ratings.own_systems[system]] = mean
    pages = study.page_means(study.answers(question))

    rows = []
    for pair in study.comparisons[question.key].pairs:
        first, second = (study.ratings.systems[system] for system in pair.lead)
        row: Row = {"first": first, "second": second, "note": ""}
        try:
            row |= _peoples_figures(pair)
            row |= _assisted_figures(_test(study, pages, pair, sections, means))
        except Undefined as reason:
            row["note"] = str(reason)
        rows.append(row)

    # A pair without a test stays in the family, so that it makes no other pair's p smaller.
    for row, adjusted in zip(rows, holm([row.get("assisted_p", 1.0) for row in rows]), strict=True):
        if "assisted_p" in row:
            row["assisted_p_holm"] = adjusted
    return rows


def _test(study: Study, pages: Pages, pair: SystemPair, sections: JudgedSections, means: MeanScores) -> Assisted:
    first, second = (study.ratings.systems[system] for system in pair.lead)

    def has_both(section: int) -> bool:
        return {first, second} <= sections.systems_with_pictures[section]

    def predicted_gap(section: int) -> float:
        # Leaving out what the judge could not score would be a choice of sections. This rule treats all alike.
        if (section, first) not in means or (section, second) not in means:
            return 0.0
        return means[section, first] - means[section, second]

    predicted = np.zeros(len(study.ratings.sections))
    expected = set()
    for section, code in sections.code_of_rated.items():
        if has_both(section):
            predicted[code] = predicted_gap(section)
            expected.add(code)
    scored, _ = section_gaps(pages, *pair.lead)
    if set(scored.tolist()) != expected:
        raise Undefined("people did not score both systems in just the sections where both have pictures")
    further = np.array([predicted_gap(section) for section in sections.further if has_both(section)])
    looks = pair.by_section.looks if isinstance(pair.by_section, SequentialTest) else None
    return assisted_test(pages, *pair.lead, predicted, further, looks)


def _peoples_figures(pair: SystemPair) -> Row:
    test = pair.deciding_test
    if test is None:
        raise Undefined("people's own ratings give no interval")
    low, high = test.interval()
    if test.estimate < 0:  # The row names the leader first.
        low, high = -high, -low
    return {"people_difference": abs(test.estimate), "people_ci_low": low, "people_ci_high": high}


def _assisted_figures(assisted: Assisted) -> Row:
    test = assisted.test
    low, high = test.interval()
    return {
        "sections": test.sections,
        "further_sections": assisted.further_sections,
        "assisted_difference": test.estimate,
        "assisted_ci_low": low,
        "assisted_ci_high": high,
        "assisted_p": test.p_two_sided,
        "weight": assisted.weight,
        "correlation": assisted.correlation,
    }
