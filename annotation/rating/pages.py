"""Which page a task is at, and what is on it."""

from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.models.participants import Participant, Task
from annotation.rating import allocation
from annotation.rating.orders import order_of_systems
from annotation.tasks import quality
from annotation.tasks.kind import kind_of
from annotation.tasks.page import TaskPage
from annotation.tasks.questions import Question, parse_questions
from annotation.tasks.spans import snap


def pages_per_task(campaign: Campaign) -> int:
    """One for each system, or just one if the campaign has no systems."""
    return len(campaign.systems) or 1


def pages_each(campaign: Campaign) -> int:
    """The most pages that one rater does."""
    return allocation.items_each(campaign) * pages_per_task(campaign)


def page_key(task: Task) -> str:
    """Sent with each form, so that it can never be taken for the answers to a later page."""
    return f"{task.pk}.{task.position}"


def is_on_screen(task: Task, key: str) -> bool:
    """Whether `key` names the page that this task's rater is working on."""
    is_working = task.participant.state == Participant.State.ACTIVE
    return is_working and task.shown_at is not None and key == page_key(task)


def current_page(task: Task) -> TaskPage:
    campaign = task.participant.campaign
    item = task.item
    shows_guess = campaign.show_guess and item.guess
    return kind_of(campaign).page_class(
        passage=item.passage,
        item_pictures=pictures_on(task),
        questions=parse_questions(campaign.questions),
        system=system_on(task),
        check=_attention_check_for(task.participant),
        guess=snap(item.passage.text, item.guess or []) if shows_guess else [],
    )


def practice_page(campaign: Campaign) -> TaskPage:
    """The practice item. It asks the questions of the first pass, and its answers are never stored."""
    kind = kind_of(campaign)
    questions = parse_questions(campaign.questions)
    return kind.page_class(
        passage=kind.practice_passage(campaign.practice.get("text", "")),
        item_pictures=[ItemPicture()],
        questions=[question for question in questions if question.scope == "local"],
    )


def system_on(task: Task) -> str:
    """The name of the system whose pictures the current page shows; empty if the campaign has no systems."""
    campaign = task.participant.campaign
    if not campaign.systems:
        return ""
    order = order_of_systems(campaign.system_names, task.item.position, task.seat, campaign.raters_per_item)
    return order[task.position - 1]


def pictures_on(task: Task) -> list[ItemPicture]:
    """The pictures of the current page, in reading order."""
    subsection_order = {subsection["key"]: index for index, subsection in enumerate(task.item.passage.subsections)}

    def reading_order(picture: ItemPicture) -> tuple[int, int, int]:
        return subsection_order.get(picture.subsection, 0), picture.position, picture.pk

    pictures = ItemPicture.objects.filter(item=task.item_id, system=system_on(task))
    return sorted(pictures, key=reading_order)


def _attention_check_for(participant: Participant) -> Question | None:
    """The check, if any, that goes on the person's next page."""
    checks = participant.campaign.attention_checks
    index = quality.attention_check(participant.pages_done + 1, pages_each(participant.campaign), len(checks))
    if index is None:
        return None
    return Question.parse(checks[index])
