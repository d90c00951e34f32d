"""Word's fields. Most keep their result beside their instruction, and a few are drawn from the instruction alone."""

import re
from dataclasses import dataclass

from lxml import etree

from retrieval.readers.markup import Element
from retrieval.readers.wordml.names import NAMESPACES, VAL, W, is_on, value, whole_number
from retrieval.readers.wordml.report import WordReport
from retrieval.readers.wordml.symbols import sign

DEEPEST_FIELDS = 20  # as in Word
_LINK = re.compile(r'(?i)\s*HYPERLINK\s+"?([^"\\\s][^"\s]*)"?(?:.*\\l\s+"([^"]*)")?')
_SYMBOL = re.compile(r'(?i)\s*SYMBOL\s+(0x[0-9a-f]{1,5}|[1-9][0-9]{0,5})(?:.*\\f\s+(?:"([^"]*)"|(\S+)))?')
_RUBY = re.compile(r"\\o(?:\\a[cdlr])?\(\\s\\up ?\d+\(([^()]*)\)[,;]([^()]*)\)\s*$")
_BUTTON = re.compile(r"(?i)\s*(?:MACRO|GOTO)BUTTON\s+\S+\s*(.*)")
# These show nothing, or nothing that belongs to the text.
_UNSEEN = {"", "XE", "TC", "TA", "RD", "SET", "ASK", "ADDIN", "ADVANCE", "PRIVATE", "PRINT", "PAGE", "FORMTEXT"}


@dataclass
class WordField:
    start: Element
    instruction: str = ""
    has_result: bool = False  # Once its instruction has ended.

    @property
    def name(self) -> str:
        return "".join(self.instruction.split()[:1]).upper()


class OpenFields:
    """The fields that the reader is inside of. They nest, and may span paragraphs."""

    def __init__(self, report: WordReport) -> None:
        self._report = report
        self._open: list[WordField] = []

    def begin(self, start: Element, instruction: str = "") -> None:
        self._open.append(WordField(start, instruction))
        del self._open[:-DEEPEST_FIELDS]

    def add_instruction(self, text: str) -> None:
        if self._open:
            self._open[-1].instruction += text

    def begin_result(self) -> None:
        if self._open:
            self._open[-1].has_result = True

    def end(self) -> Element | str:
        """Close the innermost field, and return what it shows that its result has not."""
        if not self._open:
            return ""
        field = self._open.pop()
        if self._open and not self._open[-1].has_result:
            return ""
        if field.name in ("FORMCHECKBOX", "FORMDROPDOWN"):
            return _form_value(field.start)
        return "" if field.has_result else self._drawn(field)

    def hides_text(self) -> bool:
        """Whether this is the result of a field that only feeds another field's instruction."""
        return any(not field.has_result for field in self._open[:-1])

    def link(self) -> str:
        for field in reversed(self._open):
            found = _LINK.match(field.instruction)
            if found:
                return f"{found[1]}#{found[2]}" if found[2] else found[1]
        return ""

    def repeats_note_mark(self) -> bool:
        return any(field.name == "NOTEREF" and "\\f" in field.instruction for field in self._open)

    def _drawn(self, field: WordField) -> Element | str:
        symbol = _SYMBOL.match(field.instruction)
        if symbol:
            font = symbol[2] or symbol[3] or ""
            return sign(int(symbol[1], 0), font.lower(), field.start, self._report)
        if field.name == "EQ":
            reading = _RUBY.search(field.instruction)
            if reading:
                return ruby(reading[2], reading[1])
            return self._report.unread_formula("formula written as an EQ field", field.start)
        button = _BUTTON.match(field.instruction)
        if button:
            return button[1].strip()
        if field.name not in _UNSEEN and not re.search(r"\\h\b", field.instruction):
            self._report.mention(f"{field.name[:20]} field that Word has not filled in", field.start)
        return ""


def ruby(base: str, reading: str) -> Element:
    """Words with their reading set above them."""
    element = etree.Element("ruby")
    element.text = base
    etree.SubElement(element, "rt").text = reading
    return element


def _form_value(start: Element) -> str:
    for box in start.iter(f"{W}checkBox"):
        checked = box.find(f"{W}checked")
        return "☒" if is_on(box.find(f"{W}default") if checked is None else checked) else "☐"
    entries = start.findall("w:ffData/w:ddList/w:listEntry", NAMESPACES)
    chosen = whole_number(value(start, "w:ffData/w:ddList/w:result"), 0)
    return entries[chosen].get(VAL, "") if 0 <= chosen < len(entries) else ""
