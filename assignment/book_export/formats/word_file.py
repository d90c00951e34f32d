"""Adding to a Word file, the author's or a blank one. Importing this module imports lxml."""

import posixpath
from html import escape
from pathlib import Path

from assignment.book_export.archives import Content, added_to, write_zip
from assignment.book_export.edition import CREDITS_TITLE, PRINTED_CM, Edition, Illustration, Insertion
from assignment.book_export.formats.word_places import last_element, section_of, take_breaks
from assignment.book_export.formats.wordml import BlockConverter, paragraph, run
from assignment.book_export.sequence import Anchor
from assignment.book_export.splice import Splice
from enrich_site.progress import Progress
from retrieval.bank.files import MEDIA_TYPES
from retrieval.readers.markup import Element, parse_xml
from retrieval.readers.structure import Block
from retrieval.readers.word import WordPackage
from retrieval.readers.word_headings import NAMESPACES, W

# Word measures drawings in English Metric Units, and pages in twips.
EMU_IN_CM = 360_000
EMU_IN_TWIP = 635
EMU_IN_PIXEL = 9525
TWIPS_IN_INCH = 1440
A4_WIDTH_TWIPS = 11906

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
_NUMBERING = "word/numbering.xml"
_CONTENT_TYPES = "[Content_Types].xml"
_NO_RELATIONSHIPS = b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
_CENTRED = '<w:jc w:val="center"/>'


