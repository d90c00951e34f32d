"""200 raters at once, while books are imported and their pictures embedded, on SQLite and on PostgreSQL.

    python -m benchmarks.crowd FOLDER_OF_BOOKS

It fails on any error page, on an item over its quota, and on an acknowledged answer that the export lacks.
"""

import csv
import io
import random
import re
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Barrier
from typing import NamedTuple

from benchmarks.peers.measuring import client
from benchmarks.tools import option_parser, print_header, print_row
from tests.deployment import Deployment, Postgres, finished
from tests.factories.ranking import tiny_encoder

RATERS = 200
TASKS_EACH = 10
QUOTA = 3
ITEMS = 600  # Fewer places than the raters want, so that they compete for the last ones.
CAMPAIGN = f"""
from benchmarks.peers.measuring import text
from tests.factories.rater import pair_campaign
texts = [text(n) for n in range({ITEMS})]
print(pair_campaign(texts=texts, slug="crowd", raters_per_item={QUOTA}, items_per_rater={TASKS_EACH}).entry_path)
"""


class Acknowledged(NamedTuple):
    """An answer that the server said it had stored."""

    pseudonym: str
    item: str
    moment: float
    seconds_waited: float


def rate(url, entry, number, start):
    """One rater from the link to the code. Returns their acknowledged answers."""
    rng = random.Random(number)
    acknowledged = []
    with client(url, follow_redirects=True) as http:
        start.wait()
        http.get(entry)
        path = http.post(entry).url.path
        page = http.post(path, data={"step": "guidelines"}).text
        pseudonym = re.search(r"r-[0-9a-f]{10}", page)[0]
        while key := re.search(r'name="page" value="([^"]+)"', page):
            item = re.search(r">entry<.*?data-end=[^>]*>(\d+)<", page, re.DOTALL)[1]
            form = {"page": key[1], "spans": "4-14", "sequence": 1}
            http.get(re.search(r'<img src="([^"]+)"', page)[1])
            time.sleep(rng.uniform(1, 4))
            http.post(f"{path}save/", data=form)
            time.sleep(rng.uniform(1, 4))
            reply = http.post(f"{path}submit/", data=form, headers={"HX-Request": "true"})
            acknowledged.append(Acknowledged(pseudonym, item, time.monotonic(), reply.elapsed.total_seconds()))
            page = reply.text
        assert "All done" in http.get(path).text
    return acknowledged


def keep_busy(site, api, books, crowd):
    """Import one book after another while the pictures so far are embedded. Returns the moments when both ran."""
    jobs = []
    both = []
    with ThreadPoolExecutor(1) as pool:
        for book in books:
            jobs.append(api.post("/api/pictures/embed/", json={}).raise_for_status().json())
            importing = pool.submit(site.run, "import_book", book)
            while not importing.done():
                if any(api.get(f"/api/jobs/{job['id']}/").json()["state"] == "running" for job in jobs):
                    both.append(time.monotonic())
                time.sleep(1)
            importing.result()
            if all(rater.done() for rater in crowd):
                break
    assert [finished(api, job)["state"] for job in jobs] == ["done"] * len(jobs)
    return both


def run(name, site, books):
    site.run("import_book", books[0])
    entry = site.python(CAMPAIGN)
    api = site.start().api()
    start = Barrier(RATERS)
    with ThreadPoolExecutor(RATERS) as pool:
        crowd = [pool.submit(rate, site.url, entry, number, start) for number in range(RATERS)]
        both = keep_busy(site, api, books[1:], crowd)
        answers = []
        for rater in crowd:
            answers += rater.result()

    export = site.run("export_annotations", "crowd").stdout.lstrip("\ufeff")
    rows = list(csv.DictReader(io.StringIO(export)))
    exported = sorted((row["rater"], row["item"]) for row in rows)
    assert exported == sorted((answer.pseudonym, answer.item) for answer in answers)
    assert Counter(row["item"] for row in rows) == {str(item): QUOTA for item in range(ITEMS)}
    contended = 0
    for answer in answers:
        contended += any(abs(moment - answer.moment) <= 0.5 for moment in both)
    assert contended, "The import and the embedding never ran beside the raters"
    waits = statistics.quantiles([answer.seconds_waited for answer in answers], n=100)
    print_row(name, f"{len(answers):,}", f"{len(rows):,}", f"{contended:,}", f"{waits[49]:.2f} s", f"{waits[98]:.2f} s")


def main():
    parser = option_parser(__doc__)
    parser.add_argument("books", type=Path, help="a folder with several books, each in a folder of its own")
    parser.add_argument("--only", choices=["SQLite", "PostgreSQL"])
    options = parser.parse_args()
    books = sorted(path.resolve() for path in options.books.iterdir() if path.is_dir())
    print_header(
        "Database", "Acknowledged", "Exported", "During import and embedding", "Median wait", "99th percentile"
    )
    databases = [options.only] if options.only else ["SQLite", "PostgreSQL"]
    for name in databases:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            (folder / "encoder").mkdir()
            tiny_encoder(folder / "encoder")  # A fast model writes more often, which is the harder case for locks.
            postgres = Postgres() if name == "PostgreSQL" else None
            if postgres:
                stack.callback(postgres.stop)
            site = Deployment(folder, postgres, ENRICH_ENCODER=folder / "encoder", ENRICH_JOB_LEASE_SECONDS=30)
            run(name, stack.enter_context(site), books)


if __name__ == "__main__":
    main()
