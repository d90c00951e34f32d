"""The tables that compare systems."""

from annotation.results.study import Study
from annotation.results.tables import OrderingLine, OrderingStep, ResultColumn, ResultTable, Row, yes_or_no
from annotation.results.verdicts import pair_result
from annotation.results.wording import counted, p_statement, p_value, system_label
from annotation.stats.comparison import Comparison, SystemPair
from annotation.stats.pages import ROUNDING
from annotation.stats.ttests import FEWEST_SECTIONS
from annotation.tasks.questions import Question


def ordering_table(study: Study) -> ResultTable:
    table = ResultTable(
        title="Order of the systems",
        note="Best first by mean score, with the one-sided p of Welch's t-test between neighbours. "
        "That test treats pages as independent, which they are not, so it decides no verdict.",
        fields="question ordering",
        columns=[
            ResultColumn("Question", "{question:question}", numeric=False),
            ResultColumn("Order", "{ordering}", numeric=False),
        ],
    )
    for key, comparison in study.comparisons.items():
        if comparison.order:
            table.add(question=key, ordering=_ordering_line(study, comparison))
    return table


def _ordering_line(study: Study, comparison: Comparison) -> OrderingLine:
    first, *others = [system_label(study.ratings.systems[standing.system]) for standing in comparison.order]
    text = first
    steps = []
    for name, pair in zip(others, comparison.neighbours, strict=True):
        sign = ">" if pair.better.mean - pair.worse.mean > ROUNDING else "="
        p = p_value(pair.welch.p_one_sided) if pair.welch else "no test"
        text += f" {sign} ({p}) {name}"
        steps.append(OrderingStep(sign, p_statement(pair.welch.p_one_sided) if pair.welch else p, name))
    line = OrderingLine(text)
    line.first = first
    line.steps = steps
    return line


def comparison_table(study: Study) -> ResultTable:
    table = ResultTable(
        title="Every pair by Welch's t-test",
        note="The unit is one rater's mean for one system on one section; n counts those pages. "
        "The effect size is Cohen's d, and p is two-sided and not corrected.",
        fields="question better worse mean_better mean_worse n_better n_worse t df p_one_sided p_two_sided "
        "difference ci_low ci_high cohens_d sections raters clustered_by_rater section_difference section_ci_low "
        "section_ci_high section_t section_df section_p section_p_holm significant winner verdict primary note",
        columns=[
            ResultColumn("Pair", "{better:system} – {worse:system}", numeric=False),
            ResultColumn("Means", "{mean_better:.2f}, {mean_worse:.2f}"),
            ResultColumn("n", "{n_better:d}, {n_worse:d}"),
            ResultColumn("Difference", "{difference:.2f}"),
            ResultColumn("95% interval", "[{ci_low:.2f}, {ci_high:.2f}]"),
            ResultColumn("t", "{t:.2f}"),
            ResultColumn("df", "{df:.1f}"),
            ResultColumn("d", "{cohens_d:.2f}"),
            ResultColumn("p", "{p_two_sided:p}"),
        ],
        group="{question:question}",
    )
    for question in study.scored_questions:
        for pair in study.comparisons[question.key].pairs:
            table.add(**_pair_row(study, question, pair))
    reasons = table.row_notes()
    if reasons:
        table.note += f" A dash marks a pair that cannot be tested: {'; '.join(reasons)}."
    return table


def sections_table(study: Study) -> ResultTable:
    """The same rows, shown by the test that decides."""
    pairs = study.cached("comparison", lambda: comparison_table(study))
    test = "Two-sided paired t-test on section means"
    if any(row["clustered_by_rater"] == "yes" for row in pairs.rows):
        test += ", clustered by rater too, because raters judged several sections"
    note = (
        f"{test}. Holm's correction covers the pairs of one question; the intervals are not corrected for that. "
        f"A pair is tested if it shares {counted(FEWEST_SECTIONS, 'section')} or more."
    )
    if study.progress is not None:
        note += " The intervals and p allow for repeated looks at the results."
    return ResultTable(
        title="Every pair by section",
        note=note,
        fields=pairs.fields,
        columns=[
            ResultColumn("Pair", "{better:system} – {worse:system}", numeric=False),
            ResultColumn("Sections", "{sections:d}"),
            ResultColumn("Difference", "{section_difference:.2f}"),
            ResultColumn("95% interval", "[{section_ci_low:.2f}, {section_ci_high:.2f}]"),
            ResultColumn("t", "{section_t:.2f}"),
            ResultColumn("df", "{section_df:.1f}"),
            ResultColumn("p", "{section_p:p}"),
            ResultColumn("Holm's p", "{section_p_holm:p}"),
            ResultColumn("Verdict", "{verdict}", numeric=False),
        ],
        group=pairs.group,
        rows=pairs.rows,
    )


def _pair_row(study: Study, question: Question, pair: SystemPair) -> Row:
    names = study.ratings.systems
    better = names[pair.better.system]
    worse = names[pair.worse.system]
    result = pair_result(study, question, pair)
    row: Row = {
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
        "significant": yes_or_no(pair.significant),
        "winner": names[pair.lead[0]] if pair.significant else "",
        "verdict": result.verdict,
        "primary": yes_or_no(result.is_primary),
        "note": pair.why_no_welch,
    }
    if pair.welch:
        row["ci_low"], row["ci_high"] = pair.welch.interval()
        row["t"] = pair.welch.t
        row["df"] = pair.welch.df
        row["p_one_sided"] = pair.welch.p_one_sided
        row["p_two_sided"] = pair.welch.p_two_sided
    if pair.by_section:
        row["sections"] = pair.by_section.sections
        row["raters"] = pair.by_section.raters
        row["clustered_by_rater"] = yes_or_no(pair.by_section.clustered_by_rater)
        row["section_difference"] = pair.by_section.estimate
    if pair.deciding_test:
        row["section_ci_low"], row["section_ci_high"] = pair.deciding_test.interval()
        row["section_t"] = pair.deciding_test.t
        row["section_df"] = pair.deciding_test.df
        row["section_p"] = pair.deciding_test.p_two_sided
    return row
