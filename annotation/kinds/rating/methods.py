"""What the methods paragraph says about a rating campaign. Sentences with nothing to say are empty."""

from math import floor

import numpy as np

from annotation.models.campaigns import Campaign
from annotation.rating import short_protocol
from annotation.results.budgets import budgets_differ
from annotation.results.methods_raters import describe_raters
from annotation.results.ratings import IMPLIED, NO_POSITION
from annotation.results.study import Study
from annotation.results.verdicts import primary_result
from annotation.results.wording import counted, listing, question_label, sentence, system_label
from annotation.stats.sequential import MIXTURE_SHARE
from annotation.stats.ttests import FEWEST_SECTIONS
from annotation.tasks.questions import Question


def design(study: Study) -> list[str]:
    pages = study.pages
    names = listing([system_label(study.ratings.systems[code]) for code in np.unique(pages["system"])])
    systems = f"{counted(study.size['systems'], 'system')} ({names})"
    sections = counted(study.size["sections"], "section")
    books = {study.ratings.sections[code].book for code in np.unique(pages["section"])}
    if all(books):
        sections += f" of {counted(len(books), 'book')}"

    visits = np.unique(np.column_stack([pages["section"], pages["rater"]]), axis=0)
    _, per_section = np.unique(visits[:, 0], return_counts=True)
    fewest = int(per_section.min())
    most = int(per_section.max())
    raters = f"{fewest} to {most} raters" if fewest < most else counted(most, "rater")

    total = counted(study.size["pages"], "page")
    answers = counted(study.size["answers"], "answer")
    repeated = int(pages["repeated"].sum())
    if repeated:
        total += f" ({repeated:,} of them repeated)"
    short, _ = pages_by_protocol(study)
    what_a_page_is = "is one rater's answers on one system's pictures" if short else "showed one system's pictures"
    return [
        f"In all, {describe_raters(study)} rated the pictures that {systems} chose for {sections}.",
        f"Each section had {raters}.",
        "Not every system was rated on every section." if study.uneven else "",
        f"A page {what_a_page_is}; the analysis has {total} and {answers}.",
        *_short_protocol(study),
    ]


def pages_by_protocol(study: Study) -> tuple[int, int]:
    """How many kept pages there are of the short protocol, and of the paper's."""
    short = int((study.pages["position"] == NO_POSITION).sum())
    return short, study.size["pages"] - short


def _short_protocol(study: Study) -> list[str]:
    short, paper = pages_by_protocol(study)
    if not short:
        return []
    sentences = []
    if paper:
        sentences.append(
            f"The ratings come from two protocols: {counted(paper, 'page')} from that of Singh, Zouhar and Sachan "
            f"(2023), in which each system's pictures are judged in full, and {short:,} from a short one."
        )
    sentences.append(
        "In the short protocol, a rater judged each different picture once (in each subsection that it was placed in), "
        "and the answer counted for every system that showed it there."
    )
    implied = []
    if any(question.key in short_protocol.REDUNDANCY for question in study.questions):
        sentences.append(
            "Redundancy was then marked on each different set of pictures, shown side by side; "
            "a picture left unmarked counted as not redundant."
        )
        implied.append("a first picture was not redundant")
    if short_protocol.implies_relevance(study.questions):
        implied.append("a picture relevant to its subsection was relevant to the section")
    if implied:
        sentences.append(f"It was taken without asking that {', and that '.join(implied)}.")
    return [*sentences, _shared_and_implied(study)]


def _shared_and_implied(study: Study) -> str:
    answers = study.ratings.answers
    given = int(answers["is_real"][study.kept].sum())
    implied = int((answers["judgement"][study.kept] == IMPLIED).sum())
    copies = study.size["answers"] - given - implied
    return (
        f"Of the answers, raters gave {given:,}, a further {copies:,} share one of those, and {implied:,} are implied; "
        "agreement rests on the first kind alone."
    )


def presentation(study: Study) -> list[str]:
    """What is known only of the campaigns that ran here, and said only if all kept answers are theirs."""
    campaigns = _campaigns_with_answers(study)
    if any(campaign.imported for campaign in campaigns) or study.size["systems"] < 2:
        return []
    short, paper = pages_by_protocol(study)
    sentences = []
    if paper:
        where = " in the paper's protocol" if short else ""
        sentences.append(f"Raters were blind to the systems, whose order{where} was assigned from a Williams design.")
    if short:
        sentences.append(
            f"Raters{' in the short protocol' if paper else ''} were blind to which systems, and how many, chose "
            "a picture when they judged it. The order of a subsection's pictures, and that of the sets, "
            "was assigned from a Williams design."
        )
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


def scoring(study: Study) -> str:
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


def tests(study: Study) -> list[str]:
    pairs = []
    for comparison in study.comparisons.values():
        pairs += comparison.pairs
    if not pairs:
        return []
    deciding = [pair.deciding_test for pair in pairs if pair.deciding_test]
    sentences = []
    if any(pair.welch for pair in pairs):
        sentences.append("We report Welch's t-test on page means, which ignores that pages share sections and raters.")
    if deciding:
        test = "significance rests on a two-sided paired t-test on section means"
        if any(each.clustered_by_rater for each in deciding):
            test += ", with standard errors clustered by section and by rater"
            test += " and a conservative Satterthwaite approximation"
        sentences.append(sentence(f"{test}, with Holm's correction over the pairs of each question (α = 0.05)"))
        sentences += _repeated_looks(study)
    untested = len(pairs) - len(deciding)
    if untested:
        sentences.append(
            f"Of {counted(len(pairs), 'comparison')}, {untested:,} had no test of significance, which "
            f"needs {counted(FEWEST_SECTIONS, 'shared section')}, two raters and a usable spread between sections."
        )
    primary = primary_result(study)
    if primary:
        sentences.append(f"The primary comparison, fixed before launch, was {primary['title']}.")
    return sentences


def _repeated_looks(study: Study) -> list[str]:
    if study.progress is None:
        return []
    sentences = [
        "Because results were visible during data collection, p-values and intervals were adjusted for continuous "
        f"monitoring, with {MIXTURE_SHARE:.0%} of α given to a normal-mixture sequential t-test and the rest to a "
        "linear boundary that ends at the planned size."
    ]
    if study.progress < 1:
        sentences.append(f"The analysis holds {floor(100 * study.progress)}% of the planned ratings.")
    if study.campaign.settled_at:
        sentences.append("As fixed before launch, data collection stopped once the primary comparison was significant.")
    if study.ended_early:
        sentences.append("A gap that ends a study early tends to be overestimated.")
    return sentences
