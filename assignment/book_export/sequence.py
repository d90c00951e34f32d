"""An edition in reading order: as parts for a new file, or as places in the author's own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from html import escape

from assignment.book_export.edition import Edition, Illustration, Insertion
from assignment.curation.order import BEFORE_ALL, Gaps, belong_together
from retrieval.books.own_export.marks import can_begin_flow, can_flow
from retrieval.readers.structure import IN_FILE, Block
from retrieval.text.plain import one_line

END_OF_WRAP = "end-of-wrap"  # the kind of a block with no words, after the last paragraph that flows around a picture
MOST_WRAPPED_PARAGRAPHS = 4


@dataclass
class Wrap:
    """A small picture, and the paragraphs that flow around it."""

    picture: Insertion
    paragraphs: list[Block]


@dataclass
class Anchor:
    """A place in one of the author's files, and the pictures that go there."""

    block: Block | None  # the one that they follow; none at the start of the file
    origin: str  # where that block ends, as the file's reader noted it
    next_origin: str  # where the next one in the file ends, if there is one
    pictures: list[Insertion] = field(default_factory=list)


def parts(edition: Edition, wrapping: bool = False) -> Iterator[Block | Illustration]:
    """Everything in reading order, for a format that is written from scratch.

    With `wrapping`, a picture that `is_wrapped` comes before its paragraphs, and an `END_OF_WRAP` after them.
    """
    insertions = _insertions_by_block(edition)
    wraps = _take_wraps(edition.blocks, insertions, can_flow) if wrapping else {}
    last_paragraphs = {first + len(wrap.paragraphs) - 1 for first, wrap in wraps.items()}
    first_heading = next((block for block in edition.blocks if block.kind == "heading"), None)
    if not first_heading or one_line(first_heading.html) != edition.book.title:
        yield Block("heading", escape(edition.book.title, quote=False), level=1)
    yield from insertions.get(BEFORE_ALL, ())
    for at, block in enumerate(edition.blocks):
        if at in wraps:
            yield wraps[at].picture
        if at in edition.own:
            yield edition.own[at]
        elif block.kind == "figure" and block.html:  # Its picture is missing, so the caption stands alone.
            yield Block("text", f"<p>{escape(block.number)} {block.html}</p>")
        elif block.kind == "heading" and block.html:
            yield replace(block, html=f"{escape(block.number)} {block.html}".strip())
        elif block.html:
            yield block
        if at in last_paragraphs:
            yield Block(END_OF_WRAP)
        yield from insertions.get(at, ())


def anchors(edition: Edition, chapter: str) -> list[Anchor]:
    """The places of the insertions in one of the author's files, in reading order."""
    return _anchors_in(chapter, edition.blocks, _insertions_by_block(edition))


def anchors_and_wraps(
    edition: Edition, chapter: str, is_paragraph: Callable[[str], bool]
) -> tuple[list[Anchor], list[Wrap]]:
    """As `anchors`, for a format that wraps text. `is_paragraph` tells by its origin where the file allows that."""

    def flows(block: Block) -> bool:
        file, _, origin = block.origin.rpartition(IN_FILE)
        return file == chapter and bool(origin) and can_flow(block) and is_paragraph(origin)

    insertions = _insertions_by_block(edition)
    wraps = _take_wraps(edition.blocks, insertions, flows)
    return _anchors_in(chapter, edition.blocks, insertions), [wraps[first] for first in sorted(wraps)]


def origin_in_file(block: Block) -> str:
    return block.origin.rpartition(IN_FILE)[2]


def _anchors_in(chapter: str, blocks: list[Block], insertions: dict[int, list[Insertion]]) -> list[Anchor]:
    found = []
    for index, pictures in insertions.items():
        file, anchor = _anchor(blocks, index)
        if pictures and file == chapter:
            anchor.pictures = pictures
            found.append(anchor)
    return found


def _take_wraps(
    blocks: list[Block], insertions: dict[int, list[Insertion]], flows: Callable[[Block], bool]
) -> dict[int, Wrap]:
    """Take the small pictures that have a paragraph to stand beside out of `insertions`. By that paragraph's index.

    It is the one that they follow, because they were chosen for it, or else the next. Their order stays.
    """

    def has_room(at: int) -> bool:
        if not (0 <= at < len(blocks) and can_begin_flow(blocks[at]) and flows(blocks[at])):
            return False
        return at == 0 or not belong_together(blocks[at - 1], blocks[at])

    beside: dict[int, Insertion] = {}
    for before, pictures in insertions.items():
        if pictures[0].may_be_wrapped and has_room(before):
            beside[before] = pictures.pop(0)
    for before, pictures in insertions.items():
        following = before + 1
        if pictures and pictures[-1].may_be_wrapped and following not in beside and has_room(following):
            beside[following] = pictures.pop()

    wraps = {}
    for first, picture in beside.items():
        paragraphs = [blocks[first]]
        for at in range(first + 1, min(len(blocks), first + MOST_WRAPPED_PARAGRAPHS)):
            if insertions.get(at - 1) or at in beside or _page(blocks[at]) != _page(blocks[first]):
                break
            introduces_next = at + 1 < len(blocks) and belong_together(blocks[at], blocks[at + 1])
            if introduces_next or not flows(blocks[at]):
                break
            paragraphs.append(blocks[at])
        wraps[first] = Wrap(replace(picture, is_wrapped=True), paragraphs)
    return wraps


def _insertions_by_block(edition: Edition) -> dict[int, list[Insertion]]:
    gaps = Gaps(edition.book)
    grouped: dict[int, list[Insertion]] = {}
    for picture in edition.insertions:
        gap = gaps.at(picture.approved.subsection, picture.approved.place)
        grouped.setdefault(gap.after, []).append(picture)
    return grouped


def _anchor(blocks: list[Block], index: int) -> tuple[str, Anchor]:
    """The file and place after a block. A heading that the reader added has no origin, so its neighbours decide."""
    earlier = (blocks[at] for at in range(index, -1, -1) if _is_in_place(blocks[at]))
    later = (blocks[at] for at in range(index + 1, len(blocks)) if _is_in_place(blocks[at]))
    before = next(earlier, None)
    after = next(later, None)
    next_file, _, next_origin = (after.origin if after else "").rpartition(IN_FILE)
    if before is None:
        return next_file, Anchor(None, "", next_origin)
    file, _, origin = before.origin.rpartition(IN_FILE)
    opens_next_file = after is not None and before is not blocks[index] and _page(after) != _page(before)
    if opens_next_file:
        return next_file, Anchor(None, "", next_origin)
    if after is None or _page(after) != _page(before):
        next_origin = ""
    return file, Anchor(before, origin, next_origin)


def _is_in_place(block: Block) -> bool:
    """Notes are gathered at the end, wherever their author wrote them."""
    return bool(block.origin) and block.kind != "note"


def _page(block: Block) -> str:
    """The chapter file, or the page of an EPUB, that a block is in."""
    return block.origin.rstrip("0123456789")
