"""The runs that a rating campaign compares, and the names of the systems that they are rated under."""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import combinations

from assignment.models.runs import Placement, Run
from assignment.models.systems import System
from enrich_site.errors import InputError
from retrieval.models.books import Section

MAX_SYSTEMS = 12
ALLOW_UNEQUAL = "untick “Show equally many pictures” (equal_budgets: false in the API)"


class ChosenRuns:
    """Runs, grouped by their system, which can span books and chapters."""

    def __init__(self, run_ids: Collection[int]) -> None:
        """Raises `InputError` if these runs cannot be rated together."""
        self.runs = _load_runs(run_ids)
        self.section_ids_of: dict[int, set[int]] = defaultdict(set)  # by the run's id
        for run_id, section_id in Run.sections.through.objects.filter(run__in=run_ids).values_list("run", "section"):
            self.section_ids_of[run_id].add(section_id)
        self.system_name_of = self._name_runs()  # by the run's id
        self.system_names = list(dict.fromkeys(self.system_name_of.values()))
        count = len(self.system_names)
        if count > MAX_SYSTEMS:
            raise InputError(f"That is {count} systems. One rater sees them all, so {MAX_SYSTEMS} at most.")

    def runs_named(self, name: str) -> list[Run]:
        return [run for run in self.runs if self.system_name_of[run.pk] == name]

    def usable_sections(self, equal_budgets: bool) -> list[Section]:
        """Those that every system ran on and that have something to show: with equal budgets, from every system."""
        shared = self._shared_sections()
        placements = Placement.objects.filter(run__in=self.runs).order_by()
        runs_with_pictures: Counter[int] = Counter()
        for _, section_id in placements.values_list("run", "subsection__section").distinct():
            runs_with_pictures[section_id] += 1

        fewest_runs = len(self.system_names) if equal_budgets else 1
        usable = [section for section in shared if runs_with_pictures[section.pk] >= fewest_runs]
        if not usable and equal_budgets:
            raise InputError(f"In no section does every system have a picture. Leave one out, or {ALLOW_UNEQUAL}.")
        if not usable:
            raise InputError("These runs placed no pictures.")
        return usable

    def _shared_sections(self) -> list[Section]:
        systems_on: dict[int, set[str]] = defaultdict(set)
        for run_id, section_ids in self.section_ids_of.items():
            for section_id in section_ids:
                systems_on[section_id].add(self.system_name_of[run_id])

        book_ids = {run.book_id for run in self.runs}
        sections = Section.objects.filter(book__in=book_ids).prefetch_related("book").order_by("book__slug", "position")
        shared = [section for section in sections if len(systems_on[section.pk]) == len(self.system_names)]
        if not shared:
            problem = f"No section was run by all of {', '.join(self.system_names)}. Choose runs of the same sections."
            raise InputError(" ".join([problem, *self._namesakes_explained()]))
        return shared

    def _name_runs(self) -> dict[int, str]:
        """The name that each run is rated under: its label, or “Joint (run 7)” where others have that label."""
        # Two runs of one system on the same section are variants to compare, so each stands alone.
        variants: set[Run] = set()
        for one, other in combinations(self.runs, 2):
            share_a_section = self.section_ids_of[one.pk] & self.section_ids_of[other.pk]
            if one.system_id == other.system_id and share_a_section:
                variants.update((one, other))

        groups: dict[Run | System, list[Run]] = defaultdict(list)
        for run in self.runs:
            groups[run if run in variants else run.system].append(run)

        groups_by_label = Counter(runs[0].label.casefold() for runs in groups.values())
        names = {}
        for runs in groups.values():
            first = runs[0]
            has_namesake = groups_by_label[first.label.casefold()] > 1
            for run in runs:
                names[run.pk] = str(first) if has_namesake else first.label
        return names

    def _namesakes_explained(self) -> list[str]:
        """Sentences on the systems that share a label, which a researcher may have taken for one."""
        sentences = []
        for name in self.system_names:
            first = self.runs_named(name)[0]
            has_namesake = any(run.label == first.label and run.system != first.system for run in self.runs)
            if has_namesake:
                sentences.append(f"{name} used {first.system.description}.")
        if sentences:
            sentences.append("Runs count as one system only if they were made with the same settings.")
        return sentences


def _load_runs(run_ids: Collection[int]) -> list[Run]:
    runs = list(Run.objects.filter(pk__in=run_ids).select_related("book", "system").order_by("pk"))
    missing = set(run_ids) - {run.pk for run in runs}
    if missing:
        raise InputError(f"There is no run {min(missing)}.")
    if not runs:
        raise InputError("Choose the runs to rate.")
    revisions = {run.book_id for run in runs}
    books = {run.book.slug for run in runs}
    if len(revisions) > len(books):
        raise InputError("These runs were made on different revisions of one book. Choose runs of one revision.")
    return runs


def latest_runs(book: str) -> list[int]:
    """What a new campaign suggests: the newest run of each label on this book, or on the book last worked on."""
    runs = Run.objects.filter(book__slug=book) if book else Run.objects.all()
    newest = runs.order_by("pk").last()
    if newest is None:
        return []
    alike = Run.objects.filter(book=newest.book_id, sections__in=newest.sections.all()).order_by("pk")
    newest_by_label = dict(alike.values_list("label", "pk"))
    return sorted(newest_by_label.values())
