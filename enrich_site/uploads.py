"""Uploads wait in the file storage, where a worker on any machine can fetch them."""

import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from django.core.files import File
from django.core.files.storage import default_storage

FOLDER = "uploads"
KEPT_SECONDS = 7 * 24 * 3600


def stash(file: "File[bytes]") -> str:
    """Store an upload for a week, and return the name to hand to a job."""
    name = PurePosixPath((file.name or "upload").replace("\\", "/"))
    short_name = name.stem.encode()[:180].decode(errors="ignore") + name.suffix[:12]
    return default_storage.save(f"{FOLDER}/{int(time.time())}-{secrets.token_hex(12)}/{short_name}", file)


@contextmanager
def local_copy(name: str) -> Iterator[Path]:
    """A stored file on this machine's disk, alone in a temporary folder, under its own file name."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, PurePosixPath(name).name)
        with default_storage.open(name) as stored, path.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        yield path


def delete_old_uploads() -> None:
    with suppress(FileNotFoundError):
        folders, _ = default_storage.listdir(FOLDER)
        for folder in folders:
            stored_at = int(folder.partition("-")[0])
            if stored_at < time.time() - KEPT_SECONDS:
                _delete_folder(f"{FOLDER}/{folder}")


def _delete_folder(folder: str) -> None:
    _, names = default_storage.listdir(folder)
    for name in names:
        default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)
