"""What to assign, and how. Light enough for forms and commands to import."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import TextChoices

from assignment.models.systems import Method
from enrich_site.errors import InputError
from retrieval.encoders.registry import check_encoder
from retrieval.models.books import Book, Figure, Subsection
from retrieval.models.images import ORIGINAL_CAPTIONS, Entry
from retrieval.ranking.choosing import chosen_collections

SYSTEMS = [Method.GOLD, Method.LOCAL, Method.GLOBAL, Method.JOINT, Method.ENRICH]
MOST_PER_UNIT = 20
ILLUSTRATED = 0.1  # figures per subsection; with fewer, Gold's counts would leave the book bare


class Budget(TextChoices):
    GOLD = "gold", "As many as the book has (Gold's counts)"
    PREDICTED = "predicted", "Predicted from the text"
    FIXED = "fixed", "A fixed number"


class TextUnit(TextChoices):
    SUBSECTION = "subsection"
    PARAGRAPH = "paragraph"


class Scope(TextChoices):
    SECTION = "section", "Each section on its own"
    BOOK = "book", "The whole book as one section"


@dataclass(frozen=True)
class Plan:
    """Plain values, so that a job can carry it. An empty list of sections or collections means all."""

    systems: Sequence[str] = (Method.ENRICH,)
    sections: Sequence[str] = ()
    budget: str = ""  # by default `per_subsection` if given, else Gold's counts if the book is illustrated
    per_subsection: int | None = None
    unit: str = TextUnit.SUBSECTION
    scope: str = Scope.SECTION
    beta: float | None = None
    tau: float | None = None
    collections: Sequence[str] = ()
    caption_set: str = ORIGINAL_CAPTIONS
    encoder: str = ""
    quick: bool = False

    def __post_init__(self) -> None:
        _check_choice("system", self.systems or [""], SYSTEMS)
        _check_choice("budget", [self.budget or Budget.GOLD], Budget.values)
        _check_choice("unit", [self.unit], TextUnit.values)
        _check_choice("scope", [self.scope], Scope.values)
        if self.budget and (self.budget == Budget.FIXED) != (self.per_subsection is not None):
            raise InputError("A number of pictures per subsection goes with the fixed budget, and with no other.")
        if self.per_subsection is not None and not 1 <= self.per_subsection <= MOST_PER_UNIT:
            raise InputError(f"The number of pictures per {self.unit} must be from 1 to {MOST_PER_UNIT}.")
        if self.beta is not None and not 0 <= self.beta <= 1e6:
            raise InputError("Beta must be from 0 to 1,000,000.")
        if self.tau is not None and not 0 <= self.tau < 1:
            raise InputError("Tau is a probability: it must be at least 0 and below 1.")


def _check_choice(kind: str, given: Sequence[str], known: Sequence[str]) -> None:
    if unknown := set(given) - set(known):
        raise InputError(f"There is no {kind} “{min(unknown)}”. Choose from: {', '.join(known)}.")


def check_bank(plan: Plan) -> None:
    """Refuse at once what the job would refuse only when its turn comes."""
    chosen_collections(plan.collections)
    if set(plan.systems) != {Method.GOLD} and not Entry.objects.exists():
        raise InputError("There are no pictures to choose from. Import some first.")
    if plan.encoder:
        check_encoder(plan.encoder)


def default_budget(book: Book) -> Budget:
    figures = Figure.objects.filter(subsection__section__book=book).count()
    subsections = Subsection.objects.filter(section__book=book).count()
    return Budget.GOLD if figures >= ILLUSTRATED * subsections else Budget.PREDICTED
