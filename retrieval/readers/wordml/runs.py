"""The inside of a Word paragraph as HTML: its words with their emphasis, links, formulas, pictures and notes' marks."""

from lxml import etree

from retrieval.formulas import UnreadableFormulaError, omml_to_mathml
from retrieval.readers.markup import Element, contains
from retrieval.readers.wordml.drawings import Drawings
from retrieval.readers.wordml.fields import OpenFields, ruby
from retrieval.readers.wordml.line import ParagraphLine
from retrieval.readers.wordml.names import M, R, W, text_of
from retrieval.readers.wordml.notes import Notes
from retrieval.readers.wordml.package import Relationship
from retrieval.readers.wordml.report import WordReport
from retrieval.readers.wordml.styles import Styles, settings_in
from retrieval.readers.wordml.symbols import inserted_symbol, shown_text

_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "\u2011", "softHyphen": "\u00ad"}
_SETTINGS = (f"{W}pPr", f"{W}sdtPr", f"{W}sdtEndPr")


class RunReader:
    """Reads the paragraphs of one part, in order."""

    def __init__(
        self,
        styles: Styles,
        relationships: dict[str, Relationship],
        drawings: Drawings,
        notes: Notes,
        report: WordReport,
    ) -> None:
        self._styles = styles
        self._relationships = relationships
        self._drawings = drawings
        self._notes = notes
        self._report = report
        self._fields = OpenFields(report)

    def read(self, holder: Element, line: ParagraphLine, link: str = "") -> None:
        """Add what a paragraph holds to `line`. Unknown wrappers, such as smart tags, are read through."""
        for child in holder:
            tag = child.tag
            if tag == f"{W}r":
                self._read_run(child, line, link)
            elif tag == f"{M}oMath":
                self._read_formula(child, line)
            elif tag == f"{W}hyperlink":
                self.read(child, line, self._address(child))
            elif tag == f"{W}fldSimple":
                self._read_simple_field(child, line, link)
            elif tag == f"{W}subDoc":
                self._report.leave_out("linked subdocument", child)
            elif tag not in _SETTINGS:
                self.read(child, line, link)

    def _read_run(self, run: Element, line: ParagraphLine, link: str) -> None:
        own = settings_in(run.find(f"{W}rPr"))
        tags = self._styles.emphasis(own, line.style if line.shows_style else None)
        link = link or self._fields.link()
        if link:
            tags = tuple(tag for tag in tags if tag != "u")
        for child in run:
            kind = child.tag.removeprefix(W)
            if kind == "fldChar":
                line.add(self._pass_field_mark(child), tags, link)
            elif kind == "instrText":
                self._fields.add_instruction(child.text or "")
            elif kind == "rPr":
                continue
            elif self._fields.hides_text():
                self._report.leave_out("part of a field's instruction", child)
            elif kind == "t":
                text = shown_text(child, self._styles.run_layers(own, line.style), self._report)
                self._add_text(text, line, tags, link)
            elif kind in ("drawing", "pict", "object"):
                self._read_drawing(child, line)
            elif kind in ("footnoteReference", "endnoteReference"):
                self._read_note_mark(child, line)
            else:
                line.add(self._sign(child, kind, line), tags, link)

    def _add_text(self, text: str, line: ParagraphLine, tags: tuple[str, ...], link: str) -> None:
        if self._fields.repeats_note_mark():
            mark = etree.Element("sup", {"data-note": ""})
            mark.text = text
            line.add(mark)
        else:
            line.add(text, tags, link)

    def _sign(self, element: Element, kind: str, line: ParagraphLine) -> Element | str:
        """What one of the rarer children of a run shows."""
        if kind in _CHARACTERS:
            return _CHARACTERS[kind]
        if kind in ("br", "cr"):
            return " " if element.get(f"{W}type") in ("page", "column") else etree.Element("br")
        if kind == "sym":
            return inserted_symbol(element, self._report)
        if kind == "ruby":
            return self._ruby(element, line)
        if kind == "commentReference":
            self._report.mention("comment", element)
        elif kind == "contentPart":
            return self._report.unread_picture("handwriting", element)
        return text_of(element)

    def _ruby(self, element: Element, line: ParagraphLine) -> Element | str:
        reading = "".join(text_of(part) for part in element.iterchildren(f"{W}rt"))
        base = ParagraphLine(etree.Element("p"), line.style, shows_style=False)
        for part in element.iterchildren(f"{W}rubyBase"):
            self.read(part, base)
        written = base.finish()
        annotated = ruby(written.text or "", reading)
        annotated[:0] = list(written)
        return annotated if len(annotated) > 1 or annotated.text else ""

    def _pass_field_mark(self, mark: Element) -> Element | str:
        kind = mark.get(f"{W}fldCharType")
        if kind == "begin":
            self._fields.begin(mark)
        elif kind == "separate":
            self._fields.begin_result()
        elif kind == "end":
            return self._fields.end()
        return ""

    def _read_simple_field(self, element: Element, line: ParagraphLine, link: str) -> None:
        self._fields.begin(element, element.get(f"{W}instr", ""))
        if len(element):
            self._fields.begin_result()
        self.read(element, line, link)
        line.add(self._fields.end())

    def _read_drawing(self, drawing: Element, line: ParagraphLine) -> None:
        content = self._drawings.read(drawing)
        for element in content.in_line:
            line.add(element)
        line.boxes.extend(content.boxes)

    def _read_note_mark(self, reference: Element, line: ParagraphLine) -> None:
        own_mark = ""
        if reference.get(f"{W}customMarkFollows") in ("1", "true", "on"):
            own_mark = self._take_own_mark(reference)
        kind = reference.tag.removeprefix(W).removesuffix("Reference")
        mark = self._notes.cite(kind, reference.get(f"{W}id", ""), own_mark)
        if mark is None:
            self._report.mention(f"mark of a missing {kind}", reference)
        else:
            line.add(mark)

    def _take_own_mark(self, reference: Element) -> str:
        """The sign that follows the reference, in its run or the next. It is not read again as text."""
        following = "following-sibling::* | ../following-sibling::*[1]/*"
        for element in reference.xpath(following):
            if element.tag in (f"{W}t", f"{W}sym"):
                mark = inserted_symbol(element, self._report) if element.tag == f"{W}sym" else element.text or ""
                element.clear()
                element.tag = f"{W}t"
                return mark.strip()
        return ""

    def _read_formula(self, formula: Element, line: ParagraphLine) -> None:
        for run in list(formula.iter(f"{M}r", f"{W}r")):
            self._spell_out(run)
        marks = list(formula.iter(f"{W}footnoteReference", f"{W}endnoteReference"))
        if text_of(formula).strip() or contains(formula, f"{W}drawing", f"{W}pict", f"{W}object"):
            line.add(self._mathml(formula))
        for reference in marks:
            self._read_note_mark(reference, line)

    def _mathml(self, formula: Element) -> Element:
        try:
            return omml_to_mathml(formula)
        except UnreadableFormulaError:
            return self._report.unread_formula("formula that could not be read", formula)

    def _spell_out(self, run: Element) -> None:
        """Replace a formula's characters in symbol fonts by what they show."""
        layers = [settings_in(run.find(f"{W}rPr"))]
        for child in run:
            if child.tag == f"{W}sym":
                child.text = inserted_symbol(child, self._report)
                child.tag = f"{M}t"
            elif child.tag in (f"{M}t", f"{W}t"):
                child.text = shown_text(child, layers, self._report)

    def _address(self, hyperlink: Element) -> str:
        """Where a link leads, or "" if it stays inside the document."""
        target = self._relationships.get(hyperlink.get(f"{R}id", ""))
        if not target or not target.is_external:
            return ""
        anchor = hyperlink.get(f"{W}anchor")
        return f"{target.target.partition('#')[0]}#{anchor}" if anchor else target.target
