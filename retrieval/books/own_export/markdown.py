"""Cutting our figures and credits out of Markdown. A number is that of the line on which a block ends."""

import re

from retrieval.books.own_export.files import Cutter

_UTF_16_BY_MARK = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}
_PICTURE = re.compile(rb"!\[.*\]\(\S+\)(?:\{[^{}]*\})?|<img [^<>]*>")
_ITEM = re.compile(rb"[-*+]\s")
_UNDERLINE = re.compile(rb"=+|-+")


class MarkdownCutter(Cutter):
    """Works on bytes, which suits every encoding that agrees with ASCII."""

    def __init__(self, data: bytes, name: str) -> None:
        super().__init__(data, name)
        self._utf_16 = _UTF_16_BY_MARK.get(data[:2])
        if self._utf_16:
            data = data.decode(self._utf_16).encode()
        self._lines = dict(enumerate(data.splitlines(keepends=True), 1))

    def cut_figure(self, page: str, number: int) -> bool:
        if not _PICTURE.fullmatch(self._words(number)) or self._words(number - 1):
            return False
        end = number + 1
        while end in self._lines and not self._words(end):
            end += 1
        while self._words(end + 1):
            end += 1
        self._cut_lines(number, end)
        return True

    def cut_heading(self, page: str, number: int) -> bool:
        if _UNDERLINE.fullmatch(self._words(number)):
            self._cut_lines(number - 1, number)
        elif self._words(number).startswith(b"#"):
            self._cut_lines(number, number)
        else:
            return False
        return True

    def cut_line(self, page: str, number: int, after: int, item: int | None) -> bool:
        filled = [line for line in range(after + 1, number + 1) if self._words(line)]
        if item is not None:
            starts = [line for line in filled if _ITEM.match(self._lines[line])]
            if item >= len(starts):
                return False
            next_start = starts[item + 1] if item + 1 < len(starts) else number + 1
            filled = [line for line in filled if starts[item] <= line < next_start]
        self.cut[page].update(filled)
        return bool(filled)

    def result(self) -> bytes:
        cut = self.cut[""]
        # The blank line that was added before a part goes with it, unless text would then touch other text.
        for line in sorted(cut, reverse=True):
            following = line + 1
            while following in cut:
                following += 1
            if line - 1 in self._lines and not self._words(line - 1) and not self._words(following):
                cut.add(line - 1)
        data = b"".join(text for line, text in self._lines.items() if line not in cut)
        return data.decode().encode(self._utf_16) if self._utf_16 else data

    def _words(self, line: int) -> bytes:
        return self._lines.get(line, b"").strip()

    def _cut_lines(self, first: int, last: int) -> None:
        self.cut[""].update(line for line in range(first, last + 1) if line in self._lines)
