"""A page's fields with their values, grouped as the templates show them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.urls import reverse

from annotation.models.participants import Task
from annotation.tasks.fields import FieldValues, QuestionField
from annotation.tasks.page import TaskPage
from annotation.tasks.questions import FLAG, MAX_TEXT, SEPARATOR, Question


@dataclass(frozen=True)
class ShownField:
    name: str
    question: Question
    value: str
    chosen: list[str]
    max_length: int = MAX_TEXT

    @property
    def input_type(self) -> str:
        return "checkbox" if self.question.kind == "multiple" else "radio"


@dataclass
class ShownPicture:
    number: int  # from 1
    url: str
    subsection: str
    earlier_urls: Sequence[str]
    first_pass: list[ShownField] = field(default_factory=list)
    second_pass: list[ShownField] = field(default_factory=list)
    report: ShownField | None = None


@dataclass
class PageLayout:
    pictures: list[ShownPicture]
    closing: list[ShownField] = field(default_factory=list)  # the questions about the whole page
    main: ShownField | None = None  # the question that the buttons answer


def show_field(asked: QuestionField, values: FieldValues) -> ShownField:
    value = values.get(asked.name, "")
    return ShownField(asked.name, asked.question, value, value.split(SEPARATOR))


def lay_out(page: TaskPage, values: FieldValues, urls: Sequence[str]) -> PageLayout:
    """`values` are the answers so far, and `urls` the addresses of the page's pictures."""
    layout = PageLayout(pictures=[])
    for index, picture in enumerate(page.item_pictures):
        layout.pictures.append(ShownPicture(index + 1, urls[index], picture.subsection, urls[:index]))

    for asked in page.fields:
        shown = show_field(asked, values)
        if asked is page.main_field:
            layout.main = shown
        elif asked.picture is None:
            layout.closing.append(shown)
        elif asked.question.key == FLAG:
            layout.pictures[asked.picture].report = shown
        elif asked.question.scope == "global":
            layout.pictures[asked.picture].second_pass.append(shown)
        else:
            layout.pictures[asked.picture].first_pass.append(shown)
    return layout


def picture_urls(task: Task, page: TaskPage) -> list[str]:
    """A picture is addressed by its place in this person's work, which says nothing of its system or its file."""
    urls = []
    for index in range(len(page.item_pictures)):
        urls.append(reverse("rating:picture", args=[task.participant.token, task.pk, task.position, index]))
    return urls
