"""The tables that compare systems."""

from typing import Any

import numpy as np
from django.utils.html import format_html

from annotation.rating.questions import Question
from annotation.results.study import Study
from annotation.results.tables import Column, Table, Typeset, latex_text
from annotation.results.verdicts import scale_of, verdict
from annotation.results.wording import counted, p_value, system_label
from annotation.stats.comparison import Comparison, Pair
from annotation.stats.pages import ROUNDING, Floats, group_means
from annotation.stats.ttests import FEWEST_SECTIONS

USEFULNESS = "usefulness"


def ordering_table(study: Study) -> Table:
    table = Table(
        "Order of the systems",
        "Systems by mean score, with the one-sided p of Welch's t-test between neighbours. "
        "Welch treats pages as independent, which they are not, so these p-values decide nothing.",
        "question ordering",
        [Column("Question", "{question:question}", False), Column("Order", "{ordering}", False)],
    )
    for key, comparison in study.comparisons.items():
        if comparison.order:
            table.add(question=key, ordering=_ordering_line(study, comparison))
    return table


def _ordering_line(study: Study, comparison: Comparison) -> Typeset:
    first, *others = (system_label(study.ratings.systems[standing.system]) for standing in comparison.order)
    text, html, latex = first, format_html("{}", first), latex_text(first)
    for name, pair in zip(others, comparison.neighbours, strict=True):
        sign = ">" if pair.better.mean - pair.worse.mean > ROUNDING else "="
        p = p_value(pair.welch.p_one_sided) if pair.welch else "no test"
        text += f" {sign} ({p}) {name}"
        html += format_html(" {}<sub>{}</sub> {}", sign, p, name)
        latex += rf" ${sign}_{{\mbox{{\scriptsize {latex_text(p)}}}}}$ {latex_text(name)}"
    line = Typeset(text)
    line.html, line.latex = html, latex
    return line


def comparison_table(study: Study) -> Table:
    table = Table(
        "Every pair by Welch's t-test",
        "The unit is one rater's mean for one system on one section; n counts those pages. "
        "The effect size is Cohen's d, and p is two-sided and not corrected.",
        "question better worse mean_better mean_worse n_better n_worse t df p_one_sided p_two_sided "
        "difference ci_low ci_high cohens_d sections raters clustered_by_rater section_difference section_ci_low "
        "section_ci_high section_t section_df section_p section_p_holm significant winner verdict primary note",
        [
            Column("Pair", "{better:system} – {worse:system}", False),
            Column("Means", "{mean_better:.2f}, {mean_worse:.2f}"),
            Column("n", "{n_better:d}, {n_worse:d}"),
            Column("Difference", "{difference:.2f}"),
            Column("95% interval", "[{ci_low:.2f}, {ci_high:.2f}]"),
            Column("t", "{t:.2f}"),
            Column("df", "{df:.1f}"),
            Column("d", "{cohens_d:.2f}"),
            Column("p", "{p_two_sided:p}"),
        ],
        group="{question:question}",
    )
    for question in study.scored_questions:
        for pair in study.comparisons[question.key].pairs:
            table.add(**_pair_row(study, question, pair))
    if reasons := sorted({row["note"] for row in table.rows} - {""}):
        table.note += f" A dash marks a pair that cannot be tested: {'; '.join(reasons)}."
    return table


def sections_table(study: Study) -> Table:
    """The same rows, shown by the test that decides."""
    pairs = comparison_table(study)
    clustered = any(row["clustered_by_rater"] == "yes" for row in pairs.rows)
    return Table(
        "Every pair by section",
        "Two-sided paired t-test on section means"
        + (", clustered by rater too, because raters judged several sections" if clustered else "")
        + ". Holm's correction covers the pairs of one question; the intervals are not corrected. "
        + f"A pair is tested if it shares {counted(FEWEST_SECTIONS, 'section')} or more.",
        pairs.fields,
        [
            Column("Pair", "{better:system} – {worse:system}", False),
            Column("Sections", "{sections:d}"),
            Column("Difference", "{section_difference:.2f}"),
            Column("95% interval", "[{section_ci_low:.2f}, {section_ci_high:.2f}]"),
            Column("t", "{section_t:.2f}"),
            Column("df", "{section_df:.1f}"),
            Column("p", "{section_p:p}"),
            Column("Holm's p", "{section_p_holm:p}"),
            Column("Verdict", "{verdict}", False),
        ],
        pairs.group,
        pairs.rows,
    )


