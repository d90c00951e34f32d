"""The work of rating one section of the chosen runs, before any campaign is made from them."""

from collections import defaultdict
from math import ceil
from statistics import fmean

from annotation.kinds.rating.items import plan_sections
from annotation.kinds.rating.runs import ChosenRuns
from annotation.kinds.sections import choose_sections
from annotation.models.campaigns import Campaign
from annotation.rating.short_protocol import (
    RELEVANT_SHARE,
    SECONDS_PER_ANSWER,
    WORDS_PER_MINUTE,
    Placed,
    paper_answer_count,
    plan_section,
)
from annotation.tasks.design import Design, Workload
from annotation.tasks.items import NewItem
from annotation.tasks.quality import count_words
from annotation.tasks.questions import Question, parse_questions
from enrich_site.progress import SILENT

MOST_SECTIONS_COUNTED = 40


def workload_of(campaign: Campaign, design: Design) -> Workload:
    """The means are over sections from all parts of the books. Raises `InputError` if the runs cannot be rated."""
    runs = ChosenRuns(design.runs)
    sections = choose_sections(runs.usable_sections(design.equal_budgets), design, campaign.seed)
    step = ceil(len(sections) / MOST_SECTIONS_COUNTED)
    items = plan_sections(runs, sections[::step], design.equal_budgets, SILENT).items
    questions = parse_questions(campaign.questions)
    answers = fmean(_count_answers(item, questions, campaign.is_short) for item in items)
    words = fmean(_count_words(item) for item in items)
    return Workload(
        sections=len(sections),
        systems=len(runs.system_names),
        answers=answers,
        reading_minutes=words / WORDS_PER_MINUTE,
        rating_minutes=answers * SECONDS_PER_ANSWER / 60,
    )


def _count_answers(item: NewItem, questions: list[Question], is_short: bool) -> float:
    subsection_keys = [subsection["key"] for subsection in item.passage.subsections]
    pictures = defaultdict(list)
    for picture in item.pictures:
        pictures[picture.system].append(Placed(subsection_keys.index(picture.subsection), picture.image_id))
    if is_short:
        return plan_section(pictures, questions).answer_count(RELEVANT_SHARE)
    return paper_answer_count(pictures, questions)


def _count_words(item: NewItem) -> int:
    return sum(count_words(subsection["html"]) for subsection in item.passage.subsections)
