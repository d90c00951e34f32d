"""What a reader can ask of the results. Pages, the API and commands all take these names."""

from typing import NamedTuple

from enrich_site.errors import InputError


class UnknownChoice(InputError):
    """A query's `parameter` has `values` that these results do not offer."""

    def __init__(self, what: str, values: list[str], hint: str, parameter: str) -> None:
        super().__init__(f"There is no {what} “{values[0]}”. {hint}")
        self.what = what
        self.values = values
        self.parameter = parameter


class Option(NamedTuple):
    title: str
    help: str


FILTERS = {
    "pool": Option("Pool with", "Also count the answers of this campaign, which must have the same questions."),
    "subject": Option("Subject", "Keep only the sections of this subject."),
    "book": Option("Book", "Keep only the sections of this book."),
    "image_type": Option("Picture type", "Keep only the pictures that their rater gave this type."),
    "group": Option("Rater group", "Keep only the raters of this group."),
    "leave_out": Option("Leave out", "flagged (raters with a quality flag) or repeated (pages rated again)."),
}
LEAVE_OUT = {"flagged": "Flagged raters", "repeated": "Repeated pages"}
# These narrow the table of pictures, and nothing else.
FOCUS = {
    "question": Option("Question", "Pictures only: the question to rank them by."),
    "system": Option("System", "Pictures only: those that this system chose."),
    "position": Option("Position", "Pictures only: ratings given at this place in a rater's sequence."),
    "answer": Option("Answer", "Pictures only: those that someone gave this answer."),
}
ARCHIVE = "replication.zip"
