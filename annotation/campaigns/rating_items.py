"""From runs to sections that are rated."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import combinations
from typing import Any

from django.db.models import Prefetch

from annotation.campaigns.design import Offer, Picture, Text
from assignment.models.runs import Placement, Run
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.models.books import Paragraph, Section

MAX_SYSTEMS = 12


class Systems:
    """Chosen runs, grouped into systems: runs with one label are one system across books and chapters."""

    def __init__(self, run_ids: Collection[int]) -> None:
        self.runs = list(Run.objects.filter(pk__in=run_ids).select_related("book").order_by("pk"))
        if missing := set(run_ids) - {run.pk for run in self.runs}:
            raise InputError(f"There is no run {min(missing)}.")
        if not self.runs:
            raise InputError("Choose the runs to rate.")
        if len({run.book_id for run in self.runs}) > len({run.book.slug for run in self.runs}):
            raise InputError("These runs were made on different revisions of one book. Choose runs of one revision.")
        self.covered: dict[int, set[int]] = defaultdict(set)
        for run_id, section in Run.sections.through.objects.filter(run__in=run_ids).values_list("run", "section"):
            self.covered[run_id].add(section)
        # Two runs of one label on the same section are variants to compare, and need names of their own.
        rivals = {
            run
            for a, b in combinations(self.runs, 2)
            if a.label.casefold() == b.label.casefold() and self.covered[a.pk] & self.covered[b.pk]
            for run in (a, b)
        }
        self.name_of = {run.pk: str(run) if run in rivals else run.label for run in self.runs}
        self.names = list(dict.fromkeys(self.name_of.values()))
        if len(self.names) > MAX_SYSTEMS:
            raise InputError(f"That is {len(self.names)} systems. One rater sees them all, so {MAX_SYSTEMS} at most.")

    def usable_sections(self, equal_budgets: bool) -> list[Section]:
        """Those that every system ran on and that have something to show."""
        ran: dict[int, set[str]] = defaultdict(set)
        for run, covered in self.covered.items():
            for section in covered:
                ran[section].add(self.name_of[run])
        showing: dict[int, set[int]] = defaultdict(set)
        placed = Placement.objects.filter(run__in=self.runs).order_by().values_list("run", "subsection__section")
        for run, section in placed.distinct():
            showing[section].add(run)
        everyone = len(self.names)
        sections = Section.objects.filter(book__in={run.book_id for run in self.runs}).prefetch_related("book")
        shared = [
            section for section in sections.order_by("book__slug", "position") if len(ran[section.pk]) == everyone
        ]
        if not shared:
            raise InputError(f"No section was run by all of {', '.join(self.names)}. Choose runs of the same sections.")
        usable = [section for section in shared if len(showing[section.pk]) >= (everyone if equal_budgets else 1)]
        if not usable and equal_budgets:
            raise InputError("In no section does every system have a picture. Leave one out, or allow unequal budgets.")
        if not usable:
            raise InputError("These runs placed no pictures.")
        return usable

    def offers(self, sections: list[Section], equal_budgets: bool, progress: Progress) -> list[Offer]:
        pages: dict[int, dict[str, list[tuple[float | None, Picture]]]] = {
            section.pk: {name: [] for name in self.names} for section in sections
        }
        placements = Placement.objects.filter(run__in=self.runs, subsection__section__in=sections).values_list(
            "run", "subsection__section", "score", "image", "name", "subsection__key", "position"
        )
        for run, section_id, score, image, name, subsection, position in placements:
            system = self.name_of[run]
            pages[section_id][system].append((score, Picture(image, name, system, subsection, position)))
        offers = []
        for rank, section in enumerate(progress.track(sections, "Copying sections")):
            own = pages[section.pk].values()
            budget = (min if equal_budgets else max)(map(len, own))
            offers.append(Offer(_text(rank, section), [picture for page in own for picture in _best(page, budget)]))
        return offers

    def describe(self, offers: Iterable[Offer], sections: list[Section]) -> list[dict[str, Any]]:
        """For `Campaign.systems`."""
        shown = Counter(picture.system for offer in offers for picture in offer.pictures)
        placements = Placement.objects.filter(run__in=self.runs, subsection__section__in=sections)
        placed = Counter(self.name_of[run] for run in placements.values_list("run", flat=True))
        return [
            {
                "name": name,
                "signature": "; ".join(run.signature for run in self.runs if self.name_of[run.pk] == name),
                "pictures": shown[name],
                "left_out": placed[name] - shown[name],
            }
            for name in self.names
        ]


def _best(page: list[tuple[float | None, Picture]], budget: int) -> list[Picture]:
    """The highest scores or, without scores, the first of each subsection; in reading order."""
    kept = sorted(range(len(page)), key=lambda n: (-(page[n][0] or 0), page[n][1].position))[:budget]
    return [page[n][1] for n in sorted(kept)]


def _text(rank: int, section: Section) -> Text:
    paragraphs = Prefetch("paragraphs", Paragraph.objects.only("subsection", "html"))
    subsections = [
        {"key": part.key, "title": part.title, "html": "".join(each.blind_html for each in part.paragraphs.all())}
        for part in section.subsections.prefetch_related(paragraphs)
    ]
    return Text(rank, section.key, section.title, section.book.slug, section.book.subject, subsections, "", [], None)


def latest_runs(book: str) -> list[int]:
    """What a new campaign suggests: each system's newest run on this book, or on the book last worked on."""
    runs = Run.objects.filter(book__slug=book) if book else Run.objects.all()
    newest = runs.order_by("pk").last()
    if newest is None:
        return []
    alike = Run.objects.filter(book=newest.book_id, sections__in=newest.sections.all()).order_by("pk")
    return sorted(dict(alike.values_list("label", "pk")).values())
