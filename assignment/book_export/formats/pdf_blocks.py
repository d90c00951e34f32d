"""Sanitised HTML as Typst's paragraphs, lists, tables and footnotes. Importing this module imports lxml."""

import regex

from assignment.book_export.formats.pdf_code import call, joined, string
from assignment.book_export.formats.pdf_formulas import formula
from assignment.book_export.formats.pdf_tables import table_code
from assignment.book_export.formats.wordml import parse_block
from assignment.book_export.text_direction import part_direction
from assignment.book_export.xhtml import web_link
from retrieval.readers.markup import Element
from retrieval.readers.structure import Block
from retrieval.readers.valid import valid_html

PARAGRAPH_END = "parbreak()"
_LOOKS = {"strong": "strong", "em": "emph", "s": "strike", "u": "underline", "sub": "sub", "sup": "super"}
_IMPLIED = {"th": "strong", "dt": "strong"}
_BLOCKS = {"p", "ul", "ol", "li", "dl", "dt", "dd", "table", "blockquote", "pre"}
_DEEPEST = 14  # Typst refuses a book that is nested much deeper, so further levels are not indented.
_LONGEST_LINK = 7000  # Typst's limit is 8,000 bytes.
_SPACES = regex.compile(r"[ \t\r\n]+")
_WITHOUT_SPACES = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(rf"[{_WITHOUT_SPACES}]\p{{P}}* ?|[^ {_WITHOUT_SPACES}]+ ?| ")
# A line cannot break within a row of blanks or a gene's sequence, which would run off the page.
_UNBREAKABLE = regex.compile(r"[\p{Latin}\p{Greek}\p{Cyrillic}\d_.…]{40}(?=[\p{Letter}\d_.…])")

Looks = frozenset[str]  # keys of `_LOOKS`, and "code"
PLAIN: Looks = frozenset()


