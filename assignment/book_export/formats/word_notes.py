"""The footnotes of a new Word document."""

from collections.abc import Callable

from assignment.book_export.formats.word_runs import run
from retrieval.readers.structure import Block

CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
STYLES = (
    '<w:style w:type="paragraph" w:styleId="FootnoteText"><w:name w:val="footnote text"/><w:basedOn w:val="Normal"/>'
    '<w:pPr><w:spacing w:after="0" w:line="240" w:lineRule="auto"/></w:pPr>'
    '<w:rPr><w:sz w:val="18"/><w:szCs w:val="18"/></w:rPr></w:style>'
    '<w:style w:type="character" w:styleId="FootnoteReference"><w:name w:val="footnote reference"/>'
    '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>'
)
_AS_MARK = '<w:rStyle w:val="FootnoteReference"/>'
_OWN_NUMBER = f"<w:r><w:rPr>{_AS_MARK}</w:rPr><w:footnoteRef/></w:r>{run(' ')}"
_SEPARATORS = (
    '<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>'
    '<w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>'
)
_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
)


class WordFootnotes:
    """Numbers the `notes`, which are given by key, in the order of their first marks, as Word does."""

    def __init__(self, notes: dict[str, Block]) -> None:
        self._notes = notes
        self._numbers: dict[str, int] = {}

    def __bool__(self) -> bool:
        return bool(self._numbers)

    def mark(self, key: str) -> str:
        """The runs of a mark, or nothing if there is no such footnote."""
        if key not in self._notes:
            return ""
        if key in self._numbers:
            return self.later_mark(key)
        number = len(self._numbers) + 1
        self._numbers[key] = number
        reference = f'<w:r><w:rPr>{_AS_MARK}</w:rPr><w:footnoteReference w:id="{number}"/></w:r>'
        bookmark = f'<w:bookmarkStart w:id="{number}" w:name="_RefNote{number}"/>'
        return f'{bookmark}{reference}<w:bookmarkEnd w:id="{number}"/>'

    def later_mark(self, key: str) -> str:
        """A reference to a footnote that has its mark already, or nothing."""
        if key not in self._numbers:
            return ""
        number = self._numbers[key]
        shown = run(str(number), _AS_MARK)
        return rf'<w:fldSimple w:instr="NOTEREF _RefNote{number} \f \h">{shown}</w:fldSimple>'

    def part(self, convert: Callable[[Block], str]) -> bytes:
        """The file that holds the marked notes. `convert` gives a note's paragraphs."""
        xml = _SEPARATORS
        for key, number in self._numbers.items():
            paragraphs = convert(self._notes[key]) or "<w:p><w:pPr></w:pPr></w:p>"
            numbered = paragraphs.replace("</w:pPr>", f"</w:pPr>{_OWN_NUMBER}", 1)
            xml += f'<w:footnote w:id="{number}">{numbered}</w:footnote>'
        return f'<?xml version="1.0" encoding="UTF-8"?><w:footnotes {_NAMESPACES}>{xml}</w:footnotes>'.encode()
