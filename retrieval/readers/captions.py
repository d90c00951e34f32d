"""Captions that are typed as paragraphs. Left in the text, they would give Gold away."""

import re
from html import escape

from retrieval.readers.structure import Block
from retrieval.text.plain import one_line
from retrieval.text.references import LABEL

# After its label, a caption goes on with a stop or a capital. "Figure 2 (left) shows" does not.
_AFTER_LABEL = re.compile(r"\s*(?:$|[.:：|–—-]|(?:\(\w\)\s*)?[“\"]?(?P<letter>\w))")
_ITALIC_LINE = re.compile(r"<p[^>]*>(?:<br>|\s)*<em>[^<]{1,300}</em></p>")
_CREDIT_LINE = re.compile(r"(?i)\(?(?:source|credit|photo|image|quelle|fuente)s?(?: credit)? ?:.{1,300}")


def attach_captions(blocks: list[Block]) -> list[Block]:
    """Give each bare picture the caption beside it. A caption whose picture is missing is not teaching text."""
    free = {index for index, block in enumerate(blocks) if _is_caption(block)}
    rows = _rows_of_bare_pictures(blocks)
    captions_above = sum(row[0] - 1 in free for row in rows)
    captions_below = sum(row[-1] + 1 in free for row in rows)
    taken: set[int] = set()
    for row in rows:
        caption_of = _captions_for_row(blocks, row, free, prefer_above=captions_above > captions_below)
        if caption_of:
            used = _attach(blocks, row, caption_of)
            free -= used
            taken |= used
    for index, block in enumerate(blocks):
        if index in free:
            block.teaching = False
        if block.kind == "caption":
            block.kind = "text"
        elif block.kind == "figure" and not block.number:
            _split_label(block)
    return [block for index, block in enumerate(blocks) if index not in taken]


def _rows_of_bare_pictures(blocks: list[Block]) -> list[list[int]]:
    """The indices of pictures without a caption. Those that follow each other make one row."""
    rows: list[list[int]] = []
    for index, block in enumerate(blocks):
        if block.kind != "figure" or block.html:
            continue
        if rows and rows[-1][-1] == index - 1:
            rows[-1].append(index)
        else:
            rows.append([index])
    return rows


def _captions_for_row(blocks: list[Block], row: list[int], free: set[int], prefer_above: bool) -> dict[int, int]:
    """{a picture's index: its caption's}. `free` holds the captions that no picture has taken."""
    above = row[0] - 1
    below = row[-1] + 1
    if above in free and (prefer_above or below not in free):
        return {picture: above for picture in row if blocks[picture].origin == blocks[row[0]].origin}
    if free.issuperset(range(below, below + len(row))):
        return {picture: picture + len(row) for picture in row}  # Side by side, each over its caption.
    if below in free or (below < len(blocks) and _ITALIC_LINE.fullmatch(blocks[below].html)):
        return {picture: below for picture in row if blocks[picture].origin == blocks[row[-1]].origin}
    return {}


def _attach(blocks: list[Block], row: list[int], caption_of: dict[int, int]) -> set[int]:
    """Copy the captions, and a credit line after them, to the pictures. Return the indices of the blocks used."""
    for picture, caption in caption_of.items():
        blocks[picture].html = _content(blocks[caption])
    used = set(caption_of.values())
    last = max(row[-1], *used)
    if last + 1 < len(blocks) and _CREDIT_LINE.fullmatch(one_line(blocks[last + 1].html)):
        last += 1
        used.add(last)
        blocks[max(caption_of)].html += f" {_content(blocks[last])}"
    above = row[0] - 1
    if above >= 0 and blocks[above].origin == blocks[row[0]].origin:
        # The pictures are inside that paragraph, and no export may insert anything between them and their caption.
        blocks[above].origin = blocks[last].origin or blocks[above].origin
    return used


def _content(block: Block) -> str:
    return re.sub(r"^<p\b[^>]*>(?:<br>|\s)*|</?p\b[^>]*>", "", block.html)


def _is_caption(block: Block) -> bool:
    if block.kind == "caption":
        return not re.match(r"<p[^>]*>(<\w+>)*(Tab|Таб|表|Listing|Equation)", block.html)
    labelled = block.kind == "text" and "data-figure" not in block.html and LABEL.search(block.html, 0, 120)
    return bool(labelled) and reads_as_caption(one_line(block.html))


def reads_as_caption(line: str) -> bool:
    """True of "Figure 2. A cell", but not of "Figure 2 shows a cell"."""
    label = LABEL.match(line)
    if not label:
        return False
    rest = _AFTER_LABEL.match(line, label.end())
    if not rest:
        return False
    if not rest["letter"]:
        return True
    return rest[0][0].isspace() and not rest["letter"].islower()


def _split_label(figure: Block) -> None:
    """Move "Figure 2" from the start of the caption to `number`."""
    if not figure.html and reads_as_caption(figure.alt):
        figure.html = escape(figure.alt, False)  # Markdown has no other place for a caption.
    label = LABEL.match(one_line(figure.html))
    in_html = LABEL.search(figure.html)
    if not label or not in_html:
        return
    figure.number = label[0]
    tags = "".join(re.findall("<[^>]*>", in_html[0]))
    rest = figure.html[: in_html.start()] + tags + figure.html[in_html.end() :]
    without_punctuation = re.sub(r"^((?:<[^>]*>)*)[\s.:：|–—-]*", r"\1", rest)
    figure.html = re.sub(r"^<(\w+)></\1>[\s.:–—-]*", "", without_punctuation)
