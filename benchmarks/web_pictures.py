"""Find pictures on an empty site, against the stand-in for Wikimedia with its rate limits and likely delays.

    python -m benchmarks.web_pictures [MANUSCRIPT]

It starts a real server with the real models, cold, and times one press. The text is the part of the web benchmark's
second half that is nearest to 3,000 words, or the given file. `benchmarks.web_precision` measures what is found.
"""

import json
import os
import tempfile
import time
from pathlib import Path

from benchmarks.tools import option_parser, print_header, print_row, start_django
from benchmarks.web_parts import WEB_BENCH, WORDS, parts_of_half, words_in

LOOK_EVERY_SECONDS = 1


def typical_part(folder):
    def length(part):
        return sum(map(words_in, part["sections"][0]["subsections"]))

    part = min(parts_of_half("second"), key=lambda part: abs(length(part) - WORDS))
    print(f"{part['title']}: {length(part):,} words in {len(part['sections'][0]['subsections'])} subsections")
    path = folder / "part.json"
    path.write_text(json.dumps(part))
    return path


def time_one_press(api):
    """The seconds until the first suggestion and until the end, and the finished job."""
    started = time.monotonic()
    job = api.post("/api/books/part/find/", json={"web": True}).raise_for_status().json()
    first = None
    while job["state"] in ("queued", "running"):
        time.sleep(LOOK_EVERY_SECONDS)
        job = api.get(f"/api/jobs/{job['id']}/").json()
        if first is None and any(row["waiting"] for row in api.get("/api/books/part/curation/").json()["sections"]):
            first = time.monotonic() - started
    return first, time.monotonic() - started, job


def main(folder):
    parser = option_parser(__doc__)
    parser.add_argument("manuscript", nargs="?", type=Path)
    manuscript = parser.parse_args().manuscript or typical_part(folder)
    start_django(folder / "unused")  # The stand-in's helpers import models.
    from tests.deployment import Deployment
    from tests.web_stand_in.library import pictures_in
    from tests.web_stand_in.server import LIKELY_DELAYS, running

    with running(pictures_in(WEB_BENCH), LIKELY_DELAYS) as web:
        environment = web.environment | {"ENRICH_WIKIMEDIA_CONTACT": "benchmark@example.org"}
        with Deployment(folder / "site", ENRICH_JOB_LEASE_SECONDS=60, **environment) as site:
            site.run("import_book", manuscript.resolve(), "--slug", "part")
            api = site.start().api()
            estimate = api.get("/api/books/part/find/").json()["seconds"]
            first, last, job = time_one_press(api)
    if job["state"] != "done":
        raise SystemExit(job["error"])
    print(f"Load {os.getloadavg()[0]:.1f}; requests {dict(web.counts)}; notes {job['result']['notes']}")
    print_header("First suggestion", "All", "Estimated searching", "Downloaded", "Refused", "Suggested")
    print_row(
        "never" if first is None else f"{first:.0f} s",
        f"{last:.0f} s",
        f"{estimate} s",
        f"{web.bytes_sent / 1e6:.1f} MB",
        len(web.refusals),
        job["result"]["suggested"],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
