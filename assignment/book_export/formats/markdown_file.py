"""Adding to an author's Markdown file."""

import re

from assignment.book_export.captions import is_caption_of
from assignment.book_export.sequence import Anchor
from enrich_site.tables import encoding_of

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\r?\n.*?\n(?:\1|\.\.\.)[ \t]*(?=\r?\n)", re.DOTALL)
_MARKUP = re.compile(r"<[^>]*>|\]\([^)]*\)")
_END_OF_DIVISION = re.compile(r"\s*:::[:\s]*")
_BYTE_ORDER_MARK = "\ufeff"


class MarkdownFile:
    """An author's file that is being added to, in its own encoding and line endings."""

    def __init__(self, data: bytes, name: str, chosen_encoding: str) -> None:
        # Where a file is not Unicode and nobody has named its encoding, what is added keeps to ASCII, which suits any.
        self._encoding = encoding_of(data, name, chosen_encoding or "ascii")
        if data.startswith(b"\xff\xfe"):
            self._encoding = "utf-16-le"
        elif data.startswith(b"\xfe\xff"):
            self._encoding = "utf-16-be"
        text = data.decode(self._encoding, "surrogateescape")
        self._opening = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        self.lines: list[str] = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text.removeprefix(self._opening))
        self._added: dict[int, list[str]] = {}
        first_newline = re.search(r"\r\n?|\n", text)
        self._newline = first_newline[0] if first_newline else "\n"

    def last_line(self, anchor: Anchor) -> int:
        """The line that the anchor's pictures follow, counted from 1: its block's last, or its figure's caption's."""
        if anchor.block is None:
            front_matter = _FRONT_MATTER.match("".join(self.lines))
            return front_matter[0].count("\n") + 1 if front_matter else 0
        last = int(anchor.origin)
        end = int(anchor.next_origin) - 1 if anchor.next_origin else len(self.lines)
        paragraph = ""
        for number in range(last + 1, end + 1):
            paragraph += self.lines[number - 1]
            goes_on = number < len(self.lines) and self.lines[number].strip()
            if goes_on or not paragraph.strip():
                continue
            closes_figure = anchor.block.kind == "figure" and _END_OF_DIVISION.fullmatch(paragraph)
            if not closes_figure and not is_caption_of(anchor, _MARKUP.sub(" ", paragraph)):
                break
            last = number
            paragraph = ""
        return last

    def add_after(self, line: int, markdown: str) -> None:
        """Add a paragraph after this line, counted from 1."""
        self._added.setdefault(line, []).append(markdown)

    def result(self) -> bytes:
        text = self._opening + self._addition(0)
        for number, line in enumerate(self.lines, 1):
            text += line + self._addition(number)
        return text.encode(self._encoding, "surrogateescape")

    def _addition(self, line: int) -> str:
        """What was added after a line, with a blank line on either side."""
        if line not in self._added:
            return ""
        before = self.lines[line - 1] if line else "\n"
        if not before.strip("\r\n"):
            gap_before = ""
        elif before.endswith(("\r", "\n")):
            gap_before = "\n"
        else:
            gap_before = "\n\n"
        text_follows = line < len(self.lines) and self.lines[line].strip()
        gap_after = "\n" if text_follows else ""
        markdown = "\n\n".join(self._added[line])
        added = f"{gap_before}{markdown}\n{gap_after}".replace("\n", self._newline)
        return added.encode(self._encoding, "xmlcharrefreplace").decode(self._encoding)
