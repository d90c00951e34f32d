"""What a campaign is made from, and the items that follow from it, before they are stored."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from django.db.models import TextChoices

from annotation.campaigns.sampling import stratified_sample
from enrich_site.errors import InputError
from retrieval.models.books import Section

MAX_ITEMS = 1_000_000


class Stratum(TextChoices):
    BOOK = "book", "Equally many from each book"
    SUBJECT = "subject", "Equally many from each subject"


class Pairing(TextChoices):
    SECTION = "section", "Every paragraph of its section"
    SUBSECTION = "subsection", "Every paragraph of its subsection"
    CITATION = "citation", "The paragraphs that cite it"


class Selection(TextChoices):
    ALL = "all", "All pairs"
    SAMPLE = "sample", "A random sample"
    LIKELIEST = "likeliest", "The likeliest pairs first, by the aligner"


@dataclass(frozen=True)
class Design:
    """Ratings come from `runs`. Pairs come from one of `books`, `screening` and `pairs_file`."""

    runs: list[int] = field(default_factory=list)
    equal_budgets: bool = True
    books: list[str] = field(default_factory=list)
    screening: str = ""
    pairs_file: str = ""  # as named in storage
    sections: list[str] = field(default_factory=list)  # "book:section"; empty means all
    section_sample: int = 0
    stratify_by: str = Stratum.BOOK.value
    pairing: str = Pairing.SECTION.value
    pair_selection: str = Selection.ALL.value
    pair_limit: int = 0


DESIGN_FIELDS = tuple(entry.name for entry in fields(Design))
PAIR_SOURCES = ("books", "screening", "pairs_file")


@dataclass(eq=False, slots=True)
class Text:
    """A `Passage` to be. They are stored in order of `rank`, which is reading order."""

    rank: int
    key: str
    title: str
    book: str
    subject: str
    subsections: list[dict[str, str]]
    text: str
    sentences: list[Any]
    paragraph: int | None


TEXT_FIELDS = tuple(entry.name for entry in fields(Text) if entry.name != "rank")


class Picture(NamedTuple):
    """An `ItemPicture` to be."""

    image: str
    name: str
    system: str = ""
    subsection: str = ""
    position: int = 1


@dataclass(slots=True)
class Offer:
    """An `Item` to be."""

    text: Text
    pictures: list[Picture]
    score: float | None = None
    guess: list[Any] | None = None


def reference(section: Section) -> str:
    return f"{section.book.slug}:{section.key}"


def choose_sections(candidates: list[Section], design: Design, seed: int) -> list[Section]:
    """Those picked by hand, or else all; then the sample, if one is asked for."""
    chosen = candidates
    if design.sections:
        known = {reference(section): section for section in candidates}
        if len({section.book_id for section in candidates}) == 1:
            known |= {section.key: section for section in candidates}
        if unknown := [name for name in design.sections if name not in known]:
            raise InputError(f"“{unknown[0]}” is not among the usable sections, such as “{next(iter(known))}”.")
        picked = {known[name] for name in design.sections}
        chosen = [section for section in candidates if section in picked]
    if design.section_sample > len(chosen):
        raise InputError(f"A sample of {design.section_sample} is too large: {len(chosen)} sections can be used.")

    books = {section.book.title: section.book.subject for section in chosen}
    if design.section_sample and design.stratify_by == Stratum.SUBJECT and len(books) > 1 and "" in books.values():
        raise InputError(f"“{min(books, key=books.__getitem__)}” has no subject to sample by. Set one on its page.")

    def stratum(section: Section) -> str:
        return section.book.subject.casefold() if design.stratify_by == Stratum.SUBJECT else section.book.slug

    return stratified_sample(chosen, design.section_sample or len(chosen), seed, stratum)
