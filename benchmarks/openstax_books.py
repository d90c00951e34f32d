"""OpenStax's books, in a data folder of the benchmarks' own.

Importing this module starts Django. The folder, ENRICH_BENCHMARK_DIR, keeps the vectors for the next run.
"""
# ruff: noqa: E402

import hashlib
import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.tools import OPENSTAX, read_rows, start_django

FOLDER = os.environ.get("ENRICH_BENCHMARK_DIR", str(Path(tempfile.gettempdir(), "enrich-retrieval-benchmark")))
start_django(FOLDER)

from enrich_site.upgrade import upgrade_database
from retrieval.books.importing import import_books
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import save_image_vectors

TUNING = ("business-ethics", "entrepreneurship", "physics")
TEST = ("psychology", "us-history")


def load_books(folders):
    """The books, with the ready-made vectors of their figures."""
    upgrade_database()
    books = []
    for folder in folders:
        books += [stored.book for stored in import_books(OPENSTAX / folder)]
    hashes = []
    for row in read_rows(OPENSTAX / "bank.csv"):
        picture = (OPENSTAX / row["file"]).read_bytes()
        hashes.append(hashlib.sha256(picture).hexdigest())
    save_image_vectors(find_encoder(), hashes, np.load(OPENSTAX / "bank-vectors.npy"))
    return books
