"""The CPU time of the results page beside a plain fetch of its answers, on generated ratings in SQLite.

python -m benchmarks.results_page [--answers N] [--pictures N]
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.scratch import start_django

SYSTEMS, RATERS_PER_SECTION, QUESTIONS = ("gold", "local", "global", "joint"), 4, 6
RELEVANCE, YES_NO = ["irrelevant", "somewhat relevant", "relevant", "undecided"], ["yes", "no", "undecided"]
TYPES = ["natural image", "diagram / flowchart", "graph / plot", "table", "other"]


def write_ratings(folder, answers, pictures):
    rng = random.Random(0)

    def response():
        return {
            **{field: rng.choice(RELEVANCE) for field in ("l_local_relevancy", "l_global_relevant")},
            **{field: rng.choice(YES_NO) for field in ("l_local_redundancy", "l_global_redundancy", "l_global_useful")},
            "l_what_included": dict.fromkeys(rng.sample(TYPES, rng.randint(1, 2)), "ok"),
        }

    for rater in range(-(-answers // (len(SYSTEMS) * pictures * QUESTIONS))):
        section = rater // RATERS_PER_SECTION
        pages = (
            {
                "mode": system,
                "subsection": f"subject{section % 4}/book{section % 35}/{section}",
                "texts": ["text.htm"],
                "imgs": [[f"{system}/{section}/{n}.jpg" for n in range(pictures)]],
                "start_time": 0,
                "end_time": rng.randint(60_000, 600_000),
                "responses": {f"s_0_q_{n}": response() for n in range(pictures)},
            }
            for system in rng.sample(SYSTEMS, len(SYSTEMS))
        )
        (folder / f"rater{rater}.jsonl").write_text("\n".join(map(json.dumps, pages)))


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(folder):
    from django.core.cache import cache
    from django.db import connection
    from django.test import Client

    from annotation.results.importing import import_ratings
    from enrich_site.accounts.people import ensure_owner
    from enrich_site.upgrade import upgrade_database

    upgrade_database()
    owner, client = ensure_owner(), Client(SERVER_NAME="localhost")
    client.force_login(owner)
    print(f"Import: {seconds(lambda: import_ratings(folder, 'bench', owner)):.1f} s")
    answers = owner.campaigns.get().answers

    def get(path=""):
        response = client.get(f"/campaigns/bench/results/{path}")
        assert response.status_code == 200
        return response.getvalue()

    def bare_cursor():
        with connection.cursor() as cursor:
            return cursor.execute(*answers.all().query.sql_with_params()).fetchall()

    cases = {
        f"Plain fetch of {answers.count():,} rows as tuples (`values_list`)": lambda: list(answers.values_list()),
        "The same through a bare cursor": bare_cursor,
        "Comparison page, nothing cached": get,
        "Comparison page again": get,
        "With another filter": lambda: get("?image_type=table"),
        "Figures' tables": lambda: get("parts/figures/"),
        "Agreement with resampled intervals": lambda: get("parts/agreement/"),
        "Agreement again": lambda: get("parts/agreement/"),
        "One plot": lambda: get("files/types.svg"),
        "The plot again": lambda: get("files/types.svg"),
        "Best and worst pictures": lambda: get("pictures/"),
    }
    rounds = []
    for _ in range(6):
        cache.clear()
        rounds.append([seconds(case) for case in cases.values()])
    medians = [statistics.median(times) for times in zip(*rounds[1:], strict=True)]  # The first round imports.
    print("| | CPU ms | Against the fetch |\n|---|--:|--:|")
    for name, spent in zip(cases, medians, strict=True):
        print(f"| {name} | {spent * 1000:,.0f} | {spent / medians[0]:.1f}x |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--answers", type=int, default=100_000)
    parser.add_argument("--pictures", type=int, default=5, help="on each page")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as ratings:
        start_django(data)
        write_ratings(Path(ratings), options.answers, options.pictures)
        measure(Path(ratings))


if __name__ == "__main__":
    main()
