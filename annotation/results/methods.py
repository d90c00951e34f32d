"""A methods paragraph, filled with the study's own numbers."""

from collections import Counter

import numpy as np

from annotation.models.campaigns import Campaign
from annotation.rating.questions import Question
from annotation.results.comparison import budgets_differ
from annotation.results.figures import order_verdict
from annotation.results.methods_raters import about_raters, counted_raters
from annotation.results.selection import FILTERS
from annotation.results.study import Study
from annotation.results.tables import Table
from annotation.results.verdicts import primary_result
from annotation.results.wording import counted, listing, question_label, sentence, system_label
from annotation.stats.ttests import FEWEST_SECTIONS

TASKS = {"highlighting": "marked the words that describe", "screening": "judged whether the text refers to"}


def methods_paragraph(study: Study, agreement: Table, order: Table) -> str:
    if not study.size["answers"]:
        return "There are no answers to describe."
    is_rating = study.campaign.kind == Campaign.Kind.RATING
    parts = ["These are interim results of a campaign that has not closed."] if study.interim else []
    parts += [*_rating_design(study), *_presentation(study)] if is_rating else _pair_design(study)
    parts += [*about_raters(study), _selection(study)]
    if is_rating:
        parts += [_scoring(study), *_tests(study), order_verdict(order)]
    parts += [_agreement(agreement), f"Results were computed with Enrich (signature {study.signature})."]
    return " ".join(filter(None, parts))


def _raters(study: Study) -> str:
    groups = Counter(rater.group or "others" for rater in counted_raters(study))
    raters = counted(study.size["raters"], "rater")
    if len(groups) > 1:
        raters += f" ({', '.join(f'{group}: {n}' for group, n in groups.most_common())})"
    return raters


def _pair_design(study: Study) -> list[str]:
    pairs = counted(study.size["items"], "paragraph-picture pair")
    judgements = counted(study.size["pages"], "judgement")
    task = TASKS[study.campaign.kind]
    sentences = [f"In all, {_raters(study)} {task} something visible in the picture, for {pairs} ({judgements})."]
    whole = int(study.pages["whole_paragraph"].sum())
    if whole:
        sentences.append(f"Agreement leaves out {counted(whole, 'judgement')} that marked the whole paragraph.")
    return sentences


def _rating_design(study: Study) -> list[str]:
    pages = study.pages
    names = listing([system_label(study.ratings.systems[code]) for code in np.unique(pages["system"])])
    systems = f"{counted(study.size['systems'], 'system')} ({names})"
    sections = counted(study.size["sections"], "section")
    books = {study.ratings.sections[code].book for code in np.unique(pages["section"])}
    if all(books):
        sections += f" of {counted(len(books), 'book')}"

    readings = np.unique(np.c_[pages["section"], pages["rater"]], axis=0)
    per_section = np.unique(readings[:, 0], return_counts=True)[1]
    fewest = int(per_section.min())
    most = int(per_section.max())
    raters = f"{fewest} to {most} raters" if fewest < most else counted(most, "rater")

    total = counted(study.size["pages"], "page")
    answers = counted(study.size["answers"], "answer")
    repeated = int(pages["repeated"].sum())
    if repeated:
        total += f" ({repeated:,} of them repeated)"
    return [
        f"In all, {_raters(study)} rated the pictures that {systems} chose for {sections}.",
        f"Each section had {raters}.",
        "Not every system was rated on every section." if study.uneven else "",
        f"A page showed one system's pictures; the analysis has {total} and {answers}.",
    ]


def _presentation(study: Study) -> list[str]:
    """What is known only of the campaigns that ran here, and said only if all kept answers are theirs."""
    campaigns = _campaigns_with_answers(study)
    if any(campaign.imported for campaign in campaigns) or study.size["systems"] < 2:
        return []
    sentences = ["Raters were blind to the systems, whose order was assigned from a Williams design."]
    if budgets_differ(study):
        sentences.append("The systems showed different numbers of pictures.")
    elif any(_was_trimmed(campaign) for campaign in campaigns):
        sentences.append("Each system was limited to as many pictures for a section as the one that chose fewest.")
    return sentences


def _was_trimmed(campaign: Campaign) -> bool:
    return any(system.get("left_out") for system in campaign.systems)


def _campaigns_with_answers(study: Study) -> list[Campaign]:
    ids = {study.ratings.participants[code].campaign for code in np.unique(study.pages["participant"])}
    return [campaign for campaign in study.campaigns if campaign.pk in ids]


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


def _scoring(study: Study) -> str:
    by_scale: dict[str, list[str]] = {}
    answers = 0
    unscored = 0
    for question in study.scored_questions:
        scores = study.answers(question).score
        if len(scores):
            by_scale.setdefault(_scale(question), []).append(question_label(question.key).lower())
        answers += len(scores)
        unscored += int(np.isnan(scores).sum())
    if not answers:
        return ""
    scales = "; ".join(f"{listing(questions)}: {scale}" for scale, questions in by_scale.items())
    text = f"Answers were scored so that higher is better ({scales}) and averaged per page"
    if unscored:
        text += f", leaving out the {unscored / answers:.1%} that had no score, such as “undecided”"
    return f"{text}."


def _scale(question: Question) -> str:
    steps = sorted((choice.score, choice.value) for choice in question.choices if choice.score is not None)
    if len(steps) > 4:
        return f"from {steps[0][0]:g} to {steps[-1][0]:g}"
    return ", ".join(f"{value} = {score:g}" for score, value in steps)


def _tests(study: Study) -> list[str]:
    pairs = []
    for comparison in study.comparisons.values():
        pairs += comparison.pairs
    if not pairs:
        return []
    tests = [pair.deciding_test for pair in pairs if pair.deciding_test]
    sentences = []
    if any(pair.welch for pair in pairs):
        sentences.append("We report Welch's t-test on page means, which ignores that pages share sections and raters.")
    if tests:
        test = "significance rests on a two-sided paired t-test on section means"
        if any(each.clustered_by_rater for each in tests):
            test += ", with standard errors clustered by section and by rater"
            test += " and a conservative Satterthwaite approximation"
        sentences.append(sentence(f"{test}, with Holm's correction over the pairs of each question (α = 0.05)"))
    if len(tests) < len(pairs):
        sentences.append(
            f"Of {counted(len(pairs), 'comparison')}, {len(pairs) - len(tests):,} had no test of significance, which "
            f"needs {counted(FEWEST_SECTIONS, 'shared section')}, two raters and a usable spread between sections."
        )
    primary = primary_result(study)
    if primary:
        sentences.append(f"The primary comparison, fixed before launch, was {primary['title']}.")
    return sentences


def _agreement(table: Table) -> str:
    figures = [
        f"{row['alpha']:.2f} on {row['aspect'] or row['label'].lower()} "
        f"({row['level']}; all raters agreed on {row['unanimous']:.0%})"
        for row in table.rows
        if row["alpha"] is not None and row["aspect"] in ("", "sentences", "words")
    ]
    return f"Krippendorff's α was {listing(figures)}." if figures else "Agreement between raters is undefined."
