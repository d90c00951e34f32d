"""A Word file's archive: its parts, and how they refer to each other."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from lxml import etree

from enrich_site.errors import InputError
from retrieval.readers.markup import MAX_TEXT_BYTES, Element, is_inside, open_package, parse_xml
from retrieval.readers.wordml.names import W

# "Strict Open XML" differs in its namespaces, and in little else that is read here.
_STRICT = re.compile(rb"""(=\s*["'])http://purl\.oclc\.org/ooxml/(wordprocessingml|drawingml|officeDocument)/""")
_USUAL = re.compile(r"""(=["'])http://schemas\.openxmlformats\.org/(wordprocessingml|drawingml|officeDocument)/2006/""")


@dataclass(frozen=True)
class Relationship:
    kind: str  # such as "image" or "styles"
    target: str  # a path in the archive, or an address if `is_external`
    is_external: bool


class WordPackage:
    """A Word file's archive and its main part. The parts of a Strict file are given in the usual namespaces."""

    def __init__(self, data: bytes, name: str) -> None:
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(f"{name} has a password, or is in Word's old format. Save it as a plain .docx.")
        self.source = open_package(data, name)
        self.path = self.related_path("", "officeDocument")
        self.root = self.part(self.path)
        if self.root.find(f"{W}body") is None:
            raise InputError(f"{name} is not a Word document. In Word, save it as “Word Document (.docx)”.")

    def part(self, path: str) -> Element:
        """A missing part reads as an empty one."""
        if not self.source.find(path):
            return etree.Element("missing")
        data = self.source.read(path, MAX_TEXT_BYTES)
        data = _STRICT.sub(rb"\1http://schemas.openxmlformats.org/\2/2006/", data)
        return parse_xml(data, f"{self.source.label}: {path}")

    def relationships(self, path: str) -> dict[str, Relationship]:
        """What the part at `path` refers to, by id. The path "" stands for the archive itself."""
        folder, name = posixpath.split(path)
        found = {}
        for element in self.part(posixpath.join(folder, "_rels", f"{name}.rels")).iter("{*}Relationship"):
            kind = element.get("Type", "").rpartition("/")[2]
            target = element.get("Target", "")
            is_external = element.get("TargetMode") == "External"
            if not is_external:
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
                target = self.source.find(target) or unquote(target)
            found[element.get("Id", "")] = Relationship(kind, target, is_external)
        return found

    def related_path(self, path: str, kind: str) -> str:
        """Where the part at `path` keeps its "styles", its "footnotes" or the like."""
        for relationship in self.relationships(path).values():
            if relationship.kind == kind:
                return relationship.target
        return f"word/{kind}.xml"

    def blocks(self) -> list[Element]:
        """The paragraphs and tables that origins count."""
        found = self.root.iter(f"{W}p", f"{W}tbl")
        return [element for element in found if not is_inside(element, f"{W}p", f"{W}tbl")]

    def in_own_namespaces(self, xml: str) -> str:
        """XML in the usual namespaces, made fit to be added to this file, which may be a Strict one."""
        if not self._is_strict:
            return xml
        return _USUAL.sub(r"\1http://purl.oclc.org/ooxml/\2/", xml)

    @cached_property
    def _is_strict(self) -> bool:
        return b"http://purl.oclc.org/ooxml/officeDocument/" in self.source.read("_rels/.rels")
