"""From a PDF's lines to HTML. Type size says what is a heading, and spacing where a paragraph ends."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import chain, pairwise
from statistics import median

from retrieval.readers.omissions import Omissions
from retrieval.readers.pdf_glyphs import LEVEL, LOWERED, RAISED
from retrieval.readers.plain_text import BULLET, SENTENCE_END, join_lists, paragraph_html
from retrieval.text.references import LABEL

SMALLEST_FIGURE = 48  # points
LARGER = 1.1  # A heading's type is at least this many times the body's.
SMALLER = 0.93  # That of a note or a caption is at most this.
_USUAL_LEADING = 1.2
_WIDEST_LEADING = 2.5  # double spacing
BROKEN_WORD = "\ufffe"  # PDFium's sign for the hyphen of a word that is broken over two lines.
_NOTE_SIGN = "\ufdd2"  # Until the HTML is made, a footnote's mark is this sign, its key, a colon, its number and LEVEL.
_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)+(?= )")
_NOTE_NUMBER = re.compile(rf"{RAISED}?(\d{{1,3}}|[*†‡])(?:{LEVEL}\s*|\s*(?=[^\W\d])|$)")
# After a number or a short symbol, as in "4 m²", raised type is a power.
_NOTE_MARK = re.compile(
    rf"(?:(?<=[^\W\d]{{3}})|(?<=[.,;:!?”’\"،])|(?<=[^\W\d]{{2}}\))){RAISED}(?P<raised>\d{{1,3}}|[*†‡]){LEVEL}"
    r"|(?<=[^\W\d][.,;!?”)])(?P<level>\d{1,3})(?=\s|$)"
)
# {what stands in a line's text: its HTML}
_MARKUP = {
    rf"{_NOTE_SIGN}([\w-]+):(.+?){LEVEL}": r'<sup><a role="doc-noteref" href="#\1">\2</a></sup>',
    rf"{RAISED}((?:\[[^\]{LEVEL}]+\])+){LEVEL}": r"<sup data-note>\1</sup>",
    rf"{RAISED}(.*?){LEVEL}": r"<sup>\1</sup>",
    rf"{LOWERED}(.*?){LEVEL}": r"<sub>\1</sub>",
}


@dataclass(slots=True, eq=False)
class Line:
    """A line of text, or with `picture` set, a picture. Heights count upwards, in points."""

    page: int
    top: float
    bottom: float
    left: float
    right: float
    text: str = ""
    size: float = 0
    bold: bool = False
    picture: str = ""
    right_to_left: bool = False

    @property
    def width(self) -> float:
        return self.right - self.left


Look = tuple[float, bool]  # of a heading: its size, and whether it is bold


def to_html(pages: list[list[Line]], lost: Omissions) -> str:
    body_size = _body_size(pages)
    for _ in range(2):  # A running head may have two lines.
        pages = _without_running_heads(pages, body_size, lost)
    notes = []
    for page in pages:
        notes += _take_footnotes(page, body_size)
    lines = list(chain.from_iterable(pages))
    html = join_lists([*_html(lines, body_size), *notes])
    for stand_in, markup in _MARKUP.items():
        html = re.sub(stand_in, markup, html)
    return html


def _body_size(pages: list[list[Line]]) -> float:
    """The type size that most characters have."""
    characters: Counter[float] = Counter()
    for line in chain.from_iterable(pages):
        if line.text:
            characters[line.size] += len(line.text)
    return characters.most_common(1)[0][0]


def _without_running_heads(pages: list[list[Line]], body_size: float, lost: Omissions) -> list[list[Line]]:
    """Leave out page numbers, and lines at a page's edge that repeat there or repeat a heading."""
    edge_lines = []
    for page in pages:
        edge_lines += _edge_lines(page, body_size)
    headings = {_wording(line) for line in chain.from_iterable(pages) if line.size >= body_size * LARGER}
    headings.discard("")
    repeats = Counter(_appearance(line) for line in edge_lines)
    needed = 2 if len(pages) < 4 else 3
    running = [line for line in edge_lines if repeats[_appearance(line)] >= needed or _wording(line) in headings]

    # Where most pages have their text at a height, a line that repeats there is chance.
    running_at = Counter(_height(line) for line in running)
    lines_at = Counter(_height(line) for line in edge_lines)
    dropped = {line for line in running if running_at[_height(line)] * 2 >= lines_at[_height(line)]}
    dropped.update(line for line in edge_lines if line.text.isdigit())
    for line in edge_lines:
        if line in dropped:
            lost.add(
                "running head or page number", f"page {line.page + 1}", line.text, pictures=int(bool(line.picture))
            )
    kept_pages = []
    for page in pages:
        kept_pages.append([line for line in page if line not in dropped])
    return kept_pages


