"""Writing and listing runs."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from django.db import IntegrityError, transaction
from django.http.response import HttpResponseBase
from django.utils.text import slugify

from assignment.models.runs import Placement, Run
from assignment.models.systems import Method
from enrich_site import __version__
from enrich_site.downloads import csv_response
from enrich_site.models import User
from retrieval.models.books import Book, Paragraph, Section, Subsection

CSV_HEADER = ("subsection", "position", "image", "score")


def store_run(
    book: Book,
    system: str,
    label: str,
    sections: Sequence[Section],
    placements: Iterable[Placement],
    parameters: Mapping[str, object] | None = None,
    user: User | None = None,
) -> Run:
    """Store unsaved placements, numbered in the order given within each subsection.

    The same result is stored once, so a repeated job makes no second run.
    """
    parameters = dict(parameters or {})
    rank = {section.pk: section.position for section in sections}
    rows = sorted(placements, key=lambda row: (rank[row.subsection.section_id], row.subsection.position))
    counts: Counter[int] = Counter()
    for row in rows:
        counts[row.subsection_id] += 1
        row.position = counts[row.subsection_id]
    fields = {"system": system, "book": f"{book.slug}@{book.revision}", **parameters, "version": __version__}
    signature = "|".join(f"{name}:{value}" for name, value in fields.items())
    placed = [(row.subsection_id, row.paragraph_id, row.image_id, row.score, row.concepts) for row in rows]
    content = [label, signature, sorted(rank), placed]
    digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()
    run = Run(book=book, system=system, label=label, parameters=parameters, signature=signature, digest=digest)
    run.created_by = user
    try:
        with transaction.atomic():
            run.save()
            run.sections.set(sections)
            for row in rows:
                row.run = run
            Placement.objects.bulk_create(rows, batch_size=1000)
    except IntegrityError:
        if known := book.runs.filter(digest=digest).first():
            return known
        raise
    return run


def paragraph_before(subsection: Subsection, place: int) -> Paragraph | None:
    """The paragraph that a picture follows when `place` paragraphs stand before it."""
    before = list(subsection.paragraphs.all())[:place]
    return before[-1] if before else None


def gold_placements(sections: Iterable[Section]) -> list[Placement]:
    return [
        Placement(
            subsection=subsection,
            paragraph=paragraph_before(subsection, figure.place),
            image_id=figure.entry.image_id,
            name=figure.entry.name,
        )
        for section in sections
        for subsection in section.subsections.all()
        for figure in subsection.figures.all()
    ]


def store_gold(book: Book, sections: Sequence[Section], user: User | None = None) -> Run:
    return store_run(book, Method.GOLD, Method.GOLD.label, sections, gold_placements(sections), user=user)


def csv_rows(run: Run) -> Iterable[tuple[str, int, str, float | None]]:
    return run.placements.values_list("subsection__key", "position", "name", "score")


def run_csv(run: Run) -> HttpResponseBase:
    return csv_response(f"{run.book.slug}-{slugify(run.label)}-{run.pk}.csv", CSV_HEADER, csv_rows(run))
