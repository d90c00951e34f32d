"""The work of rating one section of a campaign, or of the chosen runs before any campaign is made from them."""

from collections import defaultdict
from collections.abc import Iterable
from math import ceil
from statistics import fmean

from annotation.kinds.rating.items import plan_sections
from annotation.kinds.rating.runs import ChosenRuns
from annotation.kinds.sections import choose_sections
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture, Passage
from annotation.rating.short_protocol import (
    RELEVANT_SHARE,
    SECONDS_PER_ANSWER,
    WORDS_PER_MINUTE,
    Placed,
    paper_answer_count,
    plan_section,
)
from annotation.tasks.design import Design, Workload
from annotation.tasks.items import NewItemPicture, NewPassage
from annotation.tasks.quality import count_words
from annotation.tasks.questions import Question, parse_questions
from enrich_site.progress import SILENT

MOST_SECTIONS_COUNTED = 40
SECTIONS_IN_ESTIMATE = 20


def workload_of(campaign: Campaign, design: Design) -> Workload:
    """The means are over sections from all parts of the books. Raises `InputError` if the runs cannot be rated."""
    runs = ChosenRuns(design.runs)
    sections = choose_sections(runs.usable_sections(design.equal_budgets), design, campaign.seed)
    step = ceil(len(sections) / MOST_SECTIONS_COUNTED)
    items = plan_sections(runs, sections[::step], design.equal_budgets, SILENT).items
    questions = parse_questions(campaign.questions)
    answers = fmean(_count_answers(item.passage, item.pictures, questions, campaign.is_short) for item in items)
    words = fmean(_count_words(item.passage) for item in items)
    return Workload(
        sections=len(sections),
        systems=len(runs.system_names),
        answers=answers,
        reading_minutes=words / WORDS_PER_MINUTE,
        rating_minutes=answers * SECONDS_PER_ANSWER / 60,
    )


def minutes_per_section(campaign: Campaign) -> float:
    """The time to read one of a campaign's sections and answer on it, as a mean over the first ones."""
    questions = parse_questions(campaign.questions)
    items = campaign.items.order_by("position").select_related("passage").prefetch_related("item_pictures")
    minutes = []
    for item in items[:SECTIONS_IN_ESTIMATE]:
        answers = _count_answers(item.passage, item.item_pictures.all(), questions, campaign.is_short)
        minutes.append(_count_words(item.passage) / WORDS_PER_MINUTE + answers * SECONDS_PER_ANSWER / 60)
    return fmean(minutes) if minutes else 0


def _count_answers(
    passage: Passage | NewPassage,
    shown: Iterable[ItemPicture | NewItemPicture],
    questions: list[Question],
    is_short: bool,
) -> float:
    numbers = {subsection["key"]: index for index, subsection in enumerate(passage.subsections)}
    pictures = defaultdict(list)
    for picture in sorted(shown, key=lambda picture: (numbers[picture.subsection], picture.position)):
        pictures[picture.system].append(Placed(numbers[picture.subsection], picture.image_id or ""))
    if is_short:
        return plan_section(pictures, questions).answer_count(RELEVANT_SHARE)
    return paper_answer_count(pictures, questions)


def _count_words(passage: Passage | NewPassage) -> int:
    return sum(count_words(subsection["html"]) for subsection in passage.subsections)
