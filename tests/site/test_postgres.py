import os
import subprocess
import sys

from tests.deployment import ROOT


def test_the_marked_tests_pass_on_postgresql(postgres):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-m", "postgres", "-p", "no:cacheprovider"],
        cwd=ROOT,
        env={**os.environ, "ENRICH_TEST_DATABASE_URL": postgres.new_database()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
