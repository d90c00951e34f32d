"""An edition in reading order: as parts for a new file, or as places in the author's own."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html import escape

from assignment.book_export.edition import Edition, Illustration, Insertion
from assignment.curation.order import BEFORE_ALL, Gaps
from retrieval.readers.structure import IN_FILE, Block
from retrieval.text.plain import one_line


@dataclass
class Anchor:
    """A place in one of the author's files, and the pictures that go there."""

    block: Block | None  # the one that they follow; none at the start of the file
    origin: str  # where that block ends, as the file's reader noted it
    next_origin: str  # where the next one in the file ends, if there is one
    pictures: list[Insertion] = field(default_factory=list)


def parts(edition: Edition) -> Iterator[Block | Illustration]:
    """Everything in reading order, for a format that is written from scratch."""
    insertions = _insertions_by_block(edition)
    first_heading = next((block for block in edition.blocks if block.kind == "heading"), None)
    if not first_heading or one_line(first_heading.html) != edition.book.title:
        yield Block("heading", escape(edition.book.title, quote=False), level=1)
    yield from insertions.get(BEFORE_ALL, ())
    for at, block in enumerate(edition.blocks):
        if at in edition.own:
            yield edition.own[at]
        elif block.kind == "figure" and block.html:  # Its picture is missing, so the caption stands alone.
            yield Block("text", f"<p>{escape(block.number)} {block.html}</p>")
        elif block.kind == "heading" and block.html:
            yield replace(block, html=f"{escape(block.number)} {block.html}".strip())
        elif block.html:
            yield block
        yield from insertions.get(at, ())


def anchors(edition: Edition, chapter: str) -> list[Anchor]:
    """The places of the insertions in one of the author's files, in reading order."""
    found = []
    for index, pictures in _insertions_by_block(edition).items():
        file, anchor = _anchor(edition.blocks, index)
        if file == chapter:
            anchor.pictures = pictures
            found.append(anchor)
    return found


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
