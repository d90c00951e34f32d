"""Word, written from scratch or as the author's own file with pictures added."""

import io
import posixpath
from functools import cached_property
from html import escape
from pathlib import Path

from django.utils import timezone
from docx import Document

from assignment.book_export.archives import Content, Splice, added_to, write_zip
from assignment.book_export.edition import CREDITS_TITLE, PRINTED_CM, Edition, Illustration, Insertion
from assignment.book_export.wordml import Body, paragraph, run
from enrich_site.progress import Progress
from retrieval.bank.files import MEDIA_TYPES
from retrieval.books.structure import Block
from retrieval.readers.markup import parse_xml
from retrieval.readers.word import Package
from retrieval.readers.word_headings import NAMESPACES, W

EMU_IN_CM, EMU_IN_TWIP, EMU_IN_PIXEL = 360_000, 635, 9525
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
_NUMBERING = "word/numbering.xml"
_NO_RELATIONSHIPS = b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'


class _WordFile:
    """A Word file that is being added to."""

    def __init__(self, data: bytes, name: str) -> None:
        self.package = Package(data, name)
        self.document = Splice(self.package.source.read(self.package.path), self.package.root)
        self.files: dict[str, Content] = {}
        self._relationships: list[str] = []
        self._styles = {
            style.xpath("string(w:name/@w:val)", namespaces=NAMESPACES).lower(): style.get(f"{W}styleId", "")
            for style in self.package.part("word/styles.xml").iter(f"{W}style")
        }
        folder, file = posixpath.split(self.package.path)
        self._folder, self._relationships_path = folder, posixpath.join(folder, "_rels", f"{file}.rels")
        self._known = len(self.package.part(self._relationships_path))
        numbers = self.package.root.xpath("//*[local-name()='docPr']/@id")
        self._last_drawing = max((int(n) % 2**30 for n in numbers if n.isdecimal()), default=0) + 1000

    def relate(self, kind: str, target: str) -> str:
        key = f"enrich{self._known + len(self._relationships)}"
        mode = ' TargetMode="External"' if kind == "hyperlink" else ""
        self._relationships.append(
            f'<Relationship Id="{key}" Type="{_OFFICE}/{kind}" Target="{escape(target)}"{mode}/>'
        )
        return key

    def figure(self, picture: Illustration) -> str:
        self.files[posixpath.join(self._folder, "media", picture.file)] = picture.read
        relationship = self.relate("image", f"media/{picture.file}")
        self._last_drawing += 1
        image = picture.image
        scale = min(PRINTED_CM * EMU_IN_CM / max(image.width, image.height), self._text_width / image.width)
        scale = scale if isinstance(picture, Insertion) else min(scale, EMU_IN_PIXEL)
        size = f'cx="{round(image.width * scale)}" cy="{round(image.height * scale)}"'
        named = (
            f'id="{self._last_drawing}" name="{escape(picture.label or picture.file)}" descr="{escape(picture.alt)}"'
        )
        drawing = (
            f'<w:r><w:drawing><wp:inline xmlns:wp="{_DRAWING}/wordprocessingDrawing" xmlns:a="{_DRAWING}/main" '
            f'xmlns:pic="{_DRAWING}/picture" xmlns:r="{_OFFICE}"><wp:extent {size}/><wp:docPr {named}/>'
            f'<a:graphic><a:graphicData uri="{_DRAWING}/picture"><pic:pic>'
            f"<pic:nvPicPr><pic:cNvPr {named}/><pic:cNvPicPr/></pic:nvPicPr>"
            f'<pic:blipFill><a:blip r:embed="{relationship}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>'
            f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>'
            "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
        )
        words = run(f"{picture.label}. ", "<w:b/>") * bool(picture.label) + run(picture.caption)
        if isinstance(picture, Insertion):
            words += "<w:r><w:br/></w:r>" + run(f"Credit: {picture.credit}", '<w:b w:val="0"/><w:sz w:val="16"/>')
        centred = '<w:jc w:val="center"/>'
        # An exact line height in the author's style would crop the picture to one line.
        xml = paragraph(
            drawing, "", f'<w:keepNext/><w:spacing w:before="200" w:line="240" w:lineRule="auto"/>{centred}'
        )
        return xml + paragraph(words, self._styles.get("caption", ""), centred) * bool(words)

    def credits(self, pictures: list[Illustration]) -> str:
        style = self._styles.get("heading 1", "")
        title = run(CREDITS_TITLE, "" if style else '<w:b/><w:sz w:val="32"/>')
        lines = (paragraph(run(f"{each.name}. ", "<w:b/>") + run(each.full_credit)) for each in pictures)
        unnumbered = '<w:pageBreakBefore/><w:numPr><w:numId w:val="0"/></w:numPr>'
        return paragraph(title, style, unnumbered) + "".join(lines) if pictures else ""

    def append(self, xml: str) -> None:
        body = next(self.package.root.iter(f"{W}body"))
        if (section := body.find(f"{W}sectPr")) is None:
            self.document.append(body, xml)
        else:
            self.document.before(section, xml)

    def add_to(self, path: str, xml: str, empty: bytes = b"") -> None:
        data = self.package.source.read(path) if self.package.source.find(path) else empty
        part = Splice(data, parse_xml(data, path))
        part.append(part.root, xml)
        self.files[path] = part.result()

    def save(self, edition: Edition, path: Path, progress: Progress) -> None:
        declared = {each.lower() for each in self.package.part("[Content_Types].xml").xpath("//@Extension")}
        used = {name.rpartition(".")[2] for name in self.files} & MEDIA_TYPES.keys()
        if types := [
            f'<Default Extension="{each}" ContentType="{MEDIA_TYPES[each]}"/>' for each in sorted(used - declared)
        ]:
            self.add_to("[Content_Types].xml", "".join(types))
        if self._relationships:
            self.add_to(self._relationships_path, "".join(self._relationships), _NO_RELATIONSHIPS)
        self.files[self.package.path] = self.document.result()
        write_zip(path, added_to(self.package.source, self.files, edition.cleaned), progress)

    @cached_property
    def _text_width(self) -> float:
        def twips(path: str, usual: int) -> float:
            value = self.package.root.xpath(f"string(w:body/w:sectPr/{path})", namespaces=NAMESPACES)
            return int(value) if value.isdecimal() else usual

        width = twips("w:pgSz/@w:w", 11906) - twips("w:pgMar/@w:left", 1440) - twips("w:pgMar/@w:right", 1440)
        return max(1440, width / max(1, twips("w:cols/@w:num", 1))) * 0.95 * EMU_IN_TWIP


