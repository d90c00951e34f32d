"""Adding to XML files and zip archives while every other byte stays as the author wrote it."""

import re
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from xml.parsers import expat

from enrich_site.progress import Progress
from enrich_site.sources import ZipSource
from retrieval.readers.markup import Element

Content = bytes | Callable[[], bytes]
_START_TAG = re.compile(rb"""<([^\s/>]+)(?:[^>"']|"[^"]*"|'[^']*')*>""")


class Splice:
    """Insertions into `data`, at elements of `root`, which is its parsed tree."""

    def __init__(self, data: bytes, root: Element) -> None:
        self.root = root
        self._wide = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(data[:2])
        self._data = data.decode(self._wide).encode() if self._wide else data
        self._additions: list[tuple[Element, str, str]] = []

    def before(self, element: Element, xml: str) -> None:
        self._additions.append((element, "before", xml))

    def after(self, element: Element, xml: str) -> None:
        self._additions.append((element, "after", xml))

    def append(self, element: Element, xml: str) -> None:
        self._additions.append((element, "inside", xml))

    def result(self) -> bytes:
        data, spans, edits = self._data, self._spans(), []
        for element, where, xml in self._additions:
            added = xml.encode("ascii", "xmlcharrefreplace")  # Right in any encoding.
            start, end = spans[element]
            tag = _START_TAG.match(data, start)
            assert tag
            empty = tag[0].endswith(b"/>")
            if where == "before":
                edits.append((start, 0, added))
            elif where == "after":
                edits.append((tag.end() if empty else data.index(b">", end) + 1, 0, added))
            else:
                edits.append((tag.end() - 2, 2, b">%s</%s>" % (added, tag[1])) if empty else (end, 0, added))
        pieces, done = [], 0
        for at, replaced, added in sorted(edits, key=lambda edit: edit[0]):
            pieces += [data[done:at], added]
            done = at + replaced
        data = b"".join([*pieces, data[done:]])
        return data.decode().encode(self._wide) if self._wide else data

    def _spans(self) -> dict[Element, tuple[int, int]]:
        """The bytes at which each wanted element's start tag and end tag begin."""
        wanted = {element for element, _, _ in self._additions}
        elements, skipped = self.root.iter("{*}*"), self._data.index(b"<")
        opened: list[tuple[Element, int]] = []
        spans: dict[Element, tuple[int, int]] = {}

        def close(name: str) -> None:
            element, start = opened.pop()
            if element in wanted:
                spans[element] = start + skipped, parser.CurrentByteIndex + skipped

        parser = expat.ParserCreate("iso-8859-1")  # One character for each byte.
        parser.UseForeignDTD(True)  # Lets HTML's named characters pass.
        parser.StartElementHandler = lambda name, attributes: opened.append((next(elements), parser.CurrentByteIndex))
        parser.EndElementHandler = close
        parser.Parse(self._data[skipped:], True)
        return spans


def added_to(base: ZipSource, files: Mapping[str, Content], clean: Callable[[bytes], bytes]) -> dict[str, Content]:
    """The author's archive with `files` over and after its own."""

    def read(name: str) -> bytes:
        content = files[name] if name in files else base.read(name)
        return content() if callable(content) else clean(content)

    return {name: partial(read, name) for name in [*base.members, *files]}


def write_zip(path: Path, files: Mapping[str, Content], progress: Progress) -> None:
    names = sorted(files, key=lambda name: name != "mimetype")  # An EPUB must open with it, uncompressed.
    with zipfile.ZipFile(path, "w") as archive:
        for name in progress.track(names, f"Writing {path.name}"):
            content = files[name]
            packed = name != "mimetype" and not name.endswith((".jpg", ".jpeg", ".png"))
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            method = zipfile.ZIP_DEFLATED if packed else zipfile.ZIP_STORED
            archive.writestr(member, content() if callable(content) else content, method)


def unused(name: str, source: ZipSource) -> str:
    """A book that we exported before has our files in it already."""
    stem, _, suffix = name.rpartition(".")
    return unused(f"{stem}-new.{suffix}", source) if source.find(name) else name
