"""An EPUB's table of contents, which names its parts and their depth where the headings do not."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from lxml import etree

from retrieval.readers.markup import HEADINGS, Element, contains, is_inside, words
from retrieval.readers.structure import Block
from retrieval.readers.titles import is_only_a_number, join_number
from retrieval.text.references import LABEL

# A heading may follow a few lines, such as a part's name or an epigraph.
LINES_BEFORE_HEADING = 4
ELEMENTS_BEFORE_HEADING = 200
LONGEST_LINE_BEFORE_HEADING = 200  # characters

_LINES = ("p", "div", "li", "td", *HEADINGS)


@dataclass(frozen=True)
class ContentsEntry:
    title: str
    depth: int  # from 1
    file: str
    target_id: str  # empty for the start of its file


@dataclass
class _ListedHeading:
    origin: str
    depth: int
    is_made: bool  # We made it, so its level says nothing.


class ContentsOutline:
    """Finds each entry's heading while the files are read, and then corrects the levels of all headings."""

    def __init__(self, entries_by_file: dict[str, list[ContentsEntry]], book_title: str) -> None:
        self._entries_by_file = entries_by_file
        self._book_title = book_title
        self._listed: list[_ListedHeading] = []

    def find_headings(self, root: Element, file: str) -> None:
        """Give the tree a heading for each entry that points into it."""
        body = root.find("body")
        entries = self._entries_by_file.get(file)
        if body is None or not entries:
            return
        targets = {target.get("id") or target.get("name"): target for target in body.xpath(".//*[@id or @name]")}
        taken: set[Element] = set()
        for entry in entries:
            is_whole_file = entry.target_id in ("", body.get("id"))
            target = body if is_whole_file else targets.get(entry.target_id)
            if target is None and not taken:
                target = body
            if target is not None:
                self._find_heading(entry, target, taken)

    def _find_heading(self, entry: ContentsEntry, target: Element, taken: set[Element]) -> None:
        lines = _opening_lines(target, taken)
        named = [line for line in lines if _is_title(line, entry.title)]
        headings = [line for line in lines if line.tag in HEADINGS]
        if len(headings) > 1 and words(headings[0]) == self._book_title and headings[0] not in named:
            headings.pop(0).set("data-aside", "")  # A running head.
        named_headings = [line for line in named if line in headings]
        candidates = named_headings or headings or named
        is_made = not headings
        if candidates:
            heading = candidates[0]
            heading.tag = "h1" if is_made else heading.tag
            heading = _with_number_and_title(heading, lines, entry.title)
        elif _may_open_a_part(target, lines, entry):
            heading = _insert_heading(entry.title, target, lines[0])
        else:
            return
        taken.add(heading)
        self._listed.append(_ListedHeading(heading.get("data-origin", ""), entry.depth, is_made))

    def correct_levels(self, blocks: list[Block]) -> None:
        """Leave the levels as they are if they agree with the table of contents, or say more than it does."""
        all_headings = self._with_depths(blocks)
        headings = _without_book_title(all_headings)
        listed = [(block, depth) for block, depth in headings if depth]
        if len(listed) < 2:
            return
        if _levels_mislead(listed):
            title_level = all_headings[0][0].level if len(all_headings) > len(headings) else 0
            for block, level in _levels_by_depth(headings):
                block.level = min(6, title_level + level)
        else:
            _put_unlisted_below(headings)

    def _with_depths(self, blocks: list[Block]) -> list[tuple[Block, int]]:
        """The headings of the teaching text, each with its depth in the table of contents, or 0."""
        by_origin: dict[str, deque[_ListedHeading]] = defaultdict(deque)
        for heading in self._listed:
            by_origin[heading.origin].append(heading)
        headings = []
        made = []
        levels_at: dict[int, Counter[int]] = defaultdict(Counter)
        for block in blocks:
            if block.kind != "heading":
                continue
            listed = by_origin[block.origin].popleft() if by_origin[block.origin] else None
            if listed and listed.is_made:
                made.append((block, listed.depth))
            elif listed and block.teaching:
                levels_at[listed.depth][block.level] += 1
            if block.teaching:
                headings.append((block, listed.depth if listed else 0))
        for block, depth in made:
            block.level = levels_at[depth].most_common(1)[0][0] if levels_at[depth] else min(6, depth)
        return headings


def _opening_lines(target: Element, taken: set[Element]) -> list[Element]:
    """The first few lines from the target on, up to the first that is running text."""
    start = target
    if target.tag not in ("body", "section", "article", *_LINES):
        holder = next(target.iterancestors("p", *HEADINGS), None)
        start = target if holder is None else holder
    lines: list[Element] = []
    for element in islice(_from_here_on(start), ELEMENTS_BEFORE_HEADING):
        is_line = element.tag in _LINES and next(element.iterdescendants(*_LINES), None) is None
        if not is_line or element in taken or not words(element):
            continue
        if element.xpath("ancestor-or-self::*[@data-left-out or self::aside[@data-number]]"):
            continue
        lines.append(element)
        if len(lines) > LINES_BEFORE_HEADING or _is_running_text(element):
            break
    return lines


def _is_running_text(line: Element) -> bool:
    if line.tag in HEADINGS or line.xpath("ancestor::*[self::blockquote or self::header or self::figure]"):
        return False
    text = words(line)
    return len(text) > LONGEST_LINE_BEFORE_HEADING or (text[-1] in ".!?。" and not is_only_a_number(text))


