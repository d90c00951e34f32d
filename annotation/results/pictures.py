"""The pictures behind a figure, from the best rated to the worst."""

import numpy as np

from annotation.models.items import ItemPicture
from annotation.results.figures import sources_of
from annotation.results.ratings import NO_POSITION
from annotation.results.selection import choose
from annotation.results.study import Answers, Study
from annotation.results.tables import ResultColumn, ResultTable, Row
from annotation.results.wording import question_label
from annotation.stats.pages import group_means
from annotation.tasks.questions import Question


def _system_codes(study: Study) -> dict[str, list[int]]:
    """Each system by its name, then the two sources of the figure of picture types."""
    codes = {name: [code] for code, name in enumerate(study.ratings.systems) if name}
    named = {name.casefold() for name in codes}
    for source, source_codes in sources_of(study).items():
        if source_codes and source not in named:
            codes[source] = source_codes
    return codes


def focus_options(study: Study) -> dict[str, list[str]]:
    """The values that each name of `selection.FOCUS` can take."""
    question = asked_question(study)
    return {
        "question": [question.key for question in study.questions],
        "system": list(_system_codes(study)),
        "position": [str(position) for position in np.unique(study.pages["position"]) if position != NO_POSITION],
        "answer": [choice.value for choice in question.choices] if question else [],
    }


def asked_question(study: Study) -> Question | None:
    """The question that the query names, or else the first, scored ones before others."""
    keys = [question.key for question in study.scored_questions + study.questions]
    chosen = choose("question", [study.focus.get("question", "")], dict.fromkeys(keys)) or keys
    return study.question(chosen[0]) if chosen else None


def ranking_question(study: Study) -> Question | None:
    """The question that was asked for or, if it scores no picture, the last one that does."""
    for question in [asked_question(study), *reversed(study.questions)]:
        if question and question.scored and question.scope != "page":
            return question
    return None


def pictures_table(study: Study) -> ResultTable:
    asked = asked_question(study)
    question = ranking_question(study)
    table = ResultTable(
        title="Pictures, best rated first",
        note=f"Mean score on {question_label(question.key).lower()}." if question else "No question scores pictures.",
        fields="question picture system book section title subsection mean n sha256",
        columns=[
            ResultColumn("Picture", "{picture}", numeric=False),
            ResultColumn("System", "{system:system}", numeric=False),
            ResultColumn("Section", "{title}", numeric=False),
            ResultColumn("Mean", "{mean:.2f}"),
            ResultColumn("n", "{n:d}"),
        ],
    )
    if not (asked and question):
        return table
    answers = _in_focus(study, study.answers(question), asked)

    picture_ids = np.unique(answers.item_picture)
    scored = answers.scored()
    picture_index = np.searchsorted(picture_ids, scored.item_picture)
    means = group_means(picture_index, scored.score, len(picture_ids))
    counts = np.bincount(picture_index, minlength=len(picture_ids))
    best_first = np.lexsort((-counts, -means))  # Pictures without a score, whose mean is NaN, come last.

    # Pooling can rename a system, so a picture's own name for it will not do.
    system_of = dict(zip(answers.item_picture.tolist(), study.column("system", answers).tolist(), strict=True))
    descriptions = _descriptions(study)
    for index in best_first:
        picture_id = picture_ids[index]
        table.add(
            question=question.key,
            system=study.ratings.systems[system_of[picture_id]],
            mean=float(means[index]) if counts[index] else None,
            n=int(counts[index]),
            **descriptions[picture_id],
        )
    return table


def _in_focus(study: Study, answers: Answers, asked: Question) -> Answers:
    """Those of the answers that match the query's system and position, and its answer to the question `asked`."""
    options = focus_options(study)
    focus = {}
    for name, values in options.items():
        chosen = choose(name, [study.focus.get(name, "")], values)
        if chosen:
            focus[name] = chosen[0]

    if "system" in focus:
        codes = _system_codes(study)[focus["system"]]
        answers = answers[np.isin(study.column("system", answers), codes)]
    if "position" in focus:
        answers = answers[study.column("position", answers) == int(focus["position"])]
    if "answer" in focus:
        choice = options["answer"].index(focus["answer"])
        given = study.answers(asked)
        given = given[given.chosen[:, choice]]
        if asked.scope == "page":
            answers = answers[np.isin(answers.page, given.page)]
        else:
            answers = answers[np.isin(answers.item_picture, given.item_picture)]
    return answers


def _descriptions(study: Study) -> dict[int, Row]:
    """The fields that say which picture a row is about, by the picture's id."""
    rows = ItemPicture.objects.filter(item__campaign__in=study.campaigns).values_list(
        "pk", "name", "item__passage__book", "item__passage__key", "item__passage__title", "subsection", "image"
    )
    descriptions = {}
    for pk, name, book, section, title, subsection, sha256 in rows:
        descriptions[pk] = {
            "picture": name,
            "book": book,
            "section": section,
            "title": title,
            "subsection": subsection,
            "sha256": sha256,
        }
    return descriptions
