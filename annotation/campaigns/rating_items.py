"""From runs to sections that are rated."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import combinations
from typing import Any

from django.db.models import Count, Prefetch

from annotation.campaigns.design import Offer, Picture, Text
from annotation.models.systems import Link
from assignment.models.runs import Placement, Run
from assignment.models.systems import Method, System
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.models.books import Paragraph, Section

MAX_SYSTEMS = 12
ALLOW_UNEQUAL = "untick “Show equally many pictures” (equal_budgets: false in the API)"


class Systems:
    """Chosen runs, grouped by their system, which can span books and chapters."""

    def __init__(self, run_ids: Collection[int]) -> None:
        self.runs = list(Run.objects.filter(pk__in=run_ids).select_related("book", "system").order_by("pk"))
        if missing := set(run_ids) - {run.pk for run in self.runs}:
            raise InputError(f"There is no run {min(missing)}.")
        if not self.runs:
            raise InputError("Choose the runs to rate.")
        if len({run.book_id for run in self.runs}) > len({run.book.slug for run in self.runs}):
            raise InputError("These runs were made on different revisions of one book. Choose runs of one revision.")
        self.covered: dict[int, set[int]] = defaultdict(set)
        for run_id, section in Run.sections.through.objects.filter(run__in=run_ids).values_list("run", "section"):
            self.covered[run_id].add(section)
        self.name_of = self._name_runs()
        self.names = list(dict.fromkeys(self.name_of.values()))
        if len(self.names) > MAX_SYSTEMS:
            raise InputError(f"That is {len(self.names)} systems. One rater sees them all, so {MAX_SYSTEMS} at most.")

    def _name_runs(self) -> dict[int, str]:
        """The name that each run is rated under: its label, or “Joint (run 7)” where others have that label."""
        # Two runs of one system on the same section are variants to compare, so each stands alone.
        rivals: set[Run] = set()
        for a, b in combinations(self.runs, 2):
            if a.system_id == b.system_id and self.covered[a.pk] & self.covered[b.pk]:
                rivals.update((a, b))
        groups: dict[Run | System, list[Run]] = defaultdict(list)
        for run in self.runs:
            groups[run if run in rivals else run.system].append(run)
        namesakes = Counter(runs[0].label.casefold() for runs in groups.values())
        name_of = {}
        for runs in groups.values():
            first = runs[0]
            for run in runs:
                name_of[run.pk] = str(first) if namesakes[first.label.casefold()] > 1 else first.label
        return name_of

    def _runs_named(self, name: str) -> list[Run]:
        return [run for run in self.runs if self.name_of[run.pk] == name]

    def _namesakes_explained(self) -> list[str]:
        """Sentences on the systems that share a label, which a researcher may have taken for one."""
        sentences = []
        for name in self.names:
            first = self._runs_named(name)[0]
            has_namesake = any(run.label == first.label and run.system != first.system for run in self.runs)
            if has_namesake:
                sentences.append(f"{name} used {first.system.description}.")
        if sentences:
            sentences.append("Runs count as one system only if they were made with the same settings.")
        return sentences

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
            problem = f"No section was run by all of {', '.join(self.names)}. Choose runs of the same sections."
            raise InputError(" ".join([problem, *self._namesakes_explained()]))
        usable = [section for section in shared if len(showing[section.pk]) >= (everyone if equal_budgets else 1)]
        if not usable and equal_budgets:
            raise InputError(f"In no section does every system have a picture. Leave one out, or {ALLOW_UNEQUAL}.")
        if not usable:
            raise InputError("These runs placed no pictures.")
        return usable

    def check_budgets(self, sections: list[Section], equal_budgets: bool) -> None:
        """Refuse equal budgets that would trim a run without scores: nothing says which pictures are its best."""
        if not equal_budgets:
            return
        placements = Placement.objects.filter(run__in=self.runs, subsection__section__in=sections).order_by()
        pages = placements.values_list("subsection__section", "run").annotate(Count("pk"), Count("score"))
        fewest: dict[int, int] = {}
        for section_id, _, pictures, _ in pages:
            fewest[section_id] = min(pictures, fewest.get(section_id, pictures))
        runs = {run.pk: run for run in self.runs}
        sections_by_id = {section.pk: section for section in sections}
        for section_id, run_id, pictures, scored in sorted(pages):
            if pictures > fewest[section_id] and scored < pictures:
                raise InputError(
                    f"In “{sections_by_id[section_id]}”, {self.name_of[run_id]} has {pictures} pictures and another "
                    f"system has {fewest[section_id]}. Without scores, nothing says which to leave out. "
                    f"{_remedy(runs[run_id])}"
                )

    def offers(self, sections: list[Section], equal_budgets: bool, progress: Progress) -> list[Offer]:
        self.check_budgets(sections, equal_budgets)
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
                "signature": "; ".join(run.signature for run in self._runs_named(name)),
                "description": self._runs_named(name)[0].system.description,
                "pictures": shown[name],
                "left_out": placed[name] - shown[name],
            }
            for name in self.names
        ]

    def links(self) -> list[Link]:
        """For `set_links`."""
        return [(name, self._runs_named(name)[0].system_id) for name in self.names]


def _remedy(run: Run) -> str:
    """What to do when this run has more pictures than another, and no scores."""
    as_they_are = f"To rate the runs as they are, {ALLOW_UNEQUAL}."
    if run.system.method == Method.GOLD:
        return f"{as_they_are} Or run the other systems again with Gold’s counts."
    if run.system.method == Method.UPLOADED:
        return f"{as_they_are} Or upload it again with a score for every picture."
    return as_they_are


def _best(page: list[tuple[float | None, Picture]], budget: int) -> list[Picture]:
    """The pictures with the highest scores, in reading order. A page without scores is within the budget."""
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
    """What a new campaign suggests: the newest run of each label on this book, or on the book last worked on."""
    runs = Run.objects.filter(book__slug=book) if book else Run.objects.all()
    newest = runs.order_by("pk").last()
    if newest is None:
        return []
    alike = Run.objects.filter(book=newest.book_id, sections__in=newest.sections.all()).order_by("pk")
    return sorted(dict(alike.values_list("label", "pk")).values())
