"""Telling the weights in a folder from those that it held before."""

import hashlib
from pathlib import Path

from django.conf import settings

MODULE_FOLDERS = "[0-9]*_*"  # sentence-transformers' layers, such as 1_Pooling and 2_Dense
DIGITS = 16


def folder_revision(folder: Path) -> str:
    """A hash of the checkpoint's contents, which is the same on every machine that has a copy."""
    files = _checkpoint_files(folder)
    states = []
    for file in files:
        state = file.stat()
        states.append((str(file), state.st_size, state.st_mtime_ns, state.st_ctime_ns))
    # Reading gigabytes takes seconds, so the answer is kept until a file is touched.
    cached = Path(settings.DATA_DIR, "cache", "revisions", _short_hash(states))
    revision = cached.read_text() if cached.exists() else ""
    if len(revision) != DIGITS:
        contents = [(file.relative_to(folder).as_posix(), file_hash(file).hex()) for file in files]
        revision = _short_hash(contents)
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_text(revision)
    return revision


def revision_by_dates(folder: Path) -> str:
    """The revision under which the first release stored this folder's vectors."""
    states = []
    for file in folder.glob("*.*"):
        state = file.stat()
        states.append((file.name, state.st_size, int(state.st_mtime)))
    return _short_hash(sorted(states))


def file_hash(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def _checkpoint_files(folder: Path) -> list[Path]:
    paths = [*folder.glob("*"), *folder.glob(f"{MODULE_FOLDERS}/**/*")]
    return sorted(path for path in paths if path.is_file() and not path.name.startswith("."))


def _short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:DIGITS]
