"""The pictures behind a figure, from the best rated to the worst."""

import numpy as np

from annotation.models.items import ItemPicture
from annotation.rating.questions import Question
from annotation.results.figures import sources_of
from annotation.results.study import Study, choose
from annotation.results.tables import Column, Table
from annotation.results.wording import question_label
from annotation.stats.pages import group_means


def _system_codes(study: Study) -> dict[str, list[int]]:
    """Each system by its name, then the two sources of the figure of picture types."""
    codes = {name: [code] for code, name in enumerate(study.ratings.systems) if name}
    named = {name.casefold() for name in codes}
    return codes | {source: own for source, own in sources_of(study).items() if own and source not in named}


def focus_options(study: Study) -> dict[str, list[str]]:
    return {
        "question": [question.key for question in study.questions],
        "system": list(_system_codes(study)),
        "position": [str(position) for position in np.unique(study.pages["position"])],
        "answer": [choice.value for choice in question.choices] if (question := asked_question(study)) else [],
    }


def asked_question(study: Study) -> Question | None:
    keys = [question.key for question in study.scored_questions + study.questions]
    chosen = choose("question", [study.focus.get("question", "")], dict.fromkeys(keys)) or keys
    return study.question(chosen[0]) if chosen else None


def ranking_question(study: Study) -> Question | None:
    """The question that was asked for or, if it scores no picture, the last one that does."""
    candidates = [asked_question(study), *reversed(study.questions)]
    return next((q for q in candidates if q and q.scored and q.scope != "page"), None)


def pictures_table(study: Study) -> Table:
    asked, question = asked_question(study), ranking_question(study)
    table = Table(
        "Pictures, best rated first",
        f"Mean score on {question_label(question.key).lower()}." if question else "No question scores pictures.",
        "question picture system book section title subsection mean n sha256",
        [
            Column("Picture", "{picture}", False),
            Column("System", "{system:system}", False),
            Column("Section", "{title}", False),
            Column("Mean", "{mean:.2f}"),
            Column("n", "{n:d}"),
        ],
    )
    if not (asked and question):
        return table
    options = focus_options(study)
    focus = {
        name: chosen[0] for name in options if (chosen := choose(name, [study.focus.get(name, "")], options[name]))
    }
    answers = study.answers(question)
    if "system" in focus:
        answers = answers[np.isin(study.column("system", answers), _system_codes(study)[focus["system"]])]
    if "position" in focus:
        answers = answers[study.column("position", answers) == int(focus["position"])]
    if "answer" in focus:
        given = study.answers(asked)
        given = given[given.chosen[:, options["answer"].index(focus["answer"])]]
        whole_page = asked.scope == "page"
        answers = answers[
            np.isin(answers.page, given.page) if whole_page else np.isin(answers.item_picture, given.item_picture)
        ]

    scored, ids = answers.scored(), np.unique(answers.item_picture)
    picture = np.searchsorted(ids, scored.item_picture)
    means, counts = group_means(picture, scored.score, len(ids)), np.bincount(picture, minlength=len(ids))
    # Pooling can rename a system, so a picture's own name for it will not do.
    system_of = dict(zip(answers.item_picture.tolist(), study.column("system", answers).tolist(), strict=True))
    columns = (
        "name",
        "item__passage__book",
        "item__passage__key",
        "item__passage__title",
        "subsection",
        "image",
    )
    item_pictures = ItemPicture.objects.filter(item__campaign__in=study.campaigns)
    described = {row[0]: row[1:] for row in item_pictures.values_list("pk", *columns)}
    for at in np.lexsort((-counts, -means)):  # Pictures without a score, whose mean is NaN, come last.
        fields = zip(("picture", "book", "section", "title", "subsection", "sha256"), described[ids[at]], strict=True)
        table.add(
            question=question.key,
            system=study.ratings.systems[system_of[ids[at]]],
            **dict(fields),
            mean=float(means[at]) if counts[at] else None,
            n=int(counts[at]),
        )
    return table
