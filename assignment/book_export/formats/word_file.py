"""Adding to a Word file, the author's or a blank one. Importing this module imports lxml."""

import posixpath
import re
from html import escape
from pathlib import Path

from assignment.book_export.archives import Content, added_to, write_zip
from assignment.book_export.credits import Credit
from assignment.book_export.edition import Edition, Illustration, Insertion
from assignment.book_export.formats import word_notes
from assignment.book_export.formats.word_links import NO_RELATIONSHIPS, OFFICE, Relationships, relationships_path
from assignment.book_export.formats.word_lists import ListNumbering
from assignment.book_export.formats.word_places import is_free_paragraph, last_element, section_of, take_breaks
from assignment.book_export.formats.word_runs import BOLD, LINE_BREAK, SMALL_PRINT, paragraph, run
from assignment.book_export.formats.wordml import BlockConverter
from assignment.book_export.sequence import END_OF_WRAP, Anchor, Wrap, origin_in_file
from assignment.book_export.splice import Splice
from assignment.book_export.xhtml import with_links
from assignment.layout.sizes import COLUMN_CM
from enrich_site.progress import Progress
from retrieval.bank.files import MEDIA_TYPES
from retrieval.readers.markup import Element, parse_xml
from retrieval.readers.structure import Block
from retrieval.readers.wordml.names import NAMESPACES, W
from retrieval.readers.wordml.package import WordPackage

# Word measures drawings in English Metric Units, and pages in twips.
EMU_IN_CM = 360_000
EMU_IN_TWIP = 635
TWIPS_IN_INCH = 1440
A4_WIDTH_TWIPS = 11906
WIDEST_CM = COLUMN_CM + 1.5
_TWIPS_IN_UNIT = {"": 1, "pt": 20, "in": TWIPS_IN_INCH, "cm": 566.9, "mm": 56.69}

_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
_NUMBERING = "word/numbering.xml"
_CONTENT_TYPES = "[Content_Types].xml"
_FOOTNOTES = "word/footnotes.xml"
_STYLES = "word/styles.xml"
_NOT_BOLD = '<w:b w:val="0"/><w:bCs w:val="0"/>'
_CENTRED = '<w:jc w:val="center"/>'
_NOT_INDENTED = '<w:ind w:left="0" w:right="0" w:firstLine="0"/>'
# For the paragraph beside a frame. If a page could end within it, LibreOffice would let the frame hang into the margin.
_KEPT_TOGETHER = '<w:keepNext w:val="true"/><w:keepLines w:val="true"/>'
_TINY = '<w:rPr><w:sz w:val="2"/><w:szCs w:val="2"/></w:rPr>'
# A paragraph that ends below the frame. The next heading would otherwise stand beside the picture.
_CLEARING = paragraph(
    f'<w:r>{_TINY}<w:br w:type="textWrapping" w:clear="all"/><w:t xml:space="preserve"> </w:t></w:r>',
    flow="<w:keepLines/>",
    layout=f'<w:spacing w:before="0" w:after="0" w:line="240" w:lineRule="auto"/>{_TINY}',
)


