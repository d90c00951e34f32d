"""Pictures, text boxes, charts and embedded objects: what is kept of each, and what is reported."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from retrieval.readers.markup import Element, contains
from retrieval.readers.wordml.framing import FramedPictures, Framing, drawing_framing, vml_framing
from retrieval.readers.wordml.names import R, W
from retrieval.readers.wordml.package import Relationship, WordPackage
from retrieval.readers.wordml.report import WordReport

_OFFICE = "{urn:schemas-microsoft-com:office:office}"
_PARTS = {"blipFill", "imagedata", "txbxContent", "textpath", "chart", "relIds"}
_METAFILES = (".emf", ".wmf", ".emz", ".wmz")
_FORMULA_EDITORS = ("equation", "mathtype", "libreoffice.math", "opendocument.math")


@dataclass
class DrawingContent:
    in_line: list[Element] = field(default_factory=list)  # HTML: pictures, and marks for what could not be read
    boxes: list[Element] = field(default_factory=list)  # holders of Word paragraphs, to be read after this one


class Drawings:
    """Reads the drawings of one part, whose `relationships` name their files."""

    def __init__(
        self, package: WordPackage, relationships: dict[str, Relationship], pictures: FramedPictures, report: WordReport
    ) -> None:
        self._package = package
        self._relationships = relationships
        self._pictures = pictures
        self._report = report

    def read(self, drawing: Element) -> DrawingContent:
        """Of a `w:drawing`, a `w:pict` or a `w:object`."""
        content = DrawingContent()
        if drawing.xpath("*/*[local-name() = 'docPr'][@hidden = '1'] | *[contains(@style, 'visibility:hidden')]"):
            self._report.leave_out("hidden drawing", drawing)
            return content
        program = drawing.xpath("string(*/@ProgID | */@*[local-name() = 'progId'])")
        if program.lower().startswith(_FORMULA_EDITORS):
            content.in_line.append(self._report.unread_formula("formula of MathType or Equation Editor", drawing))
            return content
        if program:
            self._report.mention(f"content of an embedded {program[:40]} object", drawing)
        parts = list(_parts(drawing))
        for part in parts:
            self._read_part(part, drawing, content)
        if parts:
            self._report_shapes(drawing)
        elif not drawing.xpath("*[@*[local-name() = 'hr']]"):  # A rule across the page says nothing.
            mark = self._report.unread_picture("drawn shape", drawing)
            if not _floats(drawing):
                content.in_line.append(mark)
        return content

    def _read_part(self, part: Element, drawing: Element, content: DrawingContent) -> None:
        kind = etree.QName(part).localname
        if kind == "txbxContent":
            content.boxes.append(part)
        elif kind == "textpath":  # WordArt
            content.boxes.append(_box([part.get("string", "")]))
        elif kind == "chart":
            content.in_line.append(self._report.unread_picture("chart", part))
        elif kind == "relIds":
            content.in_line.append(self._report.unread_picture("drawing of a SmartArt diagram", part))
            content.boxes.append(_box(self._smart_art_lines(part)))
        elif kind == "imagedata":
            alt = part.xpath("string(../@alt)") or part.get(f"{_OFFICE}title", "")
            content.in_line.append(self._picture(part, part.get(f"{R}id", ""), vml_framing(part), alt))
        else:
            file_id = part.xpath("string(.//@*[local-name() = 'embed' or local-name() = 'link'])")
            for blip in part.iter("{*}blip"):
                file_id = blip.get(f"{R}embed", file_id)  # A picture may be both linked and saved with the file.
            content.in_line.append(self._picture(part, file_id, drawing_framing(part), _description(drawing)))

    def _picture(self, element: Element, file_id: str, framing: Framing, alt: str) -> Element:
        file = self._relationships.get(file_id)
        if file and file.is_external:
            return self._report.unread_picture("linked picture", element)
        if not file or not self._package.source.find(file.target):
            return self._report.unread_picture("picture whose file is missing", element)
        if file.target.lower().endswith(_METAFILES):
            return self._report.unread_picture("picture in the format EMF or WMF", element)
        return etree.Element("img", src=self._pictures.add(file.target, framing), alt=alt)

    def _smart_art_lines(self, diagram: Element) -> list[str]:
        data = self._relationships.get(diagram.get(f"{R}dm", ""))
        if not data:
            return []
        lines = []
        for paragraph in self._package.part(data.target).iter("{*}p"):
            lines.append("".join(text.text or "" for text in paragraph.iter("{*}t")))
        return lines

    def _report_shapes(self, drawing: Element) -> None:
        """The arrows and outlines beside the pictures and text boxes of a group."""
        for shape in drawing.iter("{*}wsp"):
            if not contains(shape, "{*}txbx", "{*}blipFill"):
                self._report.leave_out("drawn shape", shape)


def _parts(element: Element) -> Iterator[Element]:
    """What a drawing holds that is read or named. The drawings inside a text box are that box's business."""
    for child in element:
        kind = child.tag.rpartition("}")[2]
        if kind in _PARTS:
            if len(child) or child.keys() not in ([], [f"{_OFFICE}title"]):  # Word leaves empty ones in shapes.
                yield child
        elif kind != "shapetype":
            yield from _parts(child)


def _floats(drawing: Element) -> bool:
    return bool(drawing.xpath("*[local-name() = 'anchor' or contains(@style, 'position:absolute')]"))


def _description(drawing: Element) -> str:
    for properties in drawing.iter("{*}docPr"):
        return properties.get("descr", "").strip() or properties.get("title", "")
    return ""


def _box(lines: list[str]) -> Element:
    box = etree.Element(f"{W}txbxContent")
    for line in lines:
        run = etree.SubElement(etree.SubElement(box, f"{W}p"), f"{W}r")
        etree.SubElement(run, f"{W}t").text = line
    return box
