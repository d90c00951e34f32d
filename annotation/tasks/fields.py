"""The fields of a rater's form, and the reading of what was sent for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from annotation.tasks.questions import Question

FormData = Mapping[str, Sequence[str]]  # as sent: each field's name, with all its values
FieldValues = dict[str, str]  # as checked and stored: each answered field's name, with one value


@dataclass(frozen=True)
class QuestionField:
    """A question as it is asked about one picture, or about none."""

    name: str
    question: Question
    picture: int | None = None  # the picture's index on the page
    # It is not asked while any of these fields has `follows_value`, which is then its answer too.
    follows_from: tuple[str, ...] = ()
    follows_value: str = ""

    def follows(self, values: FieldValues) -> bool:
        return any(values.get(name) == self.follows_value for name in self.follows_from)

    def in_first_pass(self) -> "QuestionField":
        """The same field, for a page that asks all about a picture at once."""
        return replace(self, question=replace(self.question, scope="local"))


def read_fields(fields: Sequence[QuestionField], posted: FormData) -> FieldValues:
    """The values of the fields that were answered. Raises `InputError` for one that is not on offer."""
    values = {}
    for field in fields:
        value = field.question.read(posted.get(field.name, ()))
        if value:
            values[field.name] = value
    return values


def unanswered(fields: Sequence[QuestionField], values: FieldValues) -> list[QuestionField]:
    """The required fields that have no value, and whose answer does not follow."""
    empty = [field for field in fields if field.question.required and field.name not in values]
    return [field for field in empty if not field.follows(values)]
