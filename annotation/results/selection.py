"""What a reader can ask of the results. Pages, the API and commands all take these names."""

from collections.abc import Iterable
from typing import NamedTuple

from enrich_site.errors import InputError


class UnknownChoice(InputError):
    """A query's `parameter` has `values` that these results do not offer."""

    def __init__(self, what: str, values: list[str], hint: str, parameter: str) -> None:
        super().__init__(f"There is no {what} “{values[0]}”. {hint}")
        self.what = what
        self.values = values
        self.parameter = parameter


class QueryParameter(NamedTuple):
    title: str
    help: str


FILTERS = {
    "pool": QueryParameter("Pool with", "Also count the answers of this campaign, which must have the same questions."),
    "subject": QueryParameter("Subject", "Keep only the sections of this subject."),
    "book": QueryParameter("Book", "Keep only the sections of this book."),
    "image_type": QueryParameter("Picture type", "Keep only the pictures that their rater gave this type."),
    "group": QueryParameter("Rater group", "Keep only the raters of this group."),
    "leave_out": QueryParameter("Leave out", "flagged (raters with a quality flag) or repeated (pages rated again)."),
}
LEAVE_OUT = {"flagged": "Flagged raters", "repeated": "Repeated pages"}
# These narrow the table of pictures, and nothing else.
FOCUS = {
    "question": QueryParameter("Question", "Pictures only: the question to rank them by."),
    "system": QueryParameter("System", "Pictures only: those that this system chose."),
    "position": QueryParameter("Position", "Pictures only: ratings given at this place in a rater's sequence."),
    "answer": QueryParameter("Answer", "Pictures only: those that someone gave this answer."),
}
ARCHIVE = "replication.zip"


def choose(what: str, wanted: Iterable[str], options: Iterable[str], parameter: str = "") -> list[str]:
    """The options that were asked for, in any letter case. `parameter` names them in a query, if `what` does not."""
    known = {option: option.strip().casefold() for option in options}
    asked = {value: value.strip().casefold() for value in wanted if value.strip()}
    unknown = [value for value, folded in asked.items() if folded not in known.values()]
    if unknown:
        hint = f"Choose from: {', '.join(list(known)[:40])}." if known else "These results have none."
        raise UnknownChoice(what, unknown, hint, parameter or what)
    return [option for option, folded in known.items() if folded in asked.values()]
