"""Importing this starts Django, in ENRICH_DATA_DIR if that is set: vectors kept there are not made again."""

import csv
import hashlib
import os
import tempfile
from pathlib import Path

import django
import numpy as np

if "ENRICH_DATA_DIR" not in os.environ:
    _scratch = tempfile.TemporaryDirectory()
    os.environ["ENRICH_DATA_DIR"] = _scratch.name
os.environ["DJANGO_SETTINGS_MODULE"] = "enrich_site.settings"
django.setup()

from enrich_site.upgrade import upgrade_database  # noqa: E402
from retrieval.books.importing import import_books  # noqa: E402
from retrieval.encoders.registry import find_encoder  # noqa: E402
from retrieval.encoders.store import save_image_vectors  # noqa: E402

OPENSTAX = Path(os.environ.get("ENRICH_TEST_DATA", "../shared"), "data", "openstax")
TUNING, TEST = ("business-ethics", "entrepreneurship", "physics"), ("psychology", "us-history")


def load_books(folders):
    """The books, with the ready-made vectors of their figures."""
    upgrade_database()
    books = [stored.book for folder in folders for stored in import_books(OPENSTAX / folder)]
    with (OPENSTAX / "bank.csv").open(encoding="utf-8", newline="") as file:
        hashes = [hashlib.sha256((OPENSTAX / row["file"]).read_bytes()).hexdigest() for row in csv.DictReader(file)]
    save_image_vectors(find_encoder(), hashes, np.load(OPENSTAX / "bank-vectors.npy"))
    return books
