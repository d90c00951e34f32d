"""How often Find pictures puts the authors' picture first, against what the whole bank gives for the same text.

    python -m benchmarks.web_precision [--half first]

Each illustrated part of about 3,000 words is a book of its own, which begins with no pictures. The stand-in serves
the benchmark's bank, and waits take no time. Settings are chosen on the first half of the sections.
"""

import hashlib
import json
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.retrieval_data import web_benchmark  # Starts Django.

# isort: split
import pytest
from django.test import override_settings
from django.utils import timezone

from assignment.curation.revisions import curation_of
from assignment.curation.scores import Candidate
from assignment.curation.suggest import score
from assignment.finding.find import Finding
from assignment.finding.web_collection import web_collection
from benchmarks.tools import option_parser, print_header, print_row
from benchmarks.web_parts import WEB_BENCH, parts_of_half
from enrich_site.progress import SILENT
from retrieval.books.importing import import_books
from retrieval.models.images import Entry
from retrieval.models.web import Turn
from retrieval.ranking.choosing import chosen_sections
from tests.factories.wikipedia import skipping_clock
from tests.web_stand_in.library import pictures_in
from tests.web_stand_in.server import running

WHOLE_BANK = "web-bank-described"


def in_whole_bank(picture, bank):
    """The hash by which the whole bank knows one of the stand-in's pictures."""
    sha256 = hashlib.sha256(picture.data).hexdigest()
    return bank.images[bank.index[sha256]]


def book_without_pictures(part):
    """It may choose only from what is found for it, and nothing has been found yet."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "part.json")
        path.write_text(json.dumps(part))
        [stored] = import_books(path)
    curation = curation_of(stored.book)
    collection = web_collection(stored.book, None)
    collection.entries.all().delete()
    curation.finished_searches.all().delete()
    curation.sections.update(scores=None, solved_with=None, suggested=[])
    curation.bank = {"collections": [collection.slug]}
    curation.save()
    return stored.book, collection


def best_entry(scores, subsection):
    shortlist = scores["candidates"][subsection.position] if scores else []
    return Entry.objects.get(pk=Candidate(*shortlist[0]).entry) if shortlist else None


def measure(part, gold, file_of_name):
    """Counts over the part's illustrated subsections."""
    book, collection = book_without_pictures(part)
    report = Finding(book, timezone.now(), None).run(web=True)
    assert not report.problems, report.problems
    [section] = chosen_sections(book, ())
    found = curation_of(book).sections.get().scores
    whole = score(book, [section], SILENT, collections=[WHOLE_BANK])[section.pk]
    fetched = {file_of_name[name] for name in collection.entries.values_list("name", flat=True)}
    counts = Counter(parts=1, thumbnails=len(fetched))
    for subsection in section.subsections.all():
        wanted = gold.get(subsection.key)
        if wanted:
            best_found = best_entry(found, subsection)
            counts["subsections"] += 1
            counts["fetched"] += bool(wanted & fetched)
            counts["found"] += best_found is not None and file_of_name[best_found.name] in wanted
            counts["whole"] += best_entry(whole, subsection).image_id in wanted
    return counts


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--half", choices=["first", "second"], default="second")
    half = parser.parse_args().half
    benchmark = web_benchmark()
    gold = benchmark.gold
    pictures = pictures_in(WEB_BENCH)
    file_of_name = {picture.name: in_whole_bank(picture, benchmark.bank) for picture in pictures}
    total = Counter()
    Turn.objects.all().delete()  # An earlier run's were taken by another clock.
    with (
        pytest.MonkeyPatch.context() as patch,
        running(pictures, clock=skipping_clock(patch)) as web,
        override_settings(WIKIMEDIA_CONTACT="benchmark@example.org", **web.settings),
    ):
        for part in parts_of_half(half):
            if any(subsection["id"] in gold for subsection in part["sections"][0]["subsections"]):
                total += measure(part, gold, file_of_name)

    count = total["subsections"]
    print(f"{total['parts']} parts; each has {total['thumbnails'] / total['parts']:.0f} thumbnails on average")
    print_header("Subsections", "Authors' picture fetched", "P@1, Find pictures", "P@1, whole bank", "Share")
    shares = [f"{total[name] / count:.2f} ({total[name]})" for name in ("fetched", "found", "whole")]
    print_row(count, *shares, f"{total['found'] / total['whole']:.0%}")


if __name__ == "__main__":
    main()
