"""What a judge is asked about a section, and the storing of what it says. It is what the short protocol asks."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from django.db import transaction

from annotation.models.judges import Judge, JudgeAnswer, JudgePicture, JudgeReply, JudgeSection
from annotation.rating.short_protocol import NO_REPEATS, Placed, Turn, plan_section
from annotation.tasks.fields import FieldValues, QuestionField
from annotation.tasks.questions import FLAG, SEPARATOR, Question, parse_questions
from retrieval.models.images import Image

NO_ANSWER = ""  # the value of a reply that could not be used
REPEATS = "repeats"  # the key of the question about a set


class Shown(NamedTuple):
    subsection: int  # from 1
    image: Image


@dataclass(frozen=True)
class Ask:
    """One request: a picture or a set of them, and the questions about it. Nothing in it names a system."""

    pictures: list[Shown]
    fields: list[QuestionField]


class SectionQuestions:
    """A section's `asks`, and the `replies` that are stored for them, by the field's name."""

    def __init__(self, judge: Judge, section: JudgeSection) -> None:
        self.section = section
        self.questions = {question.key: question for question in questions_of(judge)}
        index_of = {subsection["key"]: index for index, subsection in enumerate(section.subsections)}
        pictures = list(section.pictures.select_related("image"))
        pictures.sort(key=lambda picture: (index_of[picture.subsection], picture.position))

        self.pictures_of: dict[str, list[JudgePicture]] = defaultdict(list)
        placed: dict[str, list[Placed]] = {name: [] for name in judge.campaign.system_names}
        for picture in pictures:
            self.pictures_of[picture.system].append(picture)
            placed[picture.system].append(Placed(index_of[picture.subsection], picture.image_id))
        self.plan = plan_section(placed, list(self.questions.values()), Turn(item=section.position))

        images = {picture.image_id: picture.image for picture in pictures}
        cards = [Shown(subsection + 1, images[image]) for subsection, image in self.plan.cards]
        self.asks = self._asks(cards)
        self.replies: FieldValues = dict(section.replies.values_list("field", "value"))

    def _asks(self, cards: list[Shown]) -> list[Ask]:
        asks = []
        about_pictures = [field for field in self.plan.picture_fields if field.question.key != FLAG]
        for index, card in enumerate(cards):
            asks.append(Ask([card], [field for field in about_pictures if field.picture == index]))
        for picture_set in self.plan.sets:
            fields = [picture_set.repeats] if picture_set.repeats else []
            fields += picture_set.fields
            asks.append(Ask([cards[index] for index in picture_set.cards], fields))
        return [ask for ask in asks if ask.fields]

    def open_fields(self, ask: Ask) -> list[QuestionField]:
        """Those that have no reply, and whose answer does not follow from another."""
        return [field for field in ask.fields if field.name not in self.replies and not field.follows(self.replies)]

    def store(self, replies: FieldValues) -> None:
        """Add replies. With the last, the section's answers are written."""
        self.replies = replies | self.replies
        rows = [JudgeReply(section=self.section, field=name, value=value) for name, value in replies.items()]
        with transaction.atomic():
            JudgeReply.objects.bulk_create(rows, ignore_conflicts=True)
            if any(self.open_fields(ask) for ask in self.asks):
                return
            # Of two jobs that finish one section, only the first writes.
            if JudgeSection.objects.filter(pk=self.section.pk, finished=False).update(finished=True):
                JudgeAnswer.objects.bulk_create(self._answers())

    def _answers(self) -> list[JudgeAnswer]:
        usable = {name: value for name, value in self.replies.items() if value != NO_ANSWER}
        answers = []
        for system, index, key, value, basis, _ in self.plan.rows(usable):
            answer = JudgeAnswer(
                section=self.section,
                system=system,
                picture=None if index is None else self.pictures_of[system][index],
                question=key,
                value=value,
                score=self.questions[key].score(value),
                basis=basis,
            )
            answers.append(answer)
        return answers


def questions_of(judge: Judge) -> list[Question]:
    """Questions in free text are for people alone."""
    return [question for question in parse_questions(judge.questions) if question.choices]


def read_choices(question: Question, given: list[str]) -> str | None:
    """The value to store for choices named by value or label, in any letter case. None unless they are an answer."""
    known = {choice.label.casefold(): choice.value for choice in question.choices}
    known |= {choice.value.casefold(): choice.value for choice in question.choices}
    chosen = {known.get(" ".join(text.split()).casefold()) for text in given}
    if not chosen or None in chosen or (len(chosen) > 1 and question.kind != "multiple"):
        return None
    if question.key == REPEATS and NO_REPEATS in chosen and len(chosen) > 1:
        return None
    return SEPARATOR.join(value for value in question.values if value in chosen)