def _pair_row(study: Study, question: Question, pair: Pair) -> dict[str, Any]:
    names, fixed = study.ratings.systems, study.campaign.primary_comparison
    better, worse = names[pair.better.system], names[pair.worse.system]
    row = {
        "question": question.key,
        "better": better,
        "worse": worse,
        "mean_better": pair.better.mean,
        "mean_worse": pair.worse.mean,
        "n_better": pair.better.pages,
        "n_worse": pair.worse.pages,
        "difference": pair.better.mean - pair.worse.mean,
        "cohens_d": pair.effect_size,
        "section_p_holm": pair.p_holm,
        "significant": _yes(pair.significant),
        "winner": names[pair.lead[0]] if pair.significant else "",
        "verdict": verdict(study, question, pair),
        "primary": _yes(fixed.get("question") == question.key and {better, worse} == set(study.primary_systems)),
        "note": pair.why_no_welch,
    }
    if welch := pair.welch:
        row["ci_low"], row["ci_high"] = welch.interval()
        row |= {"t": welch.t, "df": welch.df, "p_one_sided": welch.p_one_sided, "p_two_sided": welch.p_two_sided}
    if test := pair.by_section:
        row |= {"sections": test.sections, "raters": test.raters, "clustered_by_rater": _yes(test.clustered_by_rater)}
        row["section_difference"] = test.estimate
    if test := pair.deciding_test:
        row["section_ci_low"], row["section_ci_high"] = test.interval()
        row |= {"section_t": test.t, "section_df": test.df, "section_p": test.p_two_sided}
    return row


def _yes(truth: bool) -> str:
    return "yes" if truth else "no"


def _picture_counts(study: Study) -> Floats:
    """By section and system; NaN where a pooled campaign did not have the system."""
    counts = np.full((len(study.ratings.sections), len(study.ratings.systems)), np.nan)
    for cell, pictures in study.ratings.pictures.items():
        counts[cell] = pictures
    return counts


def budgets_differ(study: Study) -> bool:
    counts = _picture_counts(study)[np.unique(study.pages["section"])]
    return bool((np.fmin.reduce(counts, axis=1) < np.fmax.reduce(counts, axis=1)).any())


def budgets_table(study: Study) -> Table:
    table = Table(
        "Pictures shown and found useful",
        "A mean score rewards a system for showing only its safest pictures. These counts do not.",
        "system pictures pictures_per_section useful_per_section",
        [
            Column("System", "{system:system}", False),
            Column("Pictures", "{pictures:,d}"),
            Column("Per section", "{pictures_per_section:.2f}"),
            Column("Useful per section", "{useful_per_section:.2f}"),
        ],
    )
    pages, counts = study.pages, _picture_counts(study)
    rated = np.unique(pages["section"])
    useful = np.full(counts.shape, np.nan)
    if (question := study.question(USEFULNESS)) and question.scored:
        answers = study.answers(question)
        ids = study.ratings.pages["id"]
        by_page = np.bincount(answers.page, answers.score == scale_of(question)[1], len(ids))[np.isin(ids, pages["id"])]
        cell = pages["section"] * counts.shape[1] + pages["system"]
        useful = np.where(counts, group_means(cell, by_page.astype(float), counts.size).reshape(counts.shape), 0)
    for system, name in enumerate(study.ratings.systems):
        shown, found = (column[~np.isnan(column)] for column in (counts[rated, system], useful[rated, system]))
        if len(shown):
            table.add(
                system=name,
                pictures=int(shown.sum()),
                pictures_per_section=float(shown.mean()),
                useful_per_section=float(found.mean()) if len(found) else None,
            )
    return table