class WordFile:
    """A Word file that is being added to. `block`, `figure` and `credits` return XML for its body."""

    def __init__(self, data: bytes, name: str, direction: str, footnotes: dict[str, Block]) -> None:
        """`direction` is the book's, and `footnotes` are those that a new document is to get, by key."""
        self.package = WordPackage(data, name)
        self.document = Splice(self.package.source.read(self.package.path), self.package.root)
        self._body = next(self.package.root.iter(f"{W}body"))
        self._section = section_of(self._body[0] if len(self._body) else self._body)  # of the page being added to
        self._blocks = self.package.blocks()
        self._files: dict[str, Content] = {}
        self._style_ids = {}
        for style in self.package.part(_STYLES).iter(f"{W}style"):
            style_name = style.xpath("string(w:name/@w:val)", namespaces=NAMESPACES)
            self._style_ids[style_name.lower()] = style.get(f"{W}styleId", "")

        self._folder = posixpath.dirname(self.package.path)
        self._links = Relationships(self.package.part(relationships_path(self.package.path)).xpath("//@Id"))
        self._direction = direction
        self._numbering = ListNumbering()
        self._footnotes = word_notes.WordFootnotes(footnotes)
        self._converter = BlockConverter(direction, self._numbering, self._links.add_web_address, self._footnotes.mark)
        self._content_types = ""

        drawing_ids = self.package.root.xpath("//*[local-name()='docPr']/@id")
        highest = max((int(number) % 2**30 for number in drawing_ids if number.isdecimal()), default=0)
        self._last_drawing_id = highest + 1000

    def block(self, block: Block) -> str:
        return _CLEARING if block.kind == END_OF_WRAP else self._converter.convert(block)

    def block_beside_picture(self, block: Block) -> str:
        return self._converter.convert(block, flow=_KEPT_TOGETHER)

    def figure(self, picture: Illustration) -> str:
        frame = self._frame(picture)
        layout = _lines(before=40 if frame else 80, after=60) + _NOT_INDENTED + _CENTRED
        xml = paragraph(self._drawing(picture), flow=frame or "<w:keepNext/>", layout=layout)
        rtl = self._converter.is_rtl(f"{picture.label} {picture.caption}")
        words = self._converter.runs(picture.caption_html or escape(picture.caption), rtl)
        if picture.label:
            words = run(f"{picture.label}. ", BOLD, rtl) + words
        if isinstance(picture, Insertion):
            words += LINE_BREAK + run(picture.credit_line, _NOT_BOLD + SMALL_PRINT, rtl)
        if words:
            layout = _lines(before=0, after=60 if frame else 160) + _NOT_INDENTED + _CENTRED
            xml += paragraph(words, self._style_ids.get("caption", ""), frame or "<w:keepLines/>", layout, rtl)
        return xml

    def credits(self, title: str, credits: list[Credit]) -> str:
        if not credits:
            return ""
        rtl = self._converter.is_rtl(title)
        style = self._style_ids.get("heading 1", "")
        heading = run(title, "" if style else f'{BOLD}<w:sz w:val="32"/><w:szCs w:val="32"/>', rtl)
        unnumbered = '<w:keepNext/><w:pageBreakBefore w:val="0"/><w:numPr><w:numId w:val="0"/></w:numPr>'
        xml = paragraph(heading, style, unnumbered, rtl=rtl)
        for credit in credits:
            runs = run(f"{credit.name}. ", BOLD + SMALL_PRINT, rtl)
            runs += self._converter.runs(with_links(credit.full_credit), rtl, small=True)
            xml += paragraph(runs, layout=_lines(before=0, after=30) + _NOT_INDENTED, rtl=rtl)
        return xml

    def is_paragraph(self, origin: str) -> bool:
        """Whether the text at this origin can flow around a picture."""
        return is_free_paragraph(self._blocks[int(origin)])

    def insert(self, anchors: list[Anchor], wraps: list[Wrap]) -> None:
        """Where several additions meet, they stand in the order in which they were made."""
        for wrap in wraps:
            last = self._blocks[int(origin_in_file(wrap.paragraphs[-1]))]
            self.document.after(last, self.package.in_own_namespaces(_CLEARING))
        self._insert_between(anchors)
        for wrap in wraps:
            first = self._blocks[int(origin_in_file(wrap.paragraphs[0]))]
            self._section = section_of(first)
            self._keep_together(first)
            self.document.before(first, self.package.in_own_namespaces(self.figure(wrap.picture)))

    def _keep_together(self, element: Element) -> None:
        """Unless the author has said where the paragraph may break."""
        settings = element.find(f"{W}pPr")
        kept = self.package.in_own_namespaces(_KEPT_TOGETHER)
        if settings is None:
            self.document.prepend(element, f"<w:pPr>{kept}</w:pPr>")
        elif not settings.xpath("w:keepNext | w:keepLines", namespaces=NAMESPACES):
            style = settings.find(f"{W}pStyle")
            if style is None:
                self.document.prepend(settings, kept)
            else:
                self.document.after(style, kept)

    def _insert_between(self, anchors: list[Anchor]) -> None:
        """Add pictures among the author's paragraphs, before any break that ends the one that they follow."""
        blocks = self._blocks
        pictures_after: dict[Element, list[Insertion]] = {}
        for anchor in anchors:
            if anchor.block is None:
                self._section = section_of(blocks[0])
                figures = "".join(self.figure(picture) for picture in anchor.pictures)
                self.document.prepend(self._body, self.package.in_own_namespaces(figures))
            else:
                pictures_after.setdefault(last_element(blocks, anchor), []).extend(anchor.pictures)
        for element, pictures in pictures_after.items():
            self._section = section_of(element)
            figures = "".join(self.figure(picture) for picture in pictures)
            breaks = take_breaks(self.document, element)
            self.document.after(element, self.package.in_own_namespaces(figures + breaks))

    def append(self, xml: str) -> None:
        """Add to the end of the body, where the page's settings must stay last."""
        xml = self.package.in_own_namespaces(xml)
        page_settings = self._body.find(f"{W}sectPr")
        if page_settings is None:
            self.document.append(self._body, xml)
        else:
            self.document.before(page_settings, xml)

    def add_footnotes(self) -> None:
        """Write the notes whose marks `block` and `figure` have converted."""
        if not self._footnotes:
            return
        links = Relationships([])
        converter = BlockConverter(self._direction, self._numbering, links.add_web_address, self._footnotes.later_mark)
        self._files[_FOOTNOTES] = self._footnotes.part(converter.convert)
        self._add_to_part(relationships_path(_FOOTNOTES), links.xml, if_missing=NO_RELATIONSHIPS)
        self._add_to_part(_STYLES, word_notes.STYLES)
        self._links.add("footnotes", posixpath.basename(_FOOTNOTES))
        self._content_types += f'<Override PartName="/{_FOOTNOTES}" ContentType="{word_notes.CONTENT_TYPE}"/>'

    def add_list_numbering(self) -> None:
        """Define the bullets and numbers of the lists that `block` has converted."""
        numbering = Splice(self.package.source.read(_NUMBERING), self.package.part(_NUMBERING))
        first_list = next(numbering.root.iter(f"{W}num"))
        numbering.before(first_list, "".join(self._numbering.shapes))
        numbering.append(numbering.root, "".join(self._numbering.lists))
        self._files[_NUMBERING] = numbering.result()

    def save(self, edition: Edition, path: Path, progress: Progress) -> None:
        self._declare_picture_types()
        if self._content_types:
            self._add_to_part(_CONTENT_TYPES, self._content_types)
        if self._links.xml:
            self._add_to_part(relationships_path(self.package.path), self._links.xml, if_missing=NO_RELATIONSHIPS)
        self._files[self.package.path] = self.document.result()
        write_zip(path, added_to(self.package.source, self._files, edition.cleaned), progress)

    def _drawing(self, picture: Illustration) -> str:
        """Add the picture's file, and return the run that shows it."""
        self._files[posixpath.join(self._folder, "media", picture.file)] = picture.read
        relationship = self._links.add("image", f"media/{picture.file}")
        self._last_drawing_id += 1
        box = picture.layout.box
        width = picture.layout.share * self._full_width()
        size = f'cx="{max(1, round(width))}" cy="{max(1, round(width * box.height / box.width))}"'
        name = escape(picture.label or picture.file)
        identity = f'id="{self._last_drawing_id}" name="{name}" descr="{escape(picture.alt)}"'
        return (
            f'<w:r><w:drawing><wp:inline xmlns:wp="{_DRAWING}/wordprocessingDrawing" xmlns:a="{_DRAWING}/main" '
            f'xmlns:pic="{_DRAWING}/picture" xmlns:r="{OFFICE}"><wp:extent {size}/><wp:docPr {identity}/>'
            f'<a:graphic><a:graphicData uri="{_DRAWING}/picture"><pic:pic>'
            f"<pic:nvPicPr><pic:cNvPr {identity}/><pic:cNvPicPr/></pic:nvPicPr>"
            f'<pic:blipFill><a:blip r:embed="{relationship}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>'
            f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>'
            "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
        )

    def _frame(self, picture: Illustration) -> str:
        """What makes a wrapped picture's paragraphs, which stay ordinary ones, stand at the side of the next."""
        if not (isinstance(picture, Insertion) and picture.is_wrapped):
            return ""
        twips = round(picture.frame_share * self._full_width() / EMU_IN_TWIP) + 10
        side = "left" if self._direction == "rtl" else "right"
        return (
            f'<w:framePr w:w="{twips}" w:hSpace="227" w:wrap="around" '
            f'w:vAnchor="text" w:hAnchor="text" w:xAlign="{side}" w:y="1"/>'
        )

    def _full_width(self) -> float:
        """In EMU. On a wide page, such as a landscape one, pictures that grew with it would be too tall."""
        return min(self._column_width(), WIDEST_CM * EMU_IN_CM)

    def _column_width(self) -> float:
        """In EMU."""
        page = self._page_setting("w:pgSz/@w:w", A4_WIDTH_TWIPS)
        left = self._page_setting("w:pgMar/@w:left", TWIPS_IN_INCH)
        right = self._page_setting("w:pgMar/@w:right", TWIPS_IN_INCH)
        columns = max(1, self._page_setting("w:cols/@w:num", 1))
        return max(TWIPS_IN_INCH, (page - left - right) / columns) * 0.99 * EMU_IN_TWIP

    def _page_setting(self, path: str, usual: int) -> float:
        """A count, or a length in twips. Strict files give lengths with a unit."""
        value = self._section.xpath(f"string({path})", namespaces=NAMESPACES)
        found = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)(pt|in|cm|mm|)", value)
        return float(found[1]) * _TWIPS_IN_UNIT[found[2]] if found else usual

    def _declare_picture_types(self) -> None:
        declared = {extension.lower() for extension in self.package.part(_CONTENT_TYPES).xpath("//@Extension")}
        used = {name.rpartition(".")[2] for name in self._files} & MEDIA_TYPES.keys()
        for extension in sorted(used - declared):
            self._content_types += f'<Default Extension="{extension}" ContentType="{MEDIA_TYPES[extension]}"/>'

    def _add_to_part(self, path: str, xml: str, if_missing: bytes = b"") -> None:
        data = self.package.source.read(path) if self.package.source.find(path) else if_missing
        part = Splice(data, parse_xml(data, path))
        part.append(part.root, self.package.in_own_namespaces(xml))
        self._files[path] = part.result()


def _lines(before: int, after: int) -> str:
    """Single lines, with space in twips. An exact line height in the author's style would crop a picture to a line."""
    return f'<w:spacing w:before="{before}" w:after="{after}" w:line="240" w:lineRule="auto"/>'
