import shutil
import subprocess
from pathlib import Path

import pytest


def epubcheck(path):
    jar = shutil.which("epubcheck")
    if not (jar and shutil.which("java")):
        pytest.skip("epubcheck is not installed")
    command = ["java", "-XX:TieredStopAtLevel=1", "-jar", jar] if Path(jar).resolve().suffix == ".jar" else [jar]
    result = subprocess.run([*command, "--failonwarnings", path], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
