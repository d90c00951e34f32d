"""The CPU time of the results page beside a plain fetch of its answers, on generated ratings in SQLite.

python -m benchmarks.results_page [--answers N] [--pictures N]
"""

import json
import math
import random
import statistics

from benchmarks.scratch import SCRATCH
from benchmarks.tools import cpu_seconds, option_parser, print_header, print_row

# isort: split
from django.core.cache import cache
from django.db import connection
from django.test import Client

from annotation.results.importing import import_ratings
from enrich_site.accounts.people import ensure_owner
from enrich_site.upgrade import upgrade_database

SYSTEMS = ("gold", "local", "global", "joint")
RATERS_PER_SECTION = 4
QUESTIONS = 6
RELEVANCE = ["irrelevant", "somewhat relevant", "relevant", "undecided"]
YES_NO = ["yes", "no", "undecided"]
TYPES = ["natural image", "diagram / flowchart", "graph / plot", "table", "other"]


def random_response(rng):
    return {
        "l_local_relevancy": rng.choice(RELEVANCE),
        "l_global_relevant": rng.choice(RELEVANCE),
        "l_local_redundancy": rng.choice(YES_NO),
        "l_global_redundancy": rng.choice(YES_NO),
        "l_global_useful": rng.choice(YES_NO),
        "l_what_included": dict.fromkeys(rng.sample(TYPES, rng.randint(1, 2)), "ok"),
    }


def random_page(rng, system, section, pictures):
    return {
        "mode": system,
        "subsection": f"subject{section % 4}/book{section % 35}/{section}",
        "texts": ["text.htm"],
        "imgs": [[f"{system}/{section}/{number}.jpg" for number in range(pictures)]],
        "start_time": 0,
        "end_time": rng.randint(60_000, 600_000),
        "responses": {f"s_0_q_{number}": random_response(rng) for number in range(pictures)},
    }


def write_ratings(folder, answers, pictures):
    """One file for each rater, in the format that the paper released."""
    rng = random.Random(0)
    answers_per_rater = len(SYSTEMS) * pictures * QUESTIONS
    for rater in range(math.ceil(answers / answers_per_rater)):
        section = rater // RATERS_PER_SECTION
        pages = [random_page(rng, system, section, pictures) for system in rng.sample(SYSTEMS, len(SYSTEMS))]
        (folder / f"rater{rater}.jsonl").write_text("\n".join(map(json.dumps, pages)))


def measure(folder):
    upgrade_database()
    owner = ensure_owner()
    client = Client(SERVER_NAME="localhost")
    client.force_login(owner)
    print(f"Import: {cpu_seconds(import_ratings, folder, 'bench', owner):.1f} s")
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
        rounds.append([cpu_seconds(case) for case in cases.values()])
    medians = [statistics.median(times) for times in zip(*rounds[1:], strict=True)]  # The first round imports.
    print_header("", "CPU ms", "Against the fetch")
    for name, spent in zip(cases, medians, strict=True):
        print_row(name, f"{spent * 1000:,.0f}", f"{spent / medians[0]:.1f}x")


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--answers", type=int, default=100_000)
    parser.add_argument("--pictures", type=int, default=5, help="on each page")
    options = parser.parse_args()
    ratings = SCRATCH / "ratings"
    ratings.mkdir()
    write_ratings(ratings, options.answers, options.pictures)
    measure(ratings)


if __name__ == "__main__":
    main()
