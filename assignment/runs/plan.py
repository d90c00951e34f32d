"""What to assign, and how. Light enough for forms and commands to import."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Annotated, get_args

from django.db.models import TextChoices

from assignment.counts.coefficients import ILLUSTRATED
from assignment.models.systems import Method
from assignment.runs.options import Limits, RunOption
from enrich_site.errors import InputError
from retrieval.encoders.registry import check_encoder
from retrieval.models.books import Book, Figure, Subsection
from retrieval.models.images import ORIGINAL_CAPTIONS, Entry
from retrieval.models.refits import Refit
from retrieval.ranking.choosing import chosen_collections

ABOUT_SYSTEMS = {
    Method.GOLD: "the book's own figures",
    Method.LOCAL: "each subsection's best matches",
    Method.GLOBAL: "covers the most concepts",
    Method.JOINT: "weighs matches against coverage",
    Method.ENRICH: "our method, with no repeats",
}
SYSTEMS = list(ABOUT_SYSTEMS)
MOST_PER_UNIT = 20
MOST_PICTURES = 20_000


class Budget(TextChoices):
    GOLD = "gold", "As many as the book has (Gold's counts)"
    PREDICTED = "predicted", "As many as Enrich finds fitting"
    REGRESSION = "regression", "As many as the paper's regression expects"
    FIXED = "fixed", "A fixed number"


class TextUnit(TextChoices):
    SUBSECTION = "subsection"
    PARAGRAPH = "paragraph"


class Scope(TextChoices):
    SECTION = "section", "Each section on its own"
    BOOK = "book", "The whole book as one section"


@dataclass(frozen=True)
class Plan:
    """The options of a run. The form, the API's serializer and the command's arguments are all made from these fields.

    Queued jobs hold a plan as JSON, so a field keeps its name, and a new one needs a default.
    """

    systems: Annotated[
        Sequence[str],
        RunOption(
            str,
            label="Systems",
            help="Which system chooses the pictures.",
            choices=[(system.value, f"{system.label}: {about}") for system, about in ABOUT_SYSTEMS.items()],
            one_of_many="system",
        ),
    ] = (Method.ENRICH,)

    sections: Annotated[
        Sequence[str],
        RunOption(str, label="Sections", help="Sections' ids; all if empty.", one_of_many="section", metavar="ID"),
    ] = ()

    budget: Annotated[
        str,
        RunOption(
            str,
            label="Pictures per subsection",
            help="By default the one that a given number goes with, else gold for an illustrated book, else predicted.",
            choices=Budget.choices,
        ),
    ] = ""

    per_subsection: Annotated[
        int | None,
        RunOption(
            int,
            label="Number",
            help="Exactly this many pictures in each subsection, or paragraph.",
            limits=Limits(1, MOST_PER_UNIT, f"The number of pictures per {{unit}} must be from 1 to {MOST_PER_UNIT}."),
            metavar="N",
        ),
    ] = None

    about: Annotated[
        int | None,
        RunOption(
            int,
            label="About so many in all",
            help="About this many pictures in all, where Enrich is surest. Goes with the predicted budget.",
            limits=Limits(1, MOST_PICTURES, f"The number of pictures in all must be from 1 to {MOST_PICTURES:,}."),
            metavar="N",
        ),
    ] = None

    unit: Annotated[
        str,
        RunOption(str, label="Give pictures to each", help="What gets pictures.", choices=TextUnit.choices),
    ] = TextUnit.SUBSECTION

    scope: Annotated[
        str,
        RunOption(str, label="Cover concepts in", help="Where concepts count as covered.", choices=Scope.choices),
    ] = Scope.SECTION

    beta: Annotated[
        float | None,
        RunOption(
            float,
            label="β",
            help="The weight of coverage. Empty: the tuned default.",
            limits=Limits(0, 1_000_000, "Beta must be from 0 to 1,000,000."),
        ),
    ] = None

    tau: Annotated[
        float | None,
        RunOption(
            float,
            label="τ",
            help="The match that covers a concept. Empty: tuned too.",
            limits=Limits(0, 1, "Tau is a probability: it must be at least 0 and below 1.", includes_high=False),
        ),
    ] = None

    collections: Annotated[
        Sequence[str],
        RunOption(
            str,
            label="Collections",
            help="Slugs of the collections to choose from; all if empty.",
            one_of_many="collection",
            metavar="SLUG",
        ),
    ] = ()

    caption_set: Annotated[
        str,
        RunOption(
            str,
            label="Captions",
            help="The captions that Enrich reads. Empty for pixels only.",
            may_be_blank=True,
            metavar="NAME",
        ),
    ] = ORIGINAL_CAPTIONS

    encoder: Annotated[
        str,
        RunOption(str, label="Encoder", help="A checkpoint's name. The command also takes a folder.", metavar="NAME"),
    ] = ""

    quick: Annotated[
        bool,
        RunOption(bool, label="Quick", help="Enrich reads less of the text: faster, and less often right."),
    ] = False

    ranker: Annotated[
        str,
        RunOption(
            str,
            label="Ranker",
            help="The name of a refit for Enrich to rank with. Empty: the built-in ranker.",
            may_be_blank=True,
            metavar="NAME",
        ),
    ] = ""

    def __post_init__(self) -> None:
        for field in fields(self):
            option = OPTIONS[field.name]
            value = getattr(self, field.name)
            if value == field.default:
                continue
            if option.choices:
                option.check_choice(field.name, value)
            if option.limits and not option.limits.allow(value):
                raise InputError(option.limits.refusal.format_map(vars(self)))

        has_number = self.per_subsection is not None
        if self.budget and has_number != (self.budget == Budget.FIXED):
            raise InputError("A number of pictures per subsection goes with the fixed budget, and with no other.")
        if self.about is not None and (has_number or self.budget not in ("", Budget.PREDICTED)):
            raise InputError("A number of pictures in all goes with the predicted budget, and with no other.")


OPTIONS: dict[str, RunOption] = {field.name: get_args(field.type)[1] for field in fields(Plan)}


def check_bank(plan: Plan) -> None:
    """Refuse at once what the job would refuse only when its turn comes."""
    chosen_collections(plan.collections)
    if set(plan.systems) != {Method.GOLD} and not Entry.objects.exists():
        raise InputError("There are no pictures to choose from. Import some first.")
    if plan.encoder:
        check_encoder(plan.encoder)
    chosen_ranker(plan)


def chosen_ranker(plan: Plan) -> Refit | None:
    """None stands for the built-in ranker. Refuses a name that is not on offer."""
    if not plan.ranker:
        return None
    return Refit.objects.named(Refit.Kind.RANKER, plan.ranker)


def default_budget(book: Book) -> Budget:
    """Gold's counts, unless they would leave the book bare."""
    figures = Figure.objects.filter(subsection__section__book=book).count()
    subsections = Subsection.objects.filter(section__book=book).count()
    return Budget.GOLD if figures >= ILLUSTRATED * subsections else Budget.PREDICTED
