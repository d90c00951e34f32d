"""Plain text. A short line that stands alone and ends no sentence is a heading."""

import re
from collections.abc import Iterator
from html import escape

from enrich_site.tables import decode
from retrieval.readers.blocks import read_blocks
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import parse_html
from retrieval.readers.omissions import Omissions
from retrieval.readers.structure import CHAPTER, BookFile, Manuscript
from retrieval.text.plain import usable
from retrieval.text.references import LABEL

BULLET = re.compile(r"\s*(?:[-*•◦▪●·–\uf0b7]|(?P<number>\d{1,3})[.)])\s+(?=\S)")
SENTENCE_END = re.compile(r"[.!?:;,…。！？][\"'”’)\]]*$")
LONGEST_HEADING = 80
LONGEST_WRAPPED_LINE = 130
_NUMBER = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.?\s+\S")
_RULE = re.compile(r"\s*([=~*_-])(?:\s*\1){2,}\s*")


def read(file: BookFile) -> Manuscript:
    text = usable(decode(file.data, file.name, file.encoding))
    paragraphs = list(_paragraphs(text.splitlines()))
    html = []
    for paragraph, level in zip(paragraphs, _heading_levels(paragraphs), strict=True):
        lines = [line.strip() for line in paragraph if not _RULE.fullmatch(line)]
        if level:
            title = " ".join(lines).lstrip("# ")
            html.append(f"<h{level}>{escape(title)}</h{level}>")
        else:
            html.append(paragraph_html(lines))
    lost = Omissions()
    blocks = read_blocks(parse_html(join_lists(html), file.name), lost)
    return manuscript(blocks, file.name, "text", file.read_beside, lost)


def _heading_levels(paragraphs: list[list[str]]) -> list[int]:
    """The level of each paragraph that is a heading, and 0 for the others."""
    looks = [_look(lines) for lines in paragraphs]
    if looks and looks[0] not in ("", "chapter") and (looks.count(looks[0]) == 1 or "chapter" in looks):
        looks[0] = "title"
    # A look ranks by where it first appears, except that "Chapter 2" outranks a preface's plain heading.
    ranks = list(dict.fromkeys(look for look in looks if look))
    ranks.sort(key=lambda look: (look != "title", look != "chapter"))
    return [min(6, ranks.index(look) + 1) if look else 0 for look in looks]


def paragraph_html(lines: list[str]) -> str:
    """Lines of one paragraph. From the first that opens a list, they are its items."""
    start = _list_start(lines)
    html = ""
    if start > 0:
        html += f"<p>{escape(' '.join(lines[:start]))}</p>"
    if start < len(lines):
        html += _list_html(lines[start:])
    return html


def _list_start(lines: list[str]) -> int:
    """A list opens with a bullet or a number, on the first line or after a colon. Without one, the number of lines."""
    for index, line in enumerate(lines):
        if BULLET.match(line) and (index == 0 or lines[index - 1].endswith(":")):
            return index
    return len(lines)


def _list_html(lines: list[str]) -> str:
    items = []
    numbers = []
    for line in lines:
        bullet = BULLET.match(line)
        if bullet:
            items.append(f"<li>{escape(line[bullet.end() :])}")
            numbers.append(bullet["number"])
        else:
            items.append(f" {escape(line)}")
    tag = "ol" if numbers[0] else "ul"
    start = f' start="{numbers[0]}"' if numbers[0] not in (None, "1") else ""
    return f"<{tag}{start}>{''.join(items)}</{tag}>"


def join_lists(html: list[str]) -> str:
    """The pieces as one text, in which lists that follow each other are one."""
    return re.sub(r"</ul><ul>|</ol><ol start=\"\d+\">", "", "".join(html))


def _paragraphs(lines: list[str]) -> Iterator[list[str]]:
    """Blank lines part paragraphs. Where lines are not wrapped, each is a paragraph."""
    unwrapped = _is_unwrapped([line for line in lines if line.strip()])
    current: list[str] = []
    for line in lines:
        is_blank = not line.strip()
        if current and (is_blank or _starts_paragraph(line, current, unwrapped)):
            yield current
            current = []
        if not is_blank:
            current.append(line)
    if current:
        yield current


def _is_unwrapped(lines: list[str]) -> bool:
    """Whether most of the text is in very long lines, or lines begin and mostly end as sentences do."""
    lengths = [len(line) for line in lines]
    in_long_lines = sum(length for length in lengths if length > LONGEST_WRAPPED_LINE)
    if in_long_lines * 2 > sum(lengths):
        return True
    sentence_ends = sum(1 for line in lines if SENTENCE_END.search(line.strip()))
    return sentence_ends * 2 >= len(lines) and not any(line.lstrip()[0].islower() for line in lines)


def _starts_paragraph(line: str, current: list[str], unwrapped: bool) -> bool:
    """Whether a line starts a new paragraph, although no blank line parts it from the current one."""
    is_underline = len(current) == 1 and _RULE.fullmatch(line)
    is_next_item = BULLET.match(line) and BULLET.match(current[0])
    if is_underline or is_next_item:
        return False
    if unwrapped or _RULE.fullmatch(current[-1]):
        return True
    follows_heading = len(current) == 1 and _look(current) not in ("", "plain")
    return follows_heading and line.lstrip()[0].isupper()


def _look(lines: list[str]) -> str:
    """What kind of heading this is, or "" for text."""
    line = lines[0].strip()
    if len(line) > LONGEST_HEADING or not any(character.isalpha() for character in line):
        return ""
    if len(lines) > 1:
        underline = _RULE.fullmatch(lines[1])
        if underline and len(lines) == 2 and " " not in lines[1].strip():
            return underline[1]
        return ""
    if _names_chapter(line):
        return "chapter"
    if SENTENCE_END.search(line.removesuffix("?")) or line[0].islower() or LABEL.match(line):
        return ""
    if not line[0].isalnum():
        hashes = re.match("#+(?= )", line)
        return hashes[0] if hashes else ""
    number = _NUMBER.match(line)
    if number:
        return f"numbered {number[1].count('.')}"
    if BULLET.match(line) or line.endswith("?") or "=" in line:
        return ""
    return "capitals" if line.isupper() else "plain"


def _names_chapter(line: str) -> bool:
    """True of "Chapter 2. Cells", but not of "Chapter 2 tells more about cells."."""
    is_sentence = not line.isupper() and re.search(r"\w{3} [a-z]+.*\.$", line)
    return bool(CHAPTER.match(line)) and len(line.split()) < 12 and not is_sentence
