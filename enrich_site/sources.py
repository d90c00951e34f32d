"""A folder or a zip, read through one interface that cannot reach outside it."""

import os
import posixpath
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO

from enrich_site.errors import InputError

MAX_FILES = 1_000_000
MAX_FILE_BYTES = 256 * 2**20
# A zip may unpack to 1 GiB, or to 20 times its own size if that is more.
ALWAYS_UNPACKED_BYTES = 2**30
MAX_UNPACKING_RATIO = 20
ENCRYPTED_FLAG = 0x1
UTF8_NAME_FLAG = 0x800


class Source:
    """`names` are relative POSIX paths in sorted order, without hidden files or a Mac's `__MACOSX`."""

    label: str

    @cached_property
    def names(self) -> list[str]:
        return sorted(name for name in self._list() if not any(map(_is_clutter, name.split("/"))))

    def find(self, name: str) -> str | None:
        """The file that `name` means, despite backslashes, letter case or composed accents."""
        name = posixpath.normpath(name.replace("\\", "/"))
        if name.startswith(("/", "../")):
            return None
        return name if self._has(name) else self._by_folded_name.get(_fold(name))

    def read(self, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
        found = self.find(name)
        if found is None:
            raise InputError(f"{name}: no such file in {self.label}")
        try:
            with self._open(found) as file:
                data = b""
                while len(data) <= limit:
                    chunk = file.read(2**24)
                    if not chunk:
                        break
                    data += chunk
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{name}: cannot be read: {cause}") from error
        if len(data) > limit:
            raise InputError(f"{name}: larger than the limit of {limit // 2**20} MiB")
        return data

    @cached_property
    def _by_folded_name(self) -> dict[str, str]:
        return {_fold(name): name for name in self.names}

    def _list(self) -> Iterator[str]:
        raise NotImplementedError

    def _has(self, name: str) -> bool:
        raise NotImplementedError

    def _open(self, name: str) -> IO[bytes]:
        raise NotImplementedError


class FolderSource(Source):
    def __init__(self, folder: Path) -> None:
        self.root = folder.resolve()
        self.label = self.root.name

    def _list(self) -> Iterator[str]:
        count = 0
        for folder, subfolders, files in os.walk(self.root):
            subfolders[:] = [subfolder for subfolder in subfolders if not _is_clutter(subfolder)]
            count += len(files)
            if count > MAX_FILES:
                raise InputError(f"{self.label}: more than {MAX_FILES:,} files")
            prefix = Path(folder).relative_to(self.root)
            for file in files:
                name = (prefix / file).as_posix()
                if self._has(name):
                    yield name

    def _has(self, name: str) -> bool:
        path = os.path.join(self.root, name)
        # realpath: a link may point out of the folder.
        return os.path.isfile(path) and Path(os.path.realpath(path)).is_relative_to(self.root)

    def _open(self, name: str) -> IO[bytes]:
        return (self.root / name).open("rb")


class ZipSource(Source):
    def __init__(self, file: Path | IO[bytes], label: str) -> None:
        self.label = label
        try:
            self.archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
            raise InputError(f"{label}: not a zip file, or a damaged one") from error
        members = [member for member in self.archive.infolist() if not member.is_dir()]
        packed_bytes = sum(member.compress_size for member in members)
        allowed = max(ALWAYS_UNPACKED_BYTES, MAX_UNPACKING_RATIO * packed_bytes)
        if len(members) > MAX_FILES:
            raise InputError(f"{label}: more than {MAX_FILES:,} files")
        if sum(member.file_size for member in members) > allowed:
            raise InputError(f"{label}: would unpack to more than the limit of {allowed // 2**20:,} MiB")
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            # zipfile unpacks the other methods without a bound on memory.
            raise InputError(f"{label}: uses an unusual compression method. Zip it again with the standard one.")
        self.members = {_member_name(member): member for member in members}
        for name in self.members:
            if name.startswith(("/", "../")):
                raise InputError(f"{label}: the path {name!r} leaves the archive")

    def _list(self) -> Iterator[str]:
        return iter(self.members)

    def _has(self, name: str) -> bool:
        return name in self.members

    def _open(self, name: str) -> IO[bytes]:
        member = self.members[name]
        if member.flag_bits & ENCRYPTED_FLAG:
            raise PermissionError("it needs a password")
        return self.archive.open(member)


@contextmanager
def open_source(path: Path | str) -> Iterator[Source]:
    path = Path(path)
    if path.is_dir():
        yield FolderSource(path)
    elif path.is_file():
        with path.open("rb") as file:
            yield ZipSource(file, path.name)
    else:
        raise InputError(f"{path}: no such file or folder")


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & UTF8_NAME_FLAG:
        # macOS writes UTF-8 names without saying so.
        as_utf8 = name.encode("cp437", errors="replace").decode(errors="replace")
        name = name if "\ufffd" in as_utf8 else as_utf8
    return unicodedata.normalize("NFC", posixpath.normpath(name.replace("\\", "/")))


def _is_clutter(part: str) -> bool:
    return part.startswith(".") or part in ("__MACOSX", "Thumbs.db", "desktop.ini")


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