def _edge_lines(page: list[Line], body_size: float) -> list[Line]:
    """The highest and the lowest lines of a page, if they are small enough to be a running head."""
    if not page:
        return []
    highest = max(line.top for line in page)
    lowest = min(line.bottom for line in page)
    lines = []
    for line in page:
        is_outermost = line.top > highest - body_size / 2 or line.bottom < lowest + body_size / 2
        is_small = line.size < body_size * LARGER and line.top - line.bottom < 2 * SMALLEST_FIGURE
        if is_outermost and is_small:
            lines.append(line)
    return lines


def _wording(line: Line) -> str:
    """Its letters, which stay the same while the page number changes."""
    return re.sub(r"[\d\W]+|^(?:chapter|section)", "", line.text.casefold().strip("0123456789 "))


def _height(line: Line) -> int:
    return round(line.top / 4)


def _appearance(line: Line) -> tuple[str, int, int]:
    """What a running head, or a logo, has in common from page to page."""
    return _wording(line), _height(line), round(line.right) if line.picture else 0


def _take_footnotes(page: list[Line], body_size: float) -> list[str]:
    """Remove the numbered small type below all the page's text, and return its HTML. Its marks get a sign."""
    main_lines = [line for line in page if line.picture or line.size > body_size * SMALLER]
    floor = min((line.bottom for line in main_lines), default=0)
    notes: list[tuple[str, list[Line]]] = []
    for line in page:
        if line.top >= floor:
            continue
        number = _NOTE_NUMBER.match(line.text)
        if number:
            notes.append((number[1], [line]))
        elif notes:
            notes[-1][1].append(line)
    if not notes:
        return []
    keys = [f"note-{page[0].page + 1}-{index}" for index in range(1, len(notes) + 1)]
    key_by_number = {number: key for (number, _), key in zip(notes, keys, strict=True)}

    def signed(mark: re.Match[str]) -> str:
        number = mark["raised"] or mark["level"]
        if number not in key_by_number:
            return mark[0]
        return f"{_NOTE_SIGN}{key_by_number[number]}:{number}{LEVEL}"

    taken = set(chain.from_iterable(lines for _, lines in notes))
    page[:] = [line for line in page if line not in taken]
    for line in page:
        line.text = _NOTE_MARK.sub(signed, line.text)
    return [_note_html(key, number, lines) for (number, lines), key in zip(notes, keys, strict=True)]


def _note_html(key: str, number: str, lines: list[Line]) -> str:
    lines[0].text = _NOTE_NUMBER.sub("", lines[0].text, count=1)
    return f'<aside role="doc-footnote" id="{key}" data-number="{number}"><p>{_escaped(lines)}</p></aside>'


def _html(lines: list[Line], body_size: float) -> Iterator[str]:
    groups = _paragraphs(lines, body_size)
    looks = _heading_looks(groups, body_size)
    ranks = sorted({look for look in looks if look}, reverse=True)
    for index, (group, look) in enumerate(zip(groups, looks, strict=True)):
        above = groups[index - 1][0]
        if group[0].picture:
            yield f'<p><img src="{group[0].picture}"></p>'
        elif look:
            level = min(6, ranks.index(look) + 1)
            yield f"<h{level}>{_escaped(group)}</h{level}>"
        elif above.picture and is_under(group[0], above) and _looks_like_caption(group, body_size):
            yield f"<figcaption>{_escaped(group)}</figcaption>"
        else:
            yield paragraph_html(_texts(group))


def _heading_looks(groups: list[list[Line]], body_size: float) -> list[Look | None]:
    """The look of each group that is a heading, and None for the others."""
    looks = []
    look_by_depth: dict[int, Look] = {}
    for group in groups:
        look = _heading_look(group, body_size)
        number = _SECTION_NUMBER.match(group[0].text)
        if look and number:
            # A logo or a formula in a heading changes its look, but "2.1" and "2.2" are of one rank.
            look = look_by_depth.setdefault(number[0].count("."), look)
        looks.append(look)
    return looks


