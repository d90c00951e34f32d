"""What a researcher chose to make a campaign's items from. It is stored as `Campaign.design`."""

from dataclasses import dataclass, field, fields

from django.db.models import TextChoices


class Stratum(TextChoices):
    BOOK = "book", "Equally many from each book"
    SUBJECT = "subject", "Equally many from each subject"


class Pairing(TextChoices):
    SECTION = "section", "Every paragraph of its section"
    SUBSECTION = "subsection", "Every paragraph of its subsection"
    CITATION = "citation", "The paragraphs that cite it"


class PairSelection(TextChoices):
    ALL = "all", "All pairs"
    SAMPLE = "sample", "A random sample"
    LIKELIEST = "likeliest", "The likeliest pairs first, by the aligner"


@dataclass(frozen=True)
class Design:
    """Sections to rate come from `runs`. Pairs come from one of `books`, `screening` and `pairs_file`."""

    runs: list[int] = field(default_factory=list)
    equal_budgets: bool = True
    books: list[str] = field(default_factory=list)
    screening: str = ""
    pairs_file: str = ""  # as named in storage
    sections: list[str] = field(default_factory=list)  # "book:section"; empty means all
    section_sample: int = 0
    stratify_by: str = Stratum.BOOK.value
    overlap: int = 0  # the first so many items have one more place
    stop_when_settled: bool = False  # once the primary comparison has a winner
    pairing: str = Pairing.SECTION.value
    pair_selection: str = PairSelection.ALL.value
    pair_limit: int = 0

    @property
    def pair_sources(self) -> list[str]:
        """The names of the sources of pairs that are set."""
        return [source for source in PAIR_SOURCES if getattr(self, source)]


@dataclass(frozen=True)
class Workload:
    """What a design's sources offer to a planner, and the mean work of one task."""

    sections: int
    systems: int
    answers: float
    reading_minutes: float
    rating_minutes: float


DESIGN_FIELDS = tuple(entry.name for entry in fields(Design))
PAIR_SOURCES = ("books", "screening", "pairs_file")


def no_pair_sources() -> dict[str, object]:
    """The value of each source of pairs when it is not used."""
    blank = Design()
    return {source: getattr(blank, source) for source in PAIR_SOURCES}
