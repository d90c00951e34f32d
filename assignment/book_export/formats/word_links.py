"""The links from one part of a Word file to pictures, web addresses and other parts."""

import posixpath
from html import escape

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NO_RELATIONSHIPS = b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'


def relationships_path(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


class Relationships:
    """Collects the `xml` of new links, whose ids are none of those that are `taken`."""

    def __init__(self, taken: list[str]) -> None:
        self.xml = ""
        self._taken = set(taken)
        self._number = len(taken)

    def add(self, kind: str, target: str) -> str:
        """Record a link, and return its id."""
        while f"enrich{self._number}" in self._taken:
            self._number += 1
        key = f"enrich{self._number}"
        self._taken.add(key)
        mode = ' TargetMode="External"' if kind == "hyperlink" else ""
        self.xml += f'<Relationship Id="{key}" Type="{OFFICE}/{kind}" Target="{escape(target)}"{mode}/>'
        return key

    def add_web_address(self, address: str) -> str:
        return self.add("hyperlink", address)
