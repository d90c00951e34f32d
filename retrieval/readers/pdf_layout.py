"""From a PDF's lines to HTML. Type size says what is a heading, and spacing where a paragraph ends."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from statistics import median

from retrieval.readers.plain_text import BULLET, SENTENCE_END, join_lists, paragraph_html
from retrieval.text.references import LABEL

SMALLEST_FIGURE = 48  # points
LARGER, SMALLER = 1.1, 0.93  # than the body's type: a heading, and a note or a caption
_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)+(?= )")
_NOTE_NUMBER = re.compile(r"(\d{1,3}|[*†‡])(?:\s*[^\W\d]|$)")
_NOTE_MARK = re.compile(r"(?<=[^\W\d][.,;!?”)])\d{1,3}(?=\s|$)")


@dataclass(slots=True)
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


def to_html(pages: list[list[Line]]) -> str:
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page if line.text):
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    pages = _without_running_heads(_without_running_heads(pages, body), body)  # They may have two lines.
    notes = [note for page in pages for note in _take_footnotes(page, body)]
    html = join_lists(list(_html([line for page in pages for line in page], body)))
    html = re.sub("\ufdd2(\\d+)", r"<sup data-note>\1</sup>", html)
    return html + "".join(f"<p data-aside>{escape(' '.join(_texts(note)))}</p>" for note in notes)


def _without_running_heads(pages: list[list[Line]], body: float) -> list[list[Line]]:
    """Leave out page numbers, and lines at a page's edge that repeat there or repeat a heading."""

    def wording(line: Line) -> str:
        return re.sub(r"[\d\W]+|^(?:chapter|section)", "", line.text.casefold().strip("0123456789 "))

    def look(line: Line) -> tuple[str, int, int]:
        return wording(line), round(line.top / 4), round(line.right) if line.picture else 0

    edges = []
    for page in filter(None, pages):
        highest, lowest = max(line.top for line in page), min(line.bottom for line in page)
        outermost = (line for line in page if line.top > highest - body / 2 or line.bottom < lowest + body / 2)
        edges += [
            line for line in outermost if line.size < body * LARGER and line.top - line.bottom < 2 * SMALLEST_FIGURE
        ]
    headings = {wording(line) for page in pages for line in page if line.size >= body * LARGER} - {""}
    repeats, needed = Counter(map(look, edges)), 2 if len(pages) < 4 else 3
    running = [line for line in edges if repeats[look(line)] >= needed or wording(line) in headings]
    # Where most pages have their text at a height, a line that repeats there is chance.
    found, there = (Counter(look(line)[1] for line in lines) for lines in (running, edges))
    dropped = {id(line) for line in running if found[look(line)[1]] * 2 >= there[look(line)[1]]}
    dropped |= {id(line) for line in edges if line.text.isdigit()}
    return [[line for line in page if id(line) not in dropped] for page in pages]


def _take_footnotes(page: list[Line], body: float) -> list[list[Line]]:
    """Numbered small type below all the page's text. Their marks in that text get a sign before them."""
    floor = min((line.bottom for line in page if line.picture or line.size > body * SMALLER), default=0)
    notes: list[list[Line]] = []
    numbers = set()
    for line in (line for line in page if line.top < floor):
        if number := _NOTE_NUMBER.match(line.text):
            notes.append([line])
            numbers.add(number[1])
        elif notes:
            notes[-1].append(line)
    if notes:
        taken = {id(line) for note in notes for line in note}
        page[:] = [line for line in page if id(line) not in taken and line.text not in numbers]
        for line in page:
            line.text = _NOTE_MARK.sub(lambda mark: "\ufdd2" * (mark[0] in numbers) + mark[0], line.text)
    return notes