def write_word(edition: Edition, path: Path, progress: Progress) -> None:
    blank, saved = Document(), io.BytesIO()
    about = blank.core_properties
    about.title, about.author, about.comments = edition.book.title[:255], edition.book.authors[:255], ""
    about.language, about.created = edition.book.language, timezone.now()
    about.modified = about.created
    blank.save(saved)
    file = _WordFile(saved.getvalue(), path.name)
    body = Body(lambda url: file.relate("hyperlink", url))
    parts = progress.track(list(edition.parts()), "Writing text")
    file.append("".join(body.block(part) if isinstance(part, Block) else file.figure(part) for part in parts))
    file.append(file.credits(edition.credited()))
    numbering = Splice(file.package.source.read(_NUMBERING), file.package.part(_NUMBERING))
    numbering.before(next(numbering.root.iter(f"{W}num")), "".join(body.list_shapes))
    numbering.append(numbering.root, "".join(body.lists))
    file.files[_NUMBERING] = numbering.result()
    file.save(edition, path, progress)


def insert_into_word(edition: Edition, original: bytes, path: Path, progress: Progress) -> None:
    file = _WordFile(original, path.name)
    blocks = file.package.blocks()
    for origin, pictures in edition.by_origin().items():
        file.document.after(blocks[int(origin)], "".join(map(file.figure, pictures)))
    file.append(file.credits(edition.closing_credits()))
    file.save(edition, path, progress)
