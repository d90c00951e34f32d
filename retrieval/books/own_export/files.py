"""What it takes to cut parts out of one of the author's files."""

import io
import zipfile
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Mapping

from lxml import etree

from enrich_site.sources import ZipSource
from retrieval.readers.markup import Element


class Cutter(ABC):
    """A place is a page (of an EPUB, otherwise "") and a number, as in the origins of the format's reader.

    Places keep their meaning until `result` is called. A `cut_` method returns whether it could cut cleanly.
    """

    def __init__(self, data: bytes, name: str) -> None:
        self.cut: dict[str, set[int]] = defaultdict(set)  # the numbers that are gone, by page

    def picture_name(self, number: int) -> str:
        """Where the format names a picture apart from its file."""
        return ""

    def is_framed(self, number: int) -> bool:
        """Whether text flows around the picture, where the format does not keep the name of its file."""
        return False

    @abstractmethod
    def cut_figure(self, page: str, number: int) -> bool:
        """The picture at this place, with its caption."""

    @abstractmethod
    def cut_heading(self, page: str, number: int) -> bool:
        """The heading of the credits."""

    @abstractmethod
    def cut_line(self, page: str, number: int, after: int, item: int | None) -> bool:
        """A paragraph, or one `item` of a list. The block before it ends at `after`."""

    @abstractmethod
    def result(self) -> bytes:
        """The file without what was cut."""

    def new_number(self, page: str, number: int) -> int:
        """Where a place is in the result."""
        return max(0, number - sum(gone <= number for gone in self.cut[page]))


def serialised(root: Element) -> bytes:
    return etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True)


def rezipped(source: ZipSource, changed: Mapping[str, bytes], dropped: Collection[str] = ()) -> bytes:
    """The archive with some files changed and some dropped. Its bytes do not depend on the time."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, member in source.members.items():
            if name not in dropped:
                data = changed[name] if name in changed else source.read(name)
                archive.writestr(zipfile.ZipInfo(name), data, member.compress_type)
    return output.getvalue()