class TypstBlocks:
    """Converts the blocks of a book that runs in `direction`. A note of `footnotes` is set at its first mark."""

    def __init__(self, direction: str, footnotes: dict[str, Block]) -> None:
        self._direction = direction
        self._unplaced_notes = dict(footnotes)
        self._is_in_note = False

    def block(self, block: Block) -> str:
        body = parse_block(valid_html(block.html))
        return self.directed(joined([*self._content(body, PLAIN, 0), PARAGRAPH_END]), block.html)

    def inline(self, html: str) -> str:
        """A heading's or a caption's words."""
        return joined(self._inline(parse_block(html), PLAIN))

    def words(self, paragraph: Block) -> list[str]:
        """A paragraph in the pieces between which a line may end."""
        return self._inline(parse_block(paragraph.html), PLAIN, in_words=True)

    def direction_of(self, html: str) -> str:
        body = parse_block(html)
        stated = body.xpath("string(*[1][not(self::span)]/@dir)")
        return stated or part_direction("".join(body.xpath(".//text()[not(ancestor::math)]")), self._direction)

    def directed(self, code: str, html: str) -> str:
        """`code`, running the way that the text of `html` does."""
        direction = self.direction_of(html)
        return code if direction == self._direction else call("directed", direction, code)

    def _content(self, element: Element, looks: Looks, depth: int) -> list[str]:
        """What is in an element that may hold both words and blocks."""
        looks = looks | {_IMPLIED.get(element.tag, element.tag)}
        parts = _text((element.text or "").lstrip(), looks)
        for child in element:
            if child.tag in _BLOCKS:
                parts.append(self._block(child, looks, depth + 1))
                parts += _text((child.tail or "").lstrip(), looks)
            else:
                parts += self._inline(child, looks)
                tail = child.tail or ""
                parts += _text(tail.lstrip() if child.get("display") == "block" else tail, looks)
        return parts

    def _block(self, element: Element, looks: Looks, depth: int) -> str:
        if depth > _DEEPEST:
            return joined([PARAGRAPH_END, *self._inline(element, looks), PARAGRAPH_END])
        if element.tag == "pre" and not element.xpath(".//a | .//math"):
            lines = "".join(_code_text(element)).strip("\n")
            return call("raw", string(_breakable(lines)), block="true")
        if element.tag == "table":
            return self._table(element, depth)
        if element.tag in ("ul", "ol"):
            return self._list(element, looks, depth)
        content = joined([PARAGRAPH_END, *self._content(element, looks, depth), PARAGRAPH_END])
        if element.tag in ("blockquote", "dd"):
            content = call("indented", content)
        elif element.tag == "dt":
            content = call("block", content, sticky="true", below="0.7em")
        if depth > 1 and element.get("dir") in ("ltr", "rtl"):
            content = call("directed", element.get("dir", ""), content)
        return content

    def _list(self, element: Element, looks: Looks, depth: int) -> str:
        items = []
        number = _number(element.get("start", ""), 1)
        for item in element:
            number = _number(item.get("value", ""), number)
            items.append((number, self._content(item, looks, depth + 1)))
            number += 1
        if element.tag == "ul":
            return call("list", *(joined(content) for _, content in items))
        kind = element.get("type", "")
        pattern = f"{kind}." if kind in ("a", "A", "i", "I") else "1."
        numbered = [call("enum.item", str(number), joined(content)) for number, content in items]
        return call("enum", *numbered, numbering=string(pattern))

    def _table(self, table: Element, depth: int) -> str:
        parts = []
        for caption in table.findall("caption"):
            parts.append(call("table-caption", joined(self._content(caption, PLAIN, depth))))
        code = table_code(table, lambda cell: self._content(cell, PLAIN, depth + 2))
        return joined([*parts, code] if code else parts)

    def _inline(self, element: Element, looks: Looks, in_words: bool = False) -> list[str]:
        if element.tag == "br":
            return ["linebreak()"]
        if element.tag == "math":
            return [formula(element)]
        if element.tag == "ruby" and "ruby" not in looks:
            return self._ruby(element, looks | {"ruby"})
        note = self._note(element[0]) if _is_mark(element) else ""
        if note:
            return [note]
        looks = looks | {element.tag}
        parts = _text(element.text, looks, in_words)
        for child in element:
            parts += self._inline(child, looks, in_words)
            if child.tag in _BLOCKS and child.getnext() is not None:
                parts.append("linebreak()")
            parts += _text(child.tail, looks, in_words)
        href = element.get("href", "")
        address = web_link(href)
        if href and not href.startswith("#") and len(address) < _LONGEST_LINK:
            if self._direction == "rtl" and element.text == href:  # or its last slash would jump to its start
                parts = [call("text", joined(parts), dir="ltr")]
            return [call("link", string(address), joined([part])) for part in parts]
        return parts

    def _note(self, mark: Element) -> str:
        """The footnote that a mark points to; nothing if it has been set already, or stands in the text."""
        key = mark.get("href", "").removeprefix("#")
        if self._is_in_note or key not in self._unplaced_notes:
            return ""
        body = parse_block(valid_html(self._unplaced_notes.pop(key).html))
        if len(body) and body[0].tag == "p":  # The first paragraph runs on after the note's number.
            body[0].tag = "span"
        self._is_in_note = True
        content = self._content(body, PLAIN, 0)
        self._is_in_note = False
        return call("note", string("".join(mark.itertext())), joined(content))

    def _ruby(self, element: Element, looks: Looks) -> list[str]:
        """Each reading stands over the text since the one before."""
        parts = []
        base = _text(element.text, looks)
        for child in element:
            if child.tag == "rt":
                parts.append(call("ruby", joined(base), joined(self._inline(child, looks))))
                base = []
            else:
                base += self._inline(child, looks)
            base += _text(child.tail, looks)
        return parts + base


def _text(text: str | None, looks: Looks, in_words: bool = False) -> list[str]:
    if not text:
        return []
    text = _breakable(_SPACES.sub(" ", text))
    parts = []
    for piece in _WORD.findall(text) if in_words else [text]:
        code = call("raw", string(piece)) if "code" in looks else string(piece)
        for tag, function in _LOOKS.items():
            if tag in looks:
                code = call(function, code)
        parts.append(code)
    return parts


def _is_mark(element: Element) -> bool:
    """Whether it is what `footnotes.MARK` finds."""
    if element.tag != "sup" or len(element) != 1 or element.text or element[0].tail:
        return False
    return element[0].get("href", "").startswith("#")


def _breakable(text: str) -> str:
    return _UNBREAKABLE.sub("\\g<0>\u200b", text)


def _code_text(element: Element) -> list[str]:
    parts = ["\n" if element.tag == "br" else element.text or ""]
    for child in element:
        parts += [*_code_text(child), child.tail or ""]
    return parts


def _number(stated: str, usual: int) -> int:
    stated = stated.strip()[:6]
    return int(stated) if stated.isdecimal() else usual
