import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

from enrich_site.storage import write_whole

KEY_FILE = "secret_key"
DATABASE_FILE = "enrich.sqlite3"


def open_data_dir(folder: Path) -> str:
    """Create the private data folder if needed, and return the secret key kept in it."""
    key_file = folder / KEY_FILE
    try:
        if not key_file.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(folder / "setup.lock"):
                if not key_file.exists():
                    # SQLite would make it readable by all, and the folder may not be ours to close.
                    (folder / DATABASE_FILE).touch(mode=0o600)
                    write_whole(key_file, [secrets.token_urlsafe(48).encode()])
        return key_file.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"{folder}: cannot use this data folder: {error.strerror}") from error
