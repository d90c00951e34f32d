"""Importing this module starts Django on an empty data folder, which is deleted when the process ends."""

import os
import tempfile
from pathlib import Path

from benchmarks.tools import start_django

_temporary = tempfile.TemporaryDirectory()
SCRATCH = Path(_temporary.name)

os.environ["ENRICH_BENCHMARK_DIR"] = str(SCRATCH / "data")
start_django(SCRATCH / "data")
