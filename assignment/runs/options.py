"""How an option of a run is described, so that the page, the API and the command can each offer it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from enrich_site.errors import InputError


@dataclass(frozen=True)
class Limits:
    low: int
    high: int
    refusal: str  # may name other options of the plan, as in "{unit}"
    includes_high: bool = True

    def allow(self, value: float) -> bool:
        if self.includes_high:
            return self.low <= value <= self.high
        return self.low <= value < self.high


@dataclass(frozen=True)
class RunOption:
    kind: type  # of one value: str, int, float or bool
    label: str  # on the page
    help: str
    choices: Sequence[tuple[Any, Any]] = ()  # each value with its label
    limits: Limits | None = None
    one_of_many: str = ""  # For an option that takes a list: what one of its values is called.
    may_be_blank: bool = False  # whether the API takes ""
    metavar: str | None = None  # what the command's help calls the value

    @property
    def allowed_values(self) -> list[str]:
        return [value for value, _ in self.choices]

    def check_choice(self, name: str, value: Any) -> None:
        """Refuse a value, or a list of values, that is not among the choices. An empty list chooses nothing."""
        given = [value]
        if self.one_of_many:
            given = value or [""]
        unknown = set(given) - set(self.allowed_values)
        if unknown:
            known = ", ".join(self.allowed_values)
            raise InputError(f"There is no {self.one_of_many or name} “{min(unknown)}”. Choose from: {known}.")
