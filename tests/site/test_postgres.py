import os
import subprocess
import sys

import pytest

from tests.deployment import ROOT

ANNOTATION = "tests/annotation"
# In parts, so that the test processes can share them.
PARTS = {
    "raters": [f"{ANNOTATION}/rating"],
    "results": [f"{ANNOTATION}/results"],
    "the rest of annotation": [
        ANNOTATION,
        *(f"--ignore={ANNOTATION}/{part}" for part in ("rating", "results", "stats")),
    ],
    "marked tests of other apps": ["-m", "postgres", f"--ignore={ANNOTATION}"],
}


@pytest.mark.parametrize("part", PARTS)
def test_on_postgresql(postgres, part):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *PARTS[part]],
        cwd=ROOT,
        env={**os.environ, "ENRICH_TEST_DATABASE_URL": postgres.new_database()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
