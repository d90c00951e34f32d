"""A methods paragraph, filled with the study's own numbers."""

from collections import Counter
from statistics import median

import numpy as np

from annotation.models.answers import Page
from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant
from annotation.rating.questions import Question
from annotation.results.figures import order_verdict
from annotation.results.selection import FILTERS, LEAVE_OUT
from annotation.results.study import Study
from annotation.results.tables import Table
from annotation.results.verdicts import primary_result
from annotation.results.wording import counted, listing, question_label, sentence, system_label

RECRUITED = {"link": "through an open link", "invitation": "by personal invitation", "prolific": "on Prolific"}


def methods_paragraph(study: Study, agreement: Table, order: Table) -> str:
    if not study.size["answers"]:
        return "There are no answers to describe."
    parts = [
        "These are interim results of a campaign that is still open." if study.interim else "",
        _design(study),
        *_people(study),
        _selection(study),
    ]
    if study.campaign.kind == Campaign.Kind.RATING:
        parts += [_scoring(study), _tests(study), order_verdict(order)]
    parts += [_agreement(agreement), f"Results were computed with Enrich (signature {study.signature})."]
    return " ".join(filter(None, parts))


def _design(study: Study) -> str:
    size, pages, ratings = study.size, study.pages, study.ratings
    groups = Counter(ratings.participants[code].group or "others" for code in np.unique(pages["rater"]))
    raters = counted(size["raters"], "rater")
    if len(groups) > 1:
        raters += f" ({', '.join(f'{group}: {n}' for group, n in groups.most_common())})"
    if study.campaign.kind != Campaign.Kind.RATING:
        task = (
            "marked the words that describe"
            if study.campaign.kind == "highlighting"
            else "judged whether the text refers to"
        )
        return sentence(
            f"in all, {raters} {task} something visible in the picture, for "
            f"{counted(size['items'], 'paragraph-picture pair')} ({counted(size['pages'], 'judgement')})"
        )
    books = {ratings.sections[code].book for code in np.unique(pages["section"])} - {""}
    systems = listing([system_label(ratings.systems[code]) for code in np.unique(pages["system"])])
    per_section = np.bincount(np.unique(np.c_[pages["section"], pages["rater"]], axis=0)[:, 0])
    fewest, most = per_section[per_section > 0].min(), per_section.max()
    repeated = int(pages["repeated"].sum())
    text = sentence(
        f"in all, {raters} rated the pictures that {counted(size['systems'], 'system')} ({systems}) chose for "
        f"{counted(size['sections'], 'section')}" + (f" of {counted(len(books), 'book')}" if books else "")
    )
    text += (
        f" Each section had {f'{fewest} to {most} raters' if fewest < most else counted(int(most), 'rater')}, who saw "
        f"one page per system, giving {counted(size['pages'], 'page')}"
        + (f" ({repeated:,} of them repeated)" if repeated else "")
        + f" and {counted(size['answers'], 'answer')}."
    )
    if not any(campaign.imported for campaign in study.campaigns):
        text += " Raters were blind to the systems, whose order was balanced with a Williams design."
    if any(system.get("left_out") for campaign in study.campaigns for system in campaign.systems):
        text += " Systems that chose more pictures for a section than another showed only as many as it did."
    return text


def _people(study: Study) -> list[str]:
    live = [campaign for campaign in study.campaigns if not campaign.imported]
    parts = []
    if live and len(live) == len(study.campaigns):
        routes = listing(sorted({RECRUITED[campaign.recruitment] for campaign in live}))
        rewards = sorted({f"{campaign.reward} {campaign.currency}" for campaign in live if campaign.reward})
        parts.append(
            f"They were recruited {routes}" + (f" and offered {' or '.join(rewards)} each." if rewards else ".")
        )
    kept = set(study.pages["id"].tolist())
    timed = Page.objects.filter(campaign__in=study.campaigns).values_list("pk", "seconds")
    if seconds := [spent for pk, spent in timed if pk in kept and spent is not None]:
        parts.append(f"The median time on a page was {median(seconds):,.0f} seconds.")
    people = Participant.objects.filter(campaign__in=study.campaigns)
    if excluded := people.filter(excluded=True, pages_done__gt=0).count():
        parts.append(f"The answers of {counted(excluded, 'further rater')} were excluded.")
    if screened := people.filter(state=Participant.State.SCREENED_OUT).count():
        parts.append(f"The checks screened out {counted(screened, 'participant')}.")
    return parts


def _selection(study: Study) -> str:
    parts = [f"pooled {counted(len(study.campaigns), 'campaign')}"] if len(study.campaigns) > 1 else []
    for name, values in study.filters.items():
        if name == "leave_out":
            parts.append(f"left out {listing([LEAVE_OUT[value].lower() for value in values])}")
        elif name != "pool":
            parts.append(f"kept only the {FILTERS[name].title.lower()} {' or '.join(values)}")
    return f"We {listing(parts)}." if parts else ""


def _scoring(study: Study) -> str:
    by_scale: dict[str, list[str]] = {}
    for question in study.scored_questions:
        by_scale.setdefault(_scale(question), []).append(question_label(question.key).lower())
    scores = np.concatenate([[], *(study.answers(question).score for question in study.scored_questions)])
    if not len(scores):
        return ""
    scales = "; ".join(f"{listing(questions)}: {scale}" for scale, questions in by_scale.items())
    return (
        f"Answers were scored so that higher is better ({scales}); the {np.isnan(scores).mean():.1%} that had no "
        "score, such as “undecided”, were left out, and the rest were averaged per page."
    )


def _scale(question: Question) -> str:
    steps = sorted((choice.score, choice.value) for choice in question.choices if choice.score is not None)
    if len(steps) > 4:
        return f"from {steps[0][0]:g} to {steps[-1][0]:g}"
    return ", ".join(f"{value} = {score:g}" for score, value in steps)


def _tests(study: Study) -> str:
    tests = [pair.by_section for comparison in study.comparisons.values() for pair in comparison.pairs]
    clustered = any(test and test.clustered_by_rater for test in tests)
    primary = primary_result(study)
    return (
        "We report Welch's t-test on page means, but since pages share sections and raters, significance rests on "
        "a two-sided paired t-test on section means"
        + (
            ", with standard errors clustered by section and by rater and a conservative Satterthwaite approximation"
            if clustered
            else ""
        )
        + ", with Holm's correction over the pairs of each question (α = 0.05)."
        + (f" The primary comparison, fixed before launch, was {primary['title']}." if primary else "")
    )


def _agreement(table: Table) -> str:
    figures = [
        f"{row['alpha']:.2f} on {row['aspect'] or row['label'].lower()} "
        f"({row['level']}; all raters agreed on {row['unanimous']:.0%})"
        for row in table.rows
        if row["alpha"] is not None and row["aspect"] in ("", "sentences", "words")
    ]
    return f"Krippendorff's α was {listing(figures)}." if figures else "Agreement between raters is undefined."
