"""Storing and deleting runs, and writing one as CSV."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http.response import HttpResponseBase
from django.utils.text import slugify

from assignment.models.runs import Placement, Run
from assignment.models.systems import Method, System
from enrich_site import __version__
from enrich_site.downloads import csv_response
from enrich_site.models import User
from enrich_site.ownership import may_delete
from enrich_site.progress import SILENT, Progress
from retrieval.models.books import Book, Paragraph, Section, Subsection

CSV_HEADER = ("subsection", "position", "image", "score", "sha256")


@dataclass(frozen=True)
class NewRun:
    """A run to store. Its system and placements are unsaved; placements are numbered in the order given."""

    system: System
    sections: Sequence[Section]
    placements: Sequence[Placement]
    parameters: Mapping[str, object] = field(default_factory=dict)


def store_runs(book: Book, new_runs: Sequence[NewRun], user: User | None, progress: Progress = SILENT) -> list[Run]:
    """Store all of these runs or none. The same result is stored once, so a repeated job makes no second run."""
    with transaction.atomic():
        runs = [_store(book, new_run, user) for new_run in new_runs]
        progress.commit()
    return runs


def store_run(
    book: Book,
    method: str,
    label: str,
    sections: Sequence[Section],
    placements: Sequence[Placement],
    parameters: Mapping[str, object] | None = None,
    user: User | None = None,
) -> Run:
    """Store a run that no encoder chose here: Gold, Curated, or an uploaded one, whose system is named `label`."""
    system = System(method=method, name=label if method == Method.UPLOADED else "")
    [run] = store_runs(book, [NewRun(system, sections, placements, parameters or {})], user)
    return run


def delete_run(run: Run, user: User) -> None:
    """Campaigns keep their own copy of what they show, so none is affected."""
    if not may_delete(user, run.created_by_id):
        raise PermissionDenied("Only the person who made this run, or the site’s owner, can delete it.")
    run.delete()


def _store(book: Book, new_run: NewRun, user: User | None) -> Run:
    label = new_run.system.label
    placements = _numbered(new_run)
    signature = _signature(book, new_run)
    run, created = Run.objects.get_or_create(
        book=book,
        digest=_digest(label, signature, new_run.sections, placements),
        defaults={
            "system": new_run.system.stored(),
            "label": label,
            "parameters": dict(new_run.parameters),
            "signature": signature,
            "created_by": user,
        },
    )
    if created:
        run.sections.set(new_run.sections)
        for placement in placements:
            placement.run = run
        Placement.objects.bulk_create(placements, batch_size=1000)
    return run


def _digest(label: str, signature: str, sections: Sequence[Section], placements: Sequence[Placement]) -> str:
    section_ids = sorted(section.pk for section in sections)
    placed = [(row.subsection_id, row.paragraph_id, row.image_id, row.score, row.concepts) for row in placements]
    content = json.dumps([label, signature, section_ids, placed])
    return hashlib.sha256(content.encode()).hexdigest()


def _numbered(new_run: NewRun) -> list[Placement]:
    """The placements in reading order, each with its position in its subsection."""
    section_positions = {section.pk: section.position for section in new_run.sections}

    def reading_order(placement: Placement) -> tuple[int, int]:
        return section_positions[placement.subsection.section_id], placement.subsection.position

    placements = sorted(new_run.placements, key=reading_order)
    counts: Counter[int] = Counter()
    for placement in placements:
        counts[placement.subsection_id] += 1
        placement.position = counts[placement.subsection_id]
    return placements


def _signature(book: Book, new_run: NewRun) -> str:
    fields = {
        "system": new_run.system.method,
        "book": f"{book.slug}@{book.revision}",
        **new_run.parameters,
        "version": __version__,
    }
    return "|".join(f"{name}:{value}" for name, value in fields.items())


def paragraph_before(subsection: Subsection, place: int) -> Paragraph | None:
    """The paragraph that a picture follows when `place` paragraphs stand before it."""
    before = list(subsection.paragraphs.all())[:place]
    return before[-1] if before else None


def gold_placements(sections: Iterable[Section]) -> list[Placement]:
    """The book's own figures, where they stand."""
    placements = []
    for section in sections:
        for subsection in section.subsections.all():
            for figure in subsection.figures.all():
                placement = Placement(
                    subsection=subsection,
                    paragraph=paragraph_before(subsection, figure.place),
                    image_id=figure.entry.image_id,
                    name=figure.entry.name,
                )
                placements.append(placement)
    return placements


def csv_rows(run: Run) -> Iterable[tuple[str, int, str, float | None, str]]:
    """The hash is what joins two runs: one picture can have several names, and one name several pictures."""
    return run.placements.values_list("subsection__key", "position", "name", "score", "image")


def run_csv(run: Run) -> HttpResponseBase:
    return csv_response(f"{run.book.slug}-{slugify(run.label)}-{run.pk}.csv", CSV_HEADER, csv_rows(run))
