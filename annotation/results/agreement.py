"""Agreement between raters, on ratings and on highlights."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.models.answers import Span
from annotation.models.campaigns import Campaign
from annotation.models.items import Item
from annotation.rating.questions import HIGHLIGHT, Question
from annotation.rating.spans import touched, words
from annotation.results.study import Answers, Study
from annotation.results.tables import Column, Table
from annotation.results.verdicts import scale_of
from annotation.results.wording import question_label
from annotation.stats.agreement import RESAMPLES, Labels, against_the_rest, agreement
from annotation.stats.pages import Codes, Floats, Undefined, renumber


@dataclass(frozen=True)
class Judgements:
    question: str
    aspect: str  # a choice of a question that allows several, or the unit of a highlight
    labels: Labels
    ordinal: bool = False
    scores: Floats | None = None  # from 0 to 1, where raters are compared on this question
    clusters: Codes | None = None


def agreement_table(study: Study) -> Table:
    highlights = study.campaign.kind == Campaign.Kind.HIGHLIGHTING
    table = Table(
        "Agreement between raters",
        f"Krippendorff's α has a 95% interval from {RESAMPLES:,} resamples of "
        + (
            "the pairs. A sentence counts as marked if any word of it is; whole-paragraph answers are left out."
            if highlights
            else "the pictures. Answers without a score, such as “undecided”, and repeated pages are left out."
        )
        + " For α and Fleiss' κ, 0 is chance and 1 is perfect.",
        "question aspect label level units alpha alpha_low alpha_high kappa pairwise unanimous note",
        [
            Column("Judgement", "{label}", False),
            Column("Scale", "{level}", False),
            Column("Judged twice or more", "{units:,d}"),
            Column("α", "{alpha:.2f}"),
            Column("95% interval", "[{alpha_low:.2f}, {alpha_high:.2f}]"),
            Column("κ", "{kappa:.2f}"),
            Column("Two agree", "{pairwise:.0%}"),
            Column("All agree", "{unanimous:.0%}"),
        ],
    )
    for judged in _judgements(study, ("sentences", "words")):
        label = ": ".join(filter(None, [question_label(judged.question), judged.aspect]))
        row = {"question": judged.question, "aspect": judged.aspect, "label": label}
        row["level"] = "ordinal" if judged.ordinal else "nominal"
        try:
            result = agreement(judged.labels.counts(), judged.ordinal, judged.clusters)
        except Undefined as reason:
            table.add(**row, units=0, note=f"undefined: {reason}")
            continue
        figures = dict(vars(result))
        figures["alpha_low"], figures["alpha_high"] = figures.pop("interval") or (None, None)
        same = "undefined: everyone always gave the same answer, as chance would"
        table.add(**row, **figures, note=same if result.alpha is None else "")
    if reasons := sorted({row["note"] for row in table.rows} - {""}):
        table.note += f" A dash is {'; or '.join(reasons)}."
    return table


def raters_table(study: Study) -> Table:
    table = Table(
        "Each rater against the rest",
        "Over all scored judgements that somebody else also made, least agreeing first. "
        "Leniency is how much higher than the others they score, as a share of the scale.",
        "rater group flagged shared agreement leniency correlation",
        [
            Column("Rater", "{rater}", False),
            Column("Group", "{group}", False),
            Column("Flagged", "{flagged}", False),
            Column("Shared judgements", "{shared:,d}"),
            Column("Agrees with another", "{agreement:.0%}"),
            Column("Leniency", "{leniency:+.2f}"),
            Column("Correlation with the rest", "{correlation:.2f}"),
        ],
    )
    parts = [(j.labels, j.scores) for j in _judgements(study, ("sentences",)) if j.scores is not None]
    if not parts:
        return table
    labels = Labels(
        np.concatenate([part.unit * len(parts) + at for at, (part, _) in enumerate(parts)]),
        np.concatenate([part.rater for part, _ in parts]),
        np.concatenate([part.category for part, _ in parts]),
    )
    results = against_the_rest(labels, np.concatenate([scores for _, scores in parts]))
    for code, result in sorted(results.items(), key=lambda entry: entry[1].agreement):
        rater = study.ratings.participants[code]
        flagged = "yes" if rater.flagged else "no"
        table.add(rater=rater.pseudonym, group=rater.group or None, flagged=flagged, **vars(result))
    return table


def _judgements(study: Study, aspects: Sequence[str]) -> Iterator[Judgements]:
    for question in study.questions:
        answers = study.answers(question)
        answers = answers[(study.column("repeated", answers) | study.column("whole_paragraph", answers)) == 0]
        if study.campaign.kind == Campaign.Kind.HIGHLIGHTING and question.key == HIGHLIGHT:
            yield from _highlights(study, answers, aspects)
        else:
            yield from _choices(study, question, answers.scored() if question.scored else answers)


def _choices(study: Study, question: Question, answers: Answers) -> Iterator[Judgements]:
    whole_page = study.column("item", answers) * len(study.ratings.systems) + study.column("system", answers)
    unit, rater = whole_page if question.scope == "page" else answers.item_picture, study.column("rater", answers)
    if question.kind == "multiple":
        for choice, ticked in zip(question.choices, answers.chosen.T, strict=True):
            yield Judgements(question.key, choice.value, Labels(unit, rater, ticked.astype(np.intp)))
    elif question.scored:
        low, high = scale_of(question)
        steps = len({choice.score for choice in question.choices} - {None})
        labels = Labels(unit, rater, renumber(answers.score))
        yield Judgements(question.key, "", labels, steps > 2, (answers.score - low) / ((high - low) or 1))
    else:
        yield Judgements(question.key, "", Labels(unit, rater, answers.chosen.argmax(axis=1)))


def _highlights(study: Study, answers: Answers, aspects: Sequence[str]) -> Iterator[Judgements]:
    spans = defaultdict(list)
    for page, *span in Span.objects.filter(answer__campaign__in=study.campaigns).values_list(
        "answer__page", "start", "end"
    ):
        spans[page].append(span)
    marks = defaultdict(list)
    for item, rater, page in zip(*(study.column(n, answers).tolist() for n in ("item", "rater", "id")), strict=True):
        marks[item].append((rater, spans[page]))
    items = Item.objects.filter(campaign__in=study.campaigns).order_by("pk")
    passages = [row for row in items.values_list("pk", "passage__text", "passage__sentences") if row[0] in marks]
    for aspect in aspects:
        unit, rater, marked, clusters = list[int](), list[int](), list[bool](), list[int]()
        for item, text, sentences in passages:
            units = sentences if aspect == "sentences" else words(text)
            for person, own in marks[item]:
                unit += range(len(clusters), len(clusters) + len(units))
                rater += [person] * len(units)
                marked += touched(units, own)
            clusters += [item] * len(units)
        labels = Labels(np.array(unit, np.intp), np.array(rater, np.intp), np.array(marked, np.intp))
        yield Judgements(
            HIGHLIGHT, aspect, labels, scores=np.array(marked, float), clusters=np.array(clusters, np.intp)
        )
