"""A methods paragraph, filled with the study's own numbers."""

import numpy as np
from django.utils.module_loading import import_string

from annotation.results.analysis import analysis_of
from annotation.results.methods_raters import about_raters
from annotation.results.selection import FILTERS
from annotation.results.study import Study
from annotation.results.tables import ResultTable
from annotation.results.wording import counted, listing

ABOUT_JUDGES = "annotation.judges.methods.about_judges"  # by name, as that package builds on this one


def methods_paragraph(study: Study, agreement: ResultTable) -> str:
    """The paragraph for this selection. `agreement` is its table of agreement."""
    if not study.size["answers"]:
        return "There are no answers to describe."
    analysis = analysis_of(study)
    sentences = []
    if study.interim:
        sentences.append("These are interim results of a campaign that has not closed.")
    sentences += analysis.describe_design(study)
    sentences += about_raters(study)
    sentences.append(_selection(study))
    sentences += analysis.describe_tests(study)
    sentences.append(_agreement(study, agreement))
    sentences += import_string(ABOUT_JUDGES)(study)
    sentences.append(f"Results were computed with Enrich (signature {study.signature}).")
    return " ".join(text for text in sentences if text)


def _selection(study: Study) -> str:
    parts = []
    if len(study.campaigns) > 1:
        parts.append(f"pooled {counted(len(study.campaigns), 'campaign')}")
    if study.copied_pages:
        parts.append(f"counted once the {counted(study.copied_pages, 'page')} that more than one of them held")
    for name, values in study.filters.items():
        if name == "leave_out":
            parts += _left_out(study, values)
        elif name != "pool":
            parts.append(f"kept only the {FILTERS[name].title.lower()} {' or '.join(values)}")
    return f"We {listing(parts)}." if parts else ""


def _left_out(study: Study, chosen: list[str]) -> list[str]:
    """What the filter `leave_out` took from the answers that pass the others."""
    pages = study.ratings.pages
    parts = []
    if "flagged" in chosen:
        before = study.ratings.answers["page"][study.kept_leaving_out([])]
        codes = np.unique(pages["participant"][before])
        flagged = sum(study.ratings.participants[code].flagged for code in codes)
        if flagged:
            parts.append(f"left out {counted(flagged, 'flagged rater')}")
    if "repeated" in chosen:
        others = [value for value in chosen if value != "repeated"]
        before = np.unique(study.ratings.answers["page"][study.kept_leaving_out(others)])
        repeated = int(pages["repeated"][before].sum())
        if repeated:
            parts.append(f"left out {counted(repeated, 'repeated page')}")
    return parts


def _agreement(study: Study, table: ResultTable) -> str:
    """Questions that allow several answers are left out, as they have a figure for each choice."""
    left_out = {question.key for question in study.questions if question.kind == "multiple"}
    figures = []
    for row in table.rows:
        if row["alpha"] is None or row["question"] in left_out:
            continue
        subject = row["aspect"] or row["label"].lower()
        figures.append(f"{row['alpha']:.2f} on {subject} ({row['level']}; all raters agreed on {row['unanimous']:.0%})")
    if not figures:
        return "Agreement between raters is undefined."
    return f"Krippendorff's α was {listing(figures)}."