class WordFile:
    """A Word file that is being added to. `block`, `figure` and `credits` return XML for its body."""

    def __init__(self, data: bytes, name: str) -> None:
        self.package = WordPackage(data, name)
        self.document = Splice(self.package.source.read(self.package.path), self.package.root)
        self._body = next(self.package.root.iter(f"{W}body"))
        self._section = section_of(self._body[0] if len(self._body) else self._body)  # of the page being added to
        self._files: dict[str, Content] = {}
        self._converter = BlockConverter(lambda url: self._relate("hyperlink", url))
        self._style_ids = {}
        for style in self.package.part("word/styles.xml").iter(f"{W}style"):
            style_name = style.xpath("string(w:name/@w:val)", namespaces=NAMESPACES)
            self._style_ids[style_name.lower()] = style.get(f"{W}styleId", "")

        self._folder, file_name = posixpath.split(self.package.path)
        self._relationships_path = posixpath.join(self._folder, "_rels", f"{file_name}.rels")
        self._own_relationship_count = len(self.package.part(self._relationships_path))
        self._relationships: list[str] = []

        drawing_ids = self.package.root.xpath("//*[local-name()='docPr']/@id")
        highest = max((int(number) % 2**30 for number in drawing_ids if number.isdecimal()), default=0)
        self._last_drawing_id = highest + 1000

    def block(self, block: Block) -> str:
        return self._converter.convert(block)

    def figure(self, picture: Illustration) -> str:
        # An exact line height in the author's style would crop the picture to one line.
        settings = f'<w:keepNext/><w:spacing w:before="200" w:line="240" w:lineRule="auto"/>{_CENTRED}'
        xml = paragraph(self._drawing(picture), settings=settings)
        words = run(picture.caption)
        if picture.label:
            words = run(f"{picture.label}. ", "<w:b/>") + words
        if isinstance(picture, Insertion):
            words += "<w:r><w:br/></w:r>" + run(f"Credit: {picture.credit}", '<w:b w:val="0"/><w:sz w:val="16"/>')
        if words:
            xml += paragraph(words, self._style_ids.get("caption", ""), _CENTRED)
        return xml

    def credits(self, pictures: list[Illustration]) -> str:
        if not pictures:
            return ""
        style = self._style_ids.get("heading 1", "")
        title = run(CREDITS_TITLE, "" if style else '<w:b/><w:sz w:val="32"/>')
        unnumbered_on_new_page = '<w:pageBreakBefore/><w:numPr><w:numId w:val="0"/></w:numPr>'
        xml = paragraph(title, style, unnumbered_on_new_page)
        for picture in pictures:
            xml += paragraph(run(f"{picture.name}. ", "<w:b/>") + run(picture.full_credit))
        return xml

    def insert(self, anchors: list[Anchor]) -> None:
        """Add pictures among the author's paragraphs, before any break that ends the one that they follow."""
        blocks = self.package.blocks()
        pictures_after: dict[Element, list[Insertion]] = {}
        for anchor in anchors:
            if anchor.block is None:
                self._section = section_of(blocks[0])
                self.document.prepend(self._body, "".join(self.figure(picture) for picture in anchor.pictures))
            else:
                pictures_after.setdefault(last_element(blocks, anchor), []).extend(anchor.pictures)
        for element, pictures in pictures_after.items():
            self._section = section_of(element)
            figures = "".join(self.figure(picture) for picture in pictures)
            self.document.after(element, figures + take_breaks(self.document, element))

    def append(self, xml: str) -> None:
        """Add to the end of the body, where the page's settings must stay last."""
        page_settings = self._body.find(f"{W}sectPr")
        if page_settings is None:
            self.document.append(self._body, xml)
        else:
            self.document.before(page_settings, xml)

    def add_list_numbering(self) -> None:
        """Define the bullets and numbers of the lists that `block` has converted."""
        numbering = Splice(self.package.source.read(_NUMBERING), self.package.part(_NUMBERING))
        first_list = next(numbering.root.iter(f"{W}num"))
        numbering.before(first_list, "".join(self._converter.list_shapes))
        numbering.append(numbering.root, "".join(self._converter.lists))
        self._files[_NUMBERING] = numbering.result()

    def save(self, edition: Edition, path: Path, progress: Progress) -> None:
        self._declare_picture_types()
        if self._relationships:
            self._add_to_part(self._relationships_path, "".join(self._relationships), if_missing=_NO_RELATIONSHIPS)
        self._files[self.package.path] = self.document.result()
        write_zip(path, added_to(self.package.source, self._files, edition.cleaned), progress)

    def _drawing(self, picture: Illustration) -> str:
        """Add the picture's file, and return the run that shows it."""
        self._files[posixpath.join(self._folder, "media", picture.file)] = picture.read
        relationship = self._relate("image", f"media/{picture.file}")
        self._last_drawing_id += 1
        scale = self._emu_per_pixel(picture)
        size = f'cx="{round(picture.image.width * scale)}" cy="{round(picture.image.height * scale)}"'
        name = escape(picture.label or picture.file)
        identity = f'id="{self._last_drawing_id}" name="{name}" descr="{escape(picture.alt)}"'
        return (
            f'<w:r><w:drawing><wp:inline xmlns:wp="{_DRAWING}/wordprocessingDrawing" xmlns:a="{_DRAWING}/main" '
            f'xmlns:pic="{_DRAWING}/picture" xmlns:r="{_OFFICE}"><wp:extent {size}/><wp:docPr {identity}/>'
            f'<a:graphic><a:graphicData uri="{_DRAWING}/picture"><pic:pic>'
            f"<pic:nvPicPr><pic:cNvPr {identity}/><pic:cNvPicPr/></pic:nvPicPr>"
            f'<pic:blipFill><a:blip r:embed="{relationship}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>'
            f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>'
            "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
        )

    def _emu_per_pixel(self, picture: Illustration) -> float:
        """At the printed size if the column allows. The book's own pictures are never enlarged."""
        image = picture.image
        printed = PRINTED_CM * EMU_IN_CM / max(image.width, image.height)
        scale = min(printed, self._column_width() / image.width)
        return scale if isinstance(picture, Insertion) else min(scale, EMU_IN_PIXEL)

    def _column_width(self) -> float:
        """In EMU, with a little to spare."""
        page = self._page_setting("w:pgSz/@w:w", A4_WIDTH_TWIPS)
        left = self._page_setting("w:pgMar/@w:left", TWIPS_IN_INCH)
        right = self._page_setting("w:pgMar/@w:right", TWIPS_IN_INCH)
        columns = max(1, self._page_setting("w:cols/@w:num", 1))
        return max(TWIPS_IN_INCH, (page - left - right) / columns) * 0.95 * EMU_IN_TWIP

    def _page_setting(self, path: str, usual: int) -> int:
        value = self._section.xpath(f"string({path})", namespaces=NAMESPACES)
        return int(value) if value.isdecimal() else usual

    def _relate(self, kind: str, target: str) -> str:
        """Record a link to a picture's file or a web address, and return its id."""
        key = f"enrich{self._own_relationship_count + len(self._relationships)}"
        mode = ' TargetMode="External"' if kind == "hyperlink" else ""
        self._relationships.append(
            f'<Relationship Id="{key}" Type="{_OFFICE}/{kind}" Target="{escape(target)}"{mode}/>'
        )
        return key

    def _declare_picture_types(self) -> None:
        declared = {extension.lower() for extension in self.package.part(_CONTENT_TYPES).xpath("//@Extension")}
        used = {name.rpartition(".")[2] for name in self._files} & MEDIA_TYPES.keys()
        xml = ""
        for extension in sorted(used - declared):
            xml += f'<Default Extension="{extension}" ContentType="{MEDIA_TYPES[extension]}"/>'
        if xml:
            self._add_to_part(_CONTENT_TYPES, xml)

    def _add_to_part(self, path: str, xml: str, if_missing: bytes = b"") -> None:
        data = self.package.source.read(path) if self.package.source.find(path) else if_missing
        part = Splice(data, parse_xml(data, path))
        part.append(part.root, xml)
        self._files[path] = part.result()
