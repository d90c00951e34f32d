"""The files that ac424db made."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

RELEASE = Path(__file__).parent / "ac424db"
KEYS = json.loads((RELEASE / "keys.json").read_text())
EXPORTS = json.loads((RELEASE / "exports.json").read_text())


def unpack_data_folder(site):
    shutil.unpack_archive(RELEASE / "data-folder.zip", site.folder / "data")
    with closing(sqlite3.connect(site.folder / "data" / "enrich.sqlite3", isolation_level=None)) as database:
        # A session lasts two weeks, and these files stay for years.
        database.execute("UPDATE django_session SET expire_date = '2999-01-01 00:00:00'")
