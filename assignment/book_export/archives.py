"""Writing zip archives, new or as the author's own with files added."""

import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from enrich_site.progress import Progress
from enrich_site.sources import ZipSource

# A file's bytes, or a function that reads them, so that one picture at a time is in memory.
Content = bytes | Callable[[], bytes]


def added_to(base: ZipSource, files: Mapping[str, Content], clean: Callable[[bytes], bytes]) -> dict[str, Content]:
    """The author's archive, with `files` replacing or following its own. All but our pictures go through `clean`."""

    def read(name: str) -> bytes:
        content = files[name] if name in files else base.read(name)
        return content() if callable(content) else clean(content)

    return {name: partial(read, name) for name in [*base.members, *files]}


def write_zip(path: Path, files: Mapping[str, Content], progress: Progress) -> None:
    names = sorted(files, key=lambda name: name != "mimetype")  # An EPUB must open with it, uncompressed.
    with zipfile.ZipFile(path, "w") as archive:
        for name in progress.track(names, f"Writing {path.name}"):
            content = files[name]
            data = content() if callable(content) else content
            stays_plain = name == "mimetype" or name.endswith((".jpg", ".jpeg", ".png"))
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_STORED if stays_plain else zipfile.ZIP_DEFLATED)


def unused_name(name: str, source: ZipSource) -> str:
    """`name`, lengthened until the archive lacks it. A book that we exported before has our files already."""
    while source.find(name):
        stem, _, suffix = name.rpartition(".")
        name = f"{stem}-new.{suffix}"
    return name
