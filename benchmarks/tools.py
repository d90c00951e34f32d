"""What the benchmarks share: where the data is, timers, tables and starting Django. It imports none of Enrich."""

import argparse
import csv
import os
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import django

SHARED = Path(os.environ.get("ENRICH_TEST_DATA", "../shared"))
OPENSTAX = SHARED / "data/openstax"


def start_django(folder):
    """Start Django on this data folder alone, whatever deployment the environment names."""
    os.environ.update(ENRICH_DATA_DIR=str(folder), DJANGO_SETTINGS_MODULE="enrich_site.settings")
    os.environ.update(DATABASE_URL="", CELERY_BROKER_URL="", ENRICH_S3_BUCKET="")
    django.setup()


def option_parser(docstring):
    """A parser whose --help prints the script's docstring as it is written."""
    return argparse.ArgumentParser(description=docstring, formatter_class=argparse.RawDescriptionHelpFormatter)


def read_rows(path):
    """A CSV's rows as dictionaries."""
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@dataclass
class CpuTime:
    seconds: float = 0


@contextmanager
def cpu_timer():
    """Yields a `CpuTime`, which after the block holds what this process has spent in it."""
    spent = CpuTime()
    started = time.process_time()
    yield spent
    spent.seconds = time.process_time() - started


def cpu_seconds(function, *arguments):
    """The CPU time of one call."""
    with cpu_timer() as spent:
        function(*arguments)
    return spent.seconds


def print_header(*titles):
    """The first two lines of a Markdown table."""
    print_row(*titles)
    print("|---" * len(titles) + "|")


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
