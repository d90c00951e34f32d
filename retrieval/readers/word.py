"""Word files, read as Word shows them. A block's origin is the number of its last paragraph or table."""

import hashlib

from lxml import etree

from retrieval.readers.blocks import read_blocks
from retrieval.readers.conventions import apply_conventions
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import Element, contains, remove, words
from retrieval.readers.structure import BookFile, Manuscript
from retrieval.readers.wordml.body import BodyReader
from retrieval.readers.wordml.drawings import Drawings
from retrieval.readers.wordml.framing import FramedPictures
from retrieval.readers.wordml.headings import heading_levels
from retrieval.readers.wordml.names import NAMESPACES, text_of
from retrieval.readers.wordml.notes import USUAL_FORMATS, Notes, WordNote
from retrieval.readers.wordml.numbering import Numbering
from retrieval.readers.wordml.package import WordPackage
from retrieval.readers.wordml.report import WordReport
from retrieval.readers.wordml.runs import RunReader
from retrieval.readers.wordml.shown import reduce_to_shown
from retrieval.readers.wordml.styles import Styles


def read(file: BookFile) -> Manuscript:
    package = WordPackage(file.data, file.name)
    document = WordDocument(package)
    root = document.html()
    apply_conventions(root)

    # The title in a file's properties is often left over from its template.
    title = _title(root)
    authors = words(package.part("docProps/core.xml").find("{*}creator"))
    return manuscript(
        read_blocks(root, document.report.lost),
        file.name,
        "word",
        document.pictures.read,
        document.report.lost,
        title=title,
        authors=authors,
        language=document.language,
        original=file.data,
    )


class WordDocument:
    """The parts of a Word file, put together. Reading changes the package's tree."""

    def __init__(self, package: WordPackage) -> None:
        self._package = package
        # Exports count in the untouched file, so this comes before anything is taken out.
        self._origins = {block: number for number, block in enumerate(package.blocks())}
        styles = package.part(self._path_of("styles"))
        text = text_of(package.root)
        self.language: str = styles.xpath("string(//w:rPrDefault//w:lang/@w:val)", namespaces=NAMESPACES)
        self.report = WordReport(self._origins)
        self.pictures = FramedPictures(package.source.read)
        self._styles = Styles(styles)
        self._numbering = Numbering(package.part(self._path_of("numbering")), self._styles, self.report)

        note_parts = {kind: package.part(self._path_of(f"{kind}s")) for kind in USUAL_FORMATS}
        for root in [package.root, *note_parts.values()]:
            reduce_to_shown(root, self._styles, self.report)
        self._notes = Notes(note_parts, package.root, file_key=hashlib.sha256(text.encode()).hexdigest()[:6])

    def html(self) -> Element:
        """The text, and after it the notes."""
        root = etree.Element("html", lang=self.language)
        body = etree.SubElement(root, "body", {"data-origin": "0"})
        levels = heading_levels(self._package.root, self._styles)
        self._reader(self._package.path, levels).read(self._package.root, body)

        last_origin = body[-1].get("data-origin", "0") if len(body) else "0"
        readers = {kind: self._reader(self._path_of(f"{kind}s"), {}) for kind in USUAL_FORMATS}
        for note in self._notes.cited:
            aside = _empty_note(note, last_origin)
            readers[note.kind].read(note.content, aside)
            _drop_repeated_mark(aside, note.mark)
            body.append(aside)
        for (kind, _), content in self._notes.uncited.items():
            if text_of(content).strip():
                self.report.leave_out(f"{kind} whose mark is deleted or hidden", content)
        self._report_margins()
        return root

    def _report_margins(self) -> None:
        for relationship in self._package.relationships(self._package.path).values():
            if relationship.kind not in ("header", "footer"):
                continue
            part = self._package.part(relationship.target)
            if text_of(part).strip() or contains(part, "{*}drawing", "{*}pict"):
                self.report.leave_out("page header or footer", part)

    def _path_of(self, kind: str) -> str:
        return self._package.related_path(self._package.path, kind)

    def _reader(self, path: str, levels: dict[Element, int]) -> BodyReader:
        """For the part at `path`, which has its own links and pictures."""
        relationships = self._package.relationships(path)
        drawings = Drawings(self._package, relationships, self.pictures, self.report)
        runs = RunReader(self._styles, relationships, drawings, self._notes, self.report)
        return BodyReader(self._styles, self._numbering, runs, self._notes, self.report, levels, self._origins)


def _empty_note(note: WordNote, origin: str) -> Element:
    attributes = {"role": "doc-footnote", "id": note.key, "data-number": note.mark, "data-origin": origin}
    return etree.Element("aside", attributes)


def _drop_repeated_mark(aside: Element, mark: str) -> None:
    """A mark that the author typed is typed again at the start of its note."""
    for raised in aside.xpath("p[1]/node()[1][self::sup]"):
        if words(raised) == mark:
            remove(raised)


def _title(root: Element) -> str:
    """The words of the first paragraph in the style Title, without notes' marks and ruby readings."""
    texts = root.xpath("(//h1[@class='title'])[1]//text()[not(ancestor::rt or ancestor::a[@role])]")
    return "".join(texts)
