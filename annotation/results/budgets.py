"""How many pictures each system showed, and how many of them raters found useful."""

import numpy as np

from annotation.results.study import Study
from annotation.results.tables import ResultColumn, ResultTable
from annotation.results.verdicts import scale_of
from annotation.stats.pages import Floats, group_means

USEFULNESS = "usefulness"


def budgets_differ(study: Study) -> bool:
    """Whether the systems show different numbers of pictures in some rated section."""
    counts = _picture_counts(study)[np.unique(study.pages["section"])]
    fewest = np.fmin.reduce(counts, axis=1)
    most = np.fmax.reduce(counts, axis=1)
    return bool((fewest < most).any())


def budgets_table(study: Study) -> ResultTable:
    table = ResultTable(
        title="Pictures shown and found useful",
        note="A mean score rewards a system for showing only its safest pictures. These counts do not.",
        fields="system pictures pictures_per_section useful_per_section",
        columns=[
            ResultColumn("System", "{system:system}", numeric=False),
            ResultColumn("Pictures", "{pictures:,d}"),
            ResultColumn("Per section", "{pictures_per_section:.2f}"),
            ResultColumn("Useful per section", "{useful_per_section:.2f}"),
        ],
    )
    rated_sections = np.unique(study.pages["section"])
    picture_counts = _picture_counts(study)
    useful_counts = _useful_counts(study, picture_counts)
    for system, name in enumerate(study.ratings.systems):
        shown = _known(picture_counts[rated_sections, system])
        useful = _known(useful_counts[rated_sections, system])
        if len(shown):
            table.add(
                system=name,
                pictures=int(shown.sum()),
                pictures_per_section=float(shown.mean()),
                useful_per_section=float(useful.mean()) if len(useful) else None,
            )
    return table


def _picture_counts(study: Study) -> Floats:
    """(sections, systems): pictures shown. NaN where a pooled campaign did not have the system."""
    counts = np.full((len(study.ratings.sections), len(study.ratings.systems)), np.nan)
    for (section, system), pictures in study.ratings.pictures.items():
        counts[section, system] = pictures
    return counts


def _useful_counts(study: Study, picture_counts: Floats) -> Floats:
    """(sections, systems): how many pictures a rater gave the top score for usefulness, on average. NaN if unknown."""
    question = study.question(USEFULNESS)
    if not question or not question.scored:
        return np.full(picture_counts.shape, np.nan)
    answers = study.answers(question)
    _, top_score = scale_of(question)
    page_ids = study.ratings.pages["id"]
    useful_on_page = np.bincount(answers.page, answers.score == top_score, len(page_ids))
    useful_on_kept_page = useful_on_page[np.isin(page_ids, study.pages["id"])].astype(float)
    cell = study.pages["section"] * len(study.ratings.systems) + study.pages["system"]
    means = group_means(cell, useful_on_kept_page, picture_counts.size).reshape(picture_counts.shape)
    return np.where(picture_counts == 0, 0, means)


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]