def _from_here_on(start: Element) -> "chain[Element]":
    """The element, what is inside it, and all that follows in the document."""
    following = chain.from_iterable(holder.itersiblings() for holder in chain([start], start.iterancestors()))
    return chain.from_iterable(element.iter() for element in chain([start], following))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _is_title(line: Element, title: str) -> bool:
    """Whether the line is this title, which may have a number before it."""
    letters = _letters(words(line))
    if not letters or not _letters(title).endswith(letters):
        return False
    title_words = title.split()
    for count in range(3):
        number = " ".join(title_words[:count]).rstrip(":")
        if _letters("".join(title_words[count:])) == letters and (not number or is_only_a_number(number)):
            return True
    return False


def _with_number_and_title(heading: Element, lines: list[Element], title: str) -> Element:
    """Join a heading with the number above it. One that is only a number gets its title."""
    at = lines.index(heading)
    if at > 0 and is_only_a_number(words(lines[at - 1])) and not heading.get("data-number"):
        if _letters(title).startswith(_letters(words(lines[at - 1]))) or words(lines[at - 1]).isdigit():
            join_number(lines[at - 1], heading)
        return heading
    number = words(heading)
    if not is_only_a_number(number) or is_only_a_number(title):
        return heading
    if at + 1 < len(lines) and _is_title(lines[at + 1], title):
        join_number(heading, lines[at + 1])
        return lines[at + 1]
    if not heading.xpath(".//img | .//sup"):
        heading[:] = []
        heading.text = title if _letters(number) in _letters(title)[:20] else f"{number} {title}"
    return heading


def _may_open_a_part(target: Element, lines: list[Element], entry: ContentsEntry) -> bool:
    """Tables of contents also list figures, tables and pages, and some have only one entry, "Start"."""
    if not lines or LABEL.match(entry.title):
        return False
    if target.tag == "body":
        return entry.title.casefold() != "start" or not contains(target, *HEADINGS)
    holders = ("table", "figure", "li", "blockquote")
    is_in_running_text = target.tag not in holders and not is_inside(target, *holders)
    return is_in_running_text and not entry.title.casefold().removeprefix("page").strip().isdigit()


def _insert_heading(title: str, target: Element, first_line: Element) -> Element:
    """It goes inside the sections that open there, so that it is teaching text only if they are."""
    heading = etree.Element("h1", {"data-origin": ""})
    heading.text = title
    if target not in first_line.iterancestors():
        place = first_line if first_line in chain([target], target.iterancestors()) else target
        place.addprevious(heading)
        return heading
    holder = target
    position = 0
    while position < len(holder) and not (holder.text or "").strip():
        child = holder[position]
        if child.tag in HEADINGS:
            position += 1  # That of an entry above this one.
        elif child.tag in ("section", "article", "div") and child is not first_line and words(child) == words(holder):
            holder = child
            position = 0
        else:
            break
    if not position:
        heading.tail = holder.text
        holder.text = None
    holder.insert(position, heading)
    return heading


def _without_book_title(headings: list[tuple[Block, int]]) -> list[tuple[Block, int]]:
    """A first heading that outranks all others is the book's title. What is listed under it moves up."""
    if len(headings) < 2:
        return headings
    title, title_depth = headings[0]
    if any(block.level <= title.level for block, _ in headings[1:]) or title_depth != 1:
        return headings
    rest = []
    is_under_title = True
    for block, depth in headings[1:]:
        is_under_title = is_under_title and depth != 1
        rest.append((block, depth - 1 if depth and is_under_title else depth))
    return rest


def _levels_mislead(listed: list[tuple[Block, int]]) -> bool:
    depths = sorted({depth for _, depth in listed})
    if len(depths) == 1:
        return _flat_levels_mislead([block.level for block, _ in listed])
    levels_at = [{block.level for block, at in listed if at == depth} for depth in depths]
    return any(max(outer) >= min(inner) for outer, inner in pairwise(levels_at))


def _flat_levels_mislead(levels: list[int]) -> bool:
    """A flat table of contents says less than headings that nest, under several parts."""
    top = min(levels)
    if max(levels) == top:
        return False
    parts = sum(level == top and following > top for level, following in pairwise(levels))
    return parts < 2


def _levels_by_depth(headings: list[tuple[Block, int]]) -> list[tuple[Block, int]]:
    """A listed heading gets its depth. The others keep their distance from the listed heading above them."""
    levels = []
    above: Block | None = None
    depth_above = 0
    for block, depth in headings:
        if depth:
            above = block
            depth_above = depth
            levels.append((block, depth))
        elif above:
            least = 1 if _file(block) == _file(above) else 0
            levels.append((block, depth_above + max(least, block.level - above.level)))
    return levels


def _put_unlisted_below(headings: list[tuple[Block, int]]) -> None:
    """The title of a box may be as large as a chapter's. The table of contents shows that it opens none."""
    above: Block | None = None
    for block, depth in headings:
        if depth:
            above = block
        elif above and _file(block) == _file(above) and block.level <= above.level:
            block.level = min(6, above.level + 1)


def _file(block: Block) -> str:
    return block.origin.rpartition("#")[0]
