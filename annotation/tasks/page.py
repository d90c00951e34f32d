"""One page of work: what it shows, what it asks, and how its answers are read.

Fields are named by a picture's place on the page, never by an id, which could tell systems apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

from django.utils.translation import gettext

from annotation.models.answers import Answer, Page
from annotation.models.items import ItemPicture, Passage
from annotation.tasks.fields import FieldValues, FormData, QuestionField, read_fields, unanswered
from annotation.tasks.quality import count_words
from annotation.tasks.questions import BROKEN, FLAG, REPORT_QUESTION, Choice, Question
from annotation.tasks.spans import TextSpan
from annotation.tasks.translation import translated
from enrich_site.errors import InputError

CHECK_FIELD = "check"


def refuse_if_missing(missing: Sequence[QuestionField]) -> None:
    if missing:
        question = translated(missing[0].question.text)
        raise InputError(gettext("This still needs an answer: “%(question)s”") % {"question": question})


@dataclass(frozen=True)
class PracticeFeedback:
    """A rater's answer to one question of the practice item, beside the researcher's."""

    question: str
    given: str
    expected: str
    agrees: bool


@dataclass
class TaskPage:
    """A picture beside a text, with the campaign's questions. A kind of task subclasses it to show or ask more."""

    template: ClassVar[str] = "annotation/rater_pages/_picture_and_text.html"
    script: ClassVar[str] = "js/rater/task.js"
    # If set, the campaign's first question has this key, and buttons in the bottom bar answer it.
    main_question_key: ClassVar[str] = ""
    # Whether questions of the scope "global" wait until the others are answered.
    has_second_pass: ClassVar[bool] = False
    shows_earlier_pictures: ClassVar[bool] = False
    noun: ClassVar[str] = ""  # if it is not the kind's `page_noun`

    passage: Passage
    item_pictures: list[ItemPicture]
    questions: list[Question]
    system: str = ""
    check: Question | None = None  # an attention check
    guess: list[TextSpan] = field(default_factory=list)  # a model's, if raters are shown it

    @cached_property
    def fields(self) -> list[QuestionField]:
        fields = self.own_fields()
        if self.check:
            fields.append(QuestionField(CHECK_FIELD, replace(self.check, scope="page", required=True)))
        return fields

    def own_fields(self) -> list[QuestionField]:
        """All but the attention check: each picture's questions, then those about the whole page."""
        fields = []
        picture_questions = [question for question in [*self.questions, REPORT_QUESTION] if question.scope != "page"]
        for index in range(len(self.item_pictures)):
            for question in picture_questions:
                asked = QuestionField(f"{index}.{question.key}", question, index)
                fields.append(asked if self.has_second_pass else asked.in_first_pass())
        for question in self.questions:
            if question.scope == "page":
                fields.append(QuestionField(f"page.{question.key}", question))
        return fields

    @property
    def field_names(self) -> list[str]:
        """All that a draft of this page can hold."""
        return [field.name for field in self.fields]

    @cached_property
    def main_field(self) -> QuestionField | None:
        for candidate in self.fields:
            if candidate.name == f"0.{self.main_question_key}":
                return candidate
        return None

    @property
    def answer_buttons(self) -> Sequence[Choice]:
        return self.main_field.question.choices if self.main_field else ()

    # Reading a form

    def read(self, posted: FormData) -> FieldValues:
        """The answers given so far. Raises `InputError` for what could not have come from the page."""
        return read_fields(self.fields, posted)

    def read_complete(self, posted: FormData) -> FieldValues:
        """As `read`, and raises `InputError` if a required answer is missing."""
        values = self.read(posted)
        refuse_if_missing(self.missing(values))
        return self.without_implied(values)

    def without_implied(self, values: FieldValues) -> FieldValues:
        """Drop what was answered before another answer made it needless."""
        implied = {field.name for field in self.fields if field.follows(values)}
        return {name: value for name, value in values.items() if name not in implied}

    def missing(self, values: FieldValues) -> list[QuestionField]:
        """The required fields that have no value. Nobody has to judge a picture that they reported as broken."""
        return [field for field in unanswered(self.fields, values) if values.get(f"{field.picture}.{FLAG}") != BROKEN]

    # Merging the drafts of several tabs

    def merge_field(self, name: str, old: list[str], new: list[str], touched: set[str]) -> list[str]:
        """A field's values, with the `touched` choices as they are in `new` and the others as in `old`."""
        kept = [choice for choice in old if choice not in touched]
        ticked = [choice for choice in new if choice in touched]
        return kept + ticked

    def drop_contradictions(self, merged: dict[str, list[str]]) -> None:
        """Remove from a merged draft the fields that another field rules out."""

    # Storing

    def store_details(self, answer: Answer, values: FieldValues) -> None:
        """Store what belongs to this new answer beside its value."""

    def stored_details(self, stored: Page) -> FieldValues:
        """What `store_details` stored for a submitted page, as the values of fields."""
        return {}

    # Quality

    def words_to_read(self) -> int:
        """What a careful rater reads before the first answer on this item."""
        texts = [self.passage.text]
        for subsection in self.passage.subsections:
            texts.append(subsection["html"])
        return count_words(" ".join(texts))

    def answer_patterns(self, values: FieldValues) -> list[str]:
        """For each picture, its scored answers as one string. A long run of equal ones raises a flag."""
        patterns = [""] * len(self.item_pictures)
        for asked in self.fields:
            if asked.picture is not None and asked.question.scored:
                patterns[asked.picture] += "/" + values.get(asked.name, "")
        return patterns

    def marks_whole_paragraph(self, values: FieldValues) -> bool:
        return False

    # Practice

    def practice_feedback(self, practice: dict[str, Any], values: FieldValues) -> list[PracticeFeedback]:
        """One row for each question to which `Campaign.practice` has a right answer."""
        right_answers = practice.get("answers", {})
        rows = []
        for question in self.questions:
            expected = right_answers.get(question.key)
            if not expected:
                continue
            given = values.get(f"0.{question.key}", "")
            row = PracticeFeedback(question.text, question.label(given), question.label(expected), given == expected)
            rows.append(row)
        return rows
