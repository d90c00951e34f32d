"""Which page a task is at, and what is on it."""

from collections.abc import Iterable

from annotation.models.campaigns import Campaign
from annotation.models.items import Item, ItemPicture
from annotation.models.participants import Participant, Task
from annotation.rating import allocation
from annotation.rating.orders import order_of_systems
from annotation.rating.short_pages import PicturesPage, SetsPage, ShortSection
from annotation.rating.short_protocol import REDUNDANCY, Turn
from annotation.tasks import quality
from annotation.tasks.kind import kind_of
from annotation.tasks.page import TaskPage
from annotation.tasks.questions import Question, parse_questions
from annotation.tasks.spans import snap

SHORT_PAGES = (PicturesPage, SetsPage)


def pages_per_task(campaign: Campaign) -> int:
    """At most. In the paper's protocol it is one for each system, or just one if the campaign has no systems."""
    if campaign.is_short:
        return len(SHORT_PAGES)
    return len(campaign.systems) or 1


def pages_each(campaign: Campaign) -> int:
    """The most pages that one rater does."""
    return allocation.items_each(campaign) * pages_per_task(campaign)


def pages_behind(task: Task) -> int:
    """How many of `pages_each` lie before the task's current page, counting those that had nothing to ask."""
    participant = task.participant
    return participant.tasks_done * pages_per_task(participant.campaign) + task.position - 1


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
    if campaign.is_short:
        section = short_section(task)
        return SHORT_PAGES[task.position - 1](
            passage=item.passage,
            item_pictures=section.card_pictures,
            questions=section.plan.questions,
            check=_attention_check_for(task.participant),
            section=section,
        )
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
    """The practice item, whose answers are never stored."""
    kind = kind_of(campaign)
    return kind.page_class(
        passage=kind.practice_passage(campaign.practice.get("text", "")),
        item_pictures=[ItemPicture()],
        questions=practice_questions(campaign),
    )


def practice_questions(campaign: Campaign) -> list[Question]:
    """Those that a task asks about one picture and the text beside it."""
    questions = [question for question in parse_questions(campaign.questions) if question.scope == "local"]
    if campaign.is_short:
        return [question for question in questions if question.key not in REDUNDANCY]
    return questions


def system_on(task: Task) -> str:
    """The name of the system whose pictures the current page shows; empty if the campaign has no systems."""
    campaign = task.participant.campaign
    if not campaign.systems:
        return ""
    order = order_of_systems(campaign.system_names, task.item.position, task.seat, campaign.raters_per_item)
    return order[task.position - 1]


def pictures_on(task: Task) -> list[ItemPicture]:
    """The pictures of the current page, in the order shown."""
    if task.participant.campaign.is_short:
        return short_section(task).card_pictures
    return _in_reading_order(task.item, ItemPicture.objects.filter(item=task.item_id, system=system_on(task)))


def short_section(task: Task) -> ShortSection:
    campaign = task.participant.campaign
    return plan_item(campaign, task.item, task.seat, ItemPicture.objects.filter(item=task.item_id))


def plan_item(campaign: Campaign, item: Item, seat: int, pictures: Iterable[ItemPicture]) -> ShortSection:
    """What the short protocol asks of this seat. `pictures` are all of the item's."""
    pictures_of: dict[str, list[ItemPicture]] = {system: [] for system in campaign.system_names}
    for picture in _in_reading_order(item, pictures):
        pictures_of[picture.system].append(picture)
    turn = Turn(item.position, seat, campaign.raters_per_item)
    return ShortSection.of(item.passage, pictures_of, parse_questions(campaign.questions), turn)


def _in_reading_order(item: Item, pictures: Iterable[ItemPicture]) -> list[ItemPicture]:
    subsection_order = {subsection["key"]: index for index, subsection in enumerate(item.passage.subsections)}

    def reading_order(picture: ItemPicture) -> tuple[int, int, int]:
        return subsection_order.get(picture.subsection, 0), picture.position, picture.pk

    return sorted(pictures, key=reading_order)


def _attention_check_for(participant: Participant) -> Question | None:
    """The check, if any, that goes on the person's next page."""
    checks = participant.campaign.attention_checks
    index = quality.attention_check(participant.pages_done + 1, pages_each(participant.campaign), len(checks))
    if index is None:
        return None
    return Question.parse(checks[index])
