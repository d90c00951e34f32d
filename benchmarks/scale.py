"""Every page, endpoint and command, with one book or with 35 books and 312,000 pictures, the slowest first.

python -m benchmarks.scale small|large FOLDER [--only REGEX]

The data is built in FOLDER once, and used again by later runs.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from django.core.files.base import ContentFile

SIZES = {"small": (1, 1000), "large": (35, 312_000)}
BOOK = "book-0"
MISNAMED = "cnx_psych_01_02_freud.jpg"  # in the wrong case, so every name in the bank is compared
COMMANDS = (
    "sign_in_link",
    "import_book {data}/psychology --slug spare",
    "import_images {data}/physics/media --collection spare-pictures",
    f"rank {BOOK} --section {{section}}",
    f"assign {BOOK} --section {{section}}",
    f"assign {BOOK} --system gold",
    f"align {BOOK}",
    f"gather_images {BOOK} --estimate",
    f"profile_book {BOOK}",
    f"export_book {BOOK} --output {{scratch}}/book.epub",
    "fit_counts",
    "compare rating",
    "export_annotations rating",
    "export_results rating comparison.csv",
    "plan_study",
    "import_ratings {data}/../ratings/user_annotation --campaign imported",
    "backup {scratch}/backup.zip",
)


class Meter:
    """Counts this process's queries, and the longest that it holds SQLite's write lock, in CPU time."""

    def __init__(self, connection):
        self.queries = self.lock = self.began = 0
        self.connection, self.commit = connection, connection.commit
        connection.execute_wrappers.append(self.execute)
        connection.commit = self.release

    def execute(self, execute, sql, *rest):
        self.queries += 1
        started = time.process_time()
        result = execute(sql, *rest)
        if sql.startswith("BEGIN"):
            self.began = started
        elif not sql.startswith("SELECT"):
            self.lock = max(self.lock, time.process_time() - started)
        return result

    def release(self):
        self.commit()
        self.lock = max(self.lock, time.process_time() - self.began)

    @contextmanager
    def row(self, rows, name):
        self.queries = self.lock = 0
        started, peak = time.process_time(), megabytes()
        yield
        rows.append((time.process_time() - started, name, self.queries, f"{self.lock:.2f}", f"+{megabytes() - peak}"))


def megabytes(usage=None):
    return (usage or resource.getrusage(resource.RUSAGE_SELF)).ru_maxrss // 1024


def longest_section():
    from retrieval.books.queries import counted_sections, get_book

    return counted_sections(get_book(BOOK)).order_by("subsection_count", "pk").last()


def pages():
    """Every route filled in with real keys, and the queries that make a page do other work."""
    from django.apps import apps

    from annotation.answer_export.files import export_names
    from annotation.models.campaigns import Campaign
    from annotation.results.files import TABLES
    from annotation.results.views import PARTS
    from tests.site.test_access import routes

    section, rating = longest_section(), Campaign.objects.get(slug="rating")
    subsection, figure = section.subsections.first(), section.book.collection.entries.first()
    values = {
        r"campaigns/<\w+:slug>(?=/adjud)": ["marking"],
        r"campaigns/<\w+:slug>": ["rating", "marking"],
        r"books/<\w+:slug>": [BOOK],
        r"collections/<\w+:slug>": ["web"],
        r"subsections/<\w+:pk>": [subsection.pk],
        r"(?:sections|curate)/<\w+:pk>": [section.pk],
        r"alignment/<\w+:number>": [section.position],
        r"raters/<\w+:pk>": [rating.participants.first().pk],
        r"truths/<\w+:pk>": [apps.get_model("retrieval.GroundTruth").objects.get().pk],
        r"export/<\w+:name>": export_names(rating),
        r"files/<\w+:name>": ["methods.txt", "sections.svg"],
        r"tables/<\w+:name>": TABLES,
        r"parts/<\w+:part>": PARTS,
        r"profile/<\w+:name>": ["q1", "q2"],
        r"wording/<\w+:part>": ["consent"],
        r"new/<\w+:kind>": Campaign.Kind.values,
        r"\.<\w+:\w+>": ["svg"],
        r"<\w+:sha256>": [figure.image_id],
        r"<\w+:size>": ["thumb"],
        r"<[^>]+>": [1],
    }
    searches = ["text=a+neuron", f"like={figure.image_id}", f"text=a+neuron&collection={BOOK}", "text=cell&licence=pd"]
    queries = {
        "^pictures/$": [*searches, "text=no_such.jpg", "blocked=on", "licence=cc0", f"collection={BOOK}"],
        "api/pictures/$": ["offset=300000", "collection=web&licence=pd"],
        "captions/set/|api/captions/$": ["name=drafts", "name=drafts&csv"],
        "/\\d+/(candidates|search|edit|upload)/$|api/pictures/search/": [
            f"subsection={subsection.key}&q=neuron&text=neuron&entry={figure.pk}"
        ],
        "runs/compare/": [f"section={section.key}"],
        "plan/": ["pilot=rating"],
    }
    for route in routes():
        paths = [] if route.startswith(("admin/", "sign-", "invitation/")) else [route]
        for pattern, choices in values.items():
            if any(re.search(pattern, path) for path in paths):
                paths = [
                    re.sub(pattern, lambda found, value=value: re.sub("<.*>", str(value), found[0]), path)
                    for path in paths
                    for value in choices
                ]
        for path in paths:
            yield f"/{path}"
            yield from (f"/{path}?{one}" for key, some in queries.items() if re.search(key, path) for one in some)


def changes(client):
    """(method, path, data), each made after the one before has run. They leave the data nearly as it was."""
    from annotation.models.campaigns import Campaign
    from benchmarks.openstax_books import OPENSTAX

    desk = f"/api/books/{BOOK}/curation/sections/{longest_section().pk}/"
    board = client.get(desk).json()
    decision = {"version": board["version"], "action": "reject", "entry": board["cards"][0]["entry"]}
    yield "post", f"{desk}decisions/", decision
    yield "post", f"{desk}undo/", {"version": board["version"] + 1}
    with next((OPENSTAX / "physics/media").glob("*.jpg")).open("rb") as example:
        yield "post", "/api/pictures/similar/", {"example": example}
    runs, books = (
        Campaign.objects.get(slug=slug).design[key] for slug, key in (("rating", "runs"), ("marking", "books"))
    )
    designs = {
        "rated": {"runs": runs, "section_sample": 60},
        "screened": {"kind": "screening", "books": books, "section_sample": 60},
    }
    for name, design in designs.items():
        yield "post", "/api/campaigns/", {"name": name, **design}
        yield "delete", f"/api/campaigns/{name}/", None
    for action in "resume", "close":
        yield "post", f"/api/campaigns/marking/{action}/", None
    for action in "close", "resume":
        yield "post", f"/api/campaigns/rating/{action}/", None
    yield "post", "/api/collections/web/credit/", {"author": "Ana Ruiz"}
    table = f"subsection,image\n{longest_section().subsections.first().key},{MISNAMED}"
    yield "post", f"/api/books/{BOOK}/runs/upload/", {"label": "Ours", "file": ContentFile(table.encode(), "run.csv")}
    yield "delete", "/api/campaigns/imported/", None
    yield "delete", "/api/collections/spare-pictures/", None
    yield "delete", "/api/books/spare/", None


def time_commands(rows, only):
    from benchmarks.openstax_books import OPENSTAX

    section = longest_section().key
    for command in (command for command in COMMANDS if re.search(only, f"enrich {command}")):
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as errors:
            words = [word.format(data=OPENSTAX, section=section, scratch=scratch) for word in command.split()]
            child = subprocess.Popen([sys.executable, "-m", "enrich_site", *words], stdout=errors, stderr=errors)
            _, status, usage = os.wait4(child.pid, 0)
            errors.seek(0)
            failure = f" FAILED: {errors.read()[-200:]}" if status else ""
        rows.append((usage.ru_utime + usage.ru_stime, f"enrich {command}{failure}", "", "", megabytes(usage)))


def time_requests(rows, only):
    from django.conf import settings
    from django.db import connection
    from django.test import Client

    from enrich_site.accounts.people import ensure_owner
    from enrich_site.jobs.execution import work
    from enrich_site.models import Job

    settings.ASK_IN_PLACE = True
    client, meter = Client(SERVER_NAME="localhost", raise_request_exception=False), Meter(connection)
    client.force_login(ensure_owner())
    client.get("/")

    def request(method, path, data=None, note=""):
        with meter.row(rows, f"{method.upper()} {path}{note}"):
            response = getattr(client, method)(path, data)
            for _ in response.streaming_content if response.streaming else ():
                pass
        if response.status_code >= 400:
            rows.pop()
            if response.status_code != 405:
                print(f"Not measured: {method.upper()} {path} gave {response.status_code}", file=sys.stderr)
        return response.status_code < 400

    def run_jobs():
        while job := Job.objects.due().first():
            with meter.row(rows, f"Job: {job.title}"):
                work(Job.objects.filter(pk=job.pk))

    run_jobs()
    for path in pages():
        if re.search(only, f"GET {path}") and request("get", path) and rows[-1][0] > 0.25:
            request("get", path, note=", again")
    for method, path, data in changes(client):
        if re.search(only, f"{method.upper()} {path}"):
            request(method, path, data)
            run_jobs()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="such as '^enrich' or 'GET /pictures'")
    options = parser.parse_args()
    folder = options.folder.resolve()
    os.environ.update(ENRICH_BENCHMARK_DIR=str(folder / options.size), CELERY_BROKER_URL="")
    os.environ.update(ENRICH_ENCODER=str(folder / "encoder"), ENRICH_SENTENCE_ENCODER=str(folder / "sentences"))
    os.environ.update(ENRICH_PUBLIC_URL="", ENRICH_LOG_LEVEL="error", OMP_NUM_THREADS="1")
    import benchmarks.openstax_books  # noqa: F401  Starts Django.
    from annotation.models.campaigns import Campaign
    from enrich_site.upgrade import upgrade_database

    upgrade_database()
    if not Campaign.objects.exists():
        from benchmarks.scale_data import build

        build(*SIZES[options.size])
        sys.exit("The data is built. Run the same command again to measure, in a process with nothing loaded.")
    rows = []
    try:
        time_commands(rows, options.only)
        time_requests(rows, options.only)
    finally:
        print("| CPU s | | Queries | Longest write, CPU s | Peak memory, MB |\n|--:|---|--:|--:|--:|")
        for seconds, *cells in sorted(rows, key=lambda row: -row[0]):
            print(f"| {seconds:.2f} |", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
