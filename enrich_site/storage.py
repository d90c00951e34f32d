import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """Write a private file so that a crash or a full disk leaves the old one or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=".partial-")
    try:
        with open(descriptor, "wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(descriptor)
        os.replace(partial, path)
    finally:
        Path(partial).unlink(missing_ok=True)


class WholeFileStorage(FileSystemStorage):
    """Local files that behave like S3 objects: saving a name replaces it, whole or not at all."""

    def __init__(self) -> None:
        super().__init__(allow_overwrite=True)

    def _save(self, name: str, content: "File[bytes]") -> str:
        write_whole(Path(self.path(name)), content.chunks())
        return name