def _html(lines: list[Line], body: float) -> Iterator[str]:
    groups = _paragraphs(lines, body)
    looks = [_heading_look(group, body) for group in groups]
    # A logo or a formula in a heading changes its look, but "2.1" and "2.2" are of one rank.
    by_depth: dict[int, tuple[float, bool]] = {}
    numbered = [(at, n[0].count(".")) for at, group in enumerate(groups) if (n := _SECTION_NUMBER.match(group[0].text))]
    for at, depth in numbered:
        if look := looks[at]:
            looks[at] = by_depth.setdefault(depth, look)
    ranks = sorted(set(filter(None, looks)), reverse=True)
    for at, (group, look) in enumerate(zip(groups, looks, strict=True)):
        texts, above = _texts(group), groups[at - 1][0]
        if group[0].picture:
            yield f'<p><img src="{group[0].picture}"></p>'
        elif look:
            level = min(6, ranks.index(look) + 1)
            yield f"<h{level}>{escape(' '.join(texts))}</h{level}>"
        elif above.picture and is_under(group[0], above) and _looks_like_caption(group, body):
            yield f"<figcaption>{escape(' '.join(texts))}</figcaption>"
        else:
            yield paragraph_html(texts)


def is_under(line: Line, picture: Line) -> bool:
    beside = line.left > picture.right or line.right < picture.left
    return line.page == picture.page and not beside and -line.size < picture.bottom - line.top < 3 * line.size


def _looks_like_caption(group: list[Line], body: float) -> bool:
    is_phrase = len(group) == 1 and not (SENTENCE_END.search(group[0].text) or BULLET.match(group[0].text))
    return is_phrase or group[0].size < body * SMALLER


def _texts(group: list[Line]) -> list[str]:
    return "\n".join(line.text for line in group).replace("\ufffe\n", "").split("\n")


def _paragraphs(lines: list[Line], body: float) -> list[list[Line]]:
    steps = [a.bottom - b.bottom for a, b in pairwise(lines) if a.size == b.size == body and a.bottom > b.bottom]
    leading = sorted(steps)[len(steps) // 5] if steps else body
    width = median([line.right - line.left for line in lines if line.size == body] or [0])
    groups: list[list[Line]] = []
    current: list[Line] = []
    unfinished: list[Line] = []  # A picture or a box may stand in the middle of a sentence.
    for line in lines:
        if not (current and _continues(current[-1], line, leading * max(1, line.size / (body or 1)), width)):
            last = current[-1] if current else line
            if last.size == body and last.right - last.left > 0.6 * width and not _ends_sentence(last):
                unfinished = current
            if unfinished and line.size == body and line.text[:1].islower() and line.page - unfinished[-1].page < 3:
                current, unfinished = unfinished, []
            else:
                groups.append(current := [])
                unfinished = [] if line.size >= body * LARGER else unfinished
        current.append(line)
    return groups


def _ends_sentence(line: Line) -> bool:
    return bool(SENTENCE_END.search(re.sub("[,;]$|\ufdd2\\d+$", "", line.text)))


def _continues(before: Line, line: Line, leading: float, width: float) -> bool:
    if before.picture or line.picture or abs(before.size - line.size) > 0.5:
        return False
    ended = _ends_sentence(before)
    step = before.bottom - line.bottom
    if line.bold != before.bold and (ended or before.right - before.left < 0.8 * width):
        return False
    if before.page != line.page or step < -leading:  # A new page or column.
        return not ended and not line.bold and line.text[0].islower() | (before.right - before.left > 0.9 * width)
    short = before.right - before.left < 0.85 * width
    indented = line.left > before.left + line.size / 2 and not BULLET.match(before.text)
    return step < 1.3 * leading and not (ended and (short or indented))


def _heading_look(group: list[Line], body: float) -> tuple[float, bool] | None:
    text = " ".join(line.text for line in group)
    size, bold = group[0].size, all(line.bold for line in group)
    stands_out = size >= body * LARGER or (bold and size >= body and not text.endswith((".", ":", ",")))
    stands_out = stands_out and not LABEL.match(text)
    return (size, bold) if stands_out and len(text) < 150 and re.search(r"[^\W\d_]{2}", text) else None
