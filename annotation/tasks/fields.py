"""The fields of a rater's form, and the reading of what was sent for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from annotation.tasks.questions import Question
from enrich_site.errors import InputError

FormData = Mapping[str, Sequence[str]]  # as sent: each field's name, with all its values
FieldValues = dict[str, str]  # as checked and stored: each answered field's name, with one value


@dataclass(frozen=True)
class QuestionField:
    """A question as it is asked about one picture, or about none."""

    name: str
    question: Question
    picture: int | None = None  # the picture's index on the page


def read_fields(fields: Sequence[QuestionField], posted: FormData) -> FieldValues:
    """The values of the fields that were answered. Raises `InputError` for one that is not on offer."""
    values = {}
    for field in fields:
        value = field.question.read(posted.get(field.name, ()))
        if value:
            values[field.name] = value
    return values


def unanswered(fields: Sequence[QuestionField], values: FieldValues) -> list[QuestionField]:
    """The required fields that have no value."""
    return [field for field in fields if field.question.required and field.name not in values]


def refuse_if_missing(missing: Sequence[QuestionField]) -> None:
    if missing:
        raise InputError(f"This still needs an answer: “{missing[0].question.text}”")
