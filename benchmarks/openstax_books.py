"""OpenStax's books, in a data folder of the benchmarks' own.

Importing this module starts Django. The folder, ENRICH_BENCHMARK_DIR, keeps the vectors for the next run.
"""
# ruff: noqa: E402

import csv
import hashlib
import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.scratch import start_django

FOLDER = os.environ.get("ENRICH_BENCHMARK_DIR", str(Path(tempfile.gettempdir(), "enrich-retrieval-benchmark")))
start_django(FOLDER)

from enrich_site.upgrade import upgrade_database
from retrieval.books.importing import import_books
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import save_image_vectors

SHARED = Path(os.environ.get("ENRICH_TEST_DATA", "../shared"))
OPENSTAX = SHARED / "data/openstax"
TUNING, TEST = ("business-ethics", "entrepreneurship", "physics"), ("psychology", "us-history")


def load_books(folders):
    """The books, with the ready-made vectors of their figures."""
    upgrade_database()
    books = [stored.book for folder in folders for stored in import_books(OPENSTAX / folder)]
    with (OPENSTAX / "bank.csv").open(encoding="utf-8", newline="") as file:
        hashes = [hashlib.sha256((OPENSTAX / row["file"]).read_bytes()).hexdigest() for row in csv.DictReader(file)]
    save_image_vectors(find_encoder(), hashes, np.load(OPENSTAX / "bank-vectors.npy"))
    return books
