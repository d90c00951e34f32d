"""A page's fields with their values, in the active language and grouped as the templates show them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import get_language, gettext

from annotation.models.participants import Task
from annotation.tasks.fields import FieldValues, QuestionField
from annotation.tasks.page import TaskPage
from annotation.tasks.questions import FLAG, MAX_TEXT, SEPARATOR, Choice, Question
from annotation.tasks.translation import translated_question

# The most choices that fit on one line of a phone.
MOST_NUMBERS_IN_LINE = 11
MOST_WORDS_IN_LINE = 7


@dataclass(frozen=True)
class ShownField:
    name: str
    question: Question
    value: str
    follows_from: tuple[str, ...] = ()
    follows_value: str = ""
    max_length: int = MAX_TEXT

    @property
    def chosen(self) -> list[str]:
        return self.value.split(SEPARATOR)

    @property
    def input_type(self) -> str:
        return "checkbox" if self.question.kind == "multiple" else "radio"

    @cached_property
    def is_numbered(self) -> bool:
        """Whether its choices are numbers, each of which is then its own key."""
        return any(choice.label.isdecimal() for choice in self.question.choices)

    @property
    def is_scale(self) -> bool:
        """Whether its choices have an order, which one line shows."""
        most = MOST_NUMBERS_IN_LINE if self.is_numbered else MOST_WORDS_IN_LINE
        return self.question.scored and len(self.question.choices) <= most

    @property
    def html(self) -> str:
        """The question, for a page that shows it among others."""
        return _question_html(self, get_language())


@lru_cache(maxsize=256)
def _question_html(shown: ShownField, language: str) -> str:
    """Pair after pair has the same unanswered questions. `language` is the active one, and keys the cache."""
    return render_to_string("annotation/rater_pages/_question.html", {"field": shown})


@dataclass
class ShownPicture:
    number: int  # from 1
    url: str
    subsection: str
    subsection_number: int = 0  # in the passage, from 1
    subsection_title: str = ""
    earlier: Sequence["ShownPicture"] = ()  # empty unless the page shows them
    first_pass: list[ShownField] = field(default_factory=list)
    second_pass: list[ShownField] = field(default_factory=list)
    report: ShownField | None = None

    @cached_property
    def name(self) -> str:
        return gettext("Picture %(number)s") % {"number": self.number}

    @cached_property
    def enlarge_label(self) -> str:
        return gettext("Enlarge picture %(number)s") % {"number": self.number}

    @property
    def is_first_in_subsection(self) -> bool:
        return all(picture.subsection != self.subsection for picture in self.earlier)


@dataclass
class PageLayout:
    pictures: list[ShownPicture]
    closing: list[ShownField] = field(default_factory=list)  # the questions about the whole page
    main: ShownField | None = None  # the question that the buttons answer
    answer_buttons: Sequence[Choice] = ()

    @cached_property
    def has_second_pass(self) -> bool:
        return any(picture.second_pass for picture in self.pictures)


def show_field(asked: QuestionField, values: FieldValues) -> ShownField:
    question = translated_question(asked.question)
    return ShownField(asked.name, question, values.get(asked.name, ""), asked.follows_from, asked.follows_value)


def lay_out(page: TaskPage, values: FieldValues, urls: Sequence[str]) -> PageLayout:
    """`values` are the answers so far, and `urls` the addresses of the page's pictures."""
    layout = PageLayout(_show_pictures(page, urls))
    for asked in page.fields:
        shown = show_field(asked, values)
        if asked is page.main_field:
            layout.main = shown
            with_buttons = [choice.value for choice in page.answer_buttons]
            layout.answer_buttons = [choice for choice in shown.question.choices if choice.value in with_buttons]
        elif asked.picture is None:
            layout.closing.append(shown)
        elif asked.question.key == FLAG:
            layout.pictures[asked.picture].report = shown
        elif asked.question.scope == "global":
            layout.pictures[asked.picture].second_pass.append(shown)
        else:
            layout.pictures[asked.picture].first_pass.append(shown)
    return layout


def _show_pictures(page: TaskPage, urls: Sequence[str]) -> list[ShownPicture]:
    pictures: list[ShownPicture] = []
    for index, item_picture in enumerate(page.item_pictures):
        picture = ShownPicture(index + 1, urls[index], item_picture.subsection)
        for number, subsection in enumerate(page.passage.subsections, 1):
            if subsection["key"] == item_picture.subsection:
                picture.subsection_number = number
                picture.subsection_title = subsection["title"] or page.passage.title
        if page.shows_earlier_pictures:
            picture.earlier = list(pictures)
        pictures.append(picture)
    return pictures


def picture_urls(task: Task, page: TaskPage) -> list[str]:
    """A picture is addressed by its place in this person's work, which says nothing of its system or its file."""
    urls = []
    for index in range(len(page.item_pictures)):
        urls.append(reverse("rating:picture", args=[task.participant.token, task.pk, task.position, index]))
    return urls