def is_under(line: Line, picture: Line) -> bool:
    beside = line.left > picture.right or line.right < picture.left
    return line.page == picture.page and not beside and -line.size < picture.bottom - line.top < 3 * line.size


def _looks_like_caption(group: list[Line], body_size: float) -> bool:
    is_phrase = len(group) == 1 and not (SENTENCE_END.search(group[0].text) or BULLET.match(group[0].text))
    return is_phrase or group[0].size < body_size * SMALLER


def _texts(group: list[Line]) -> list[str]:
    """The lines' texts. Those that a broken word links are joined."""
    return "\n".join(line.text for line in group).replace(f"{BROKEN_WORD}\n", "").split("\n")


def _escaped(group: list[Line]) -> str:
    return escape(" ".join(_texts(group)))


def _paragraphs(lines: list[Line], body_size: float) -> list[list[Line]]:
    """The lines in groups: a paragraph, a heading, a caption or one picture."""
    body_leading = _body_leading(lines, body_size)
    body_widths = [line.width for line in lines if line.size == body_size]
    column_width = median(body_widths or [0])
    groups: list[list[Line]] = []
    current: list[Line] = []
    unfinished: list[Line] = []  # A picture or a box may stand in the middle of a sentence.
    for line in lines:
        leading = body_leading * max(1, line.size / (body_size or 1))
        if current and _continues(current[-1], line, leading, column_width):
            current.append(line)
            continue
        if current and _breaks_off(current[-1], body_size, column_width):
            unfinished = current
        if unfinished and _resumes(unfinished[-1], line, body_size):
            current = unfinished
            unfinished = []
        else:
            current = []
            groups.append(current)
            if line.size >= body_size * LARGER:
                unfinished = []
        current.append(line)
    return groups


def _body_leading(lines: list[Line], body_size: float) -> float:
    """The distance between two lines of one paragraph. Larger ones are common too, between paragraphs."""
    steps = []
    for upper, lower in pairwise(lines):
        if upper.size == lower.size == body_size and upper.bottom > lower.bottom and not _ends_sentence(upper):
            steps.append(upper.bottom - lower.bottom)
    if not steps:
        return _USUAL_LEADING * body_size
    return min(sorted(steps)[len(steps) // 5], _WIDEST_LEADING * body_size)


def _breaks_off(last: Line, body_size: float, column_width: float) -> bool:
    return last.size == body_size and last.width > 0.6 * column_width and not _ends_sentence(last)


def _resumes(last: Line, line: Line, body_size: float) -> bool:
    return line.size == body_size and line.text[:1].islower() and line.page - last.page < 3


def _ends_sentence(line: Line) -> bool:
    without_comma_or_note = re.sub(rf"[,;]$|[{_NOTE_SIGN}{RAISED}][^{LEVEL}]*{LEVEL}$", "", line.text)
    return bool(SENTENCE_END.search(without_comma_or_note)) or without_comma_or_note.endswith(("؟", "۔"))


def _continues(before: Line, line: Line, leading: float, column_width: float) -> bool:
    """Whether two neighbouring lines belong to one paragraph."""
    if before.picture or line.picture or abs(before.size - line.size) > 0.5:
        return False
    ended = _ends_sentence(before)
    step = before.bottom - line.bottom
    if line.bold != before.bold and (ended or before.width < 0.8 * column_width):
        return False
    if before.page != line.page or step < -leading:  # A new page or column.
        runs_on = line.text[0].islower() or before.width > 0.9 * column_width
        return runs_on and not ended and not line.bold
    short = before.width < 0.85 * column_width
    indent = before.right - line.right if line.right_to_left else line.left - before.left
    indented = indent > line.size / 2 and not BULLET.match(before.text)
    return step < 1.3 * leading and not (ended and (short or indented))


def _heading_look(group: list[Line], body_size: float) -> Look | None:
    text = " ".join(line.text for line in group)
    if len(text) >= 150 or LABEL.match(text) or not re.search(r"[^\W\d_]{2}", text):
        return None
    size = group[0].size
    bold = all(line.bold for line in group)
    is_large = size >= body_size * LARGER
    is_bold_phrase = bold and size >= body_size and not text.endswith((".", ":", ","))
    return (size, bold) if is_large or is_bold_phrase else None
