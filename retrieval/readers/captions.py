"""Captions that are typed as paragraphs. Left in the text, they would give Gold away."""

import re
from html import escape
from itertools import groupby

from retrieval.readers.structure import Block
from retrieval.text.plain import one_line
from retrieval.text.references import LABEL

# After its label, a caption goes on with a stop or a capital. "Figure 2 (left) shows" does not.
_AFTER_LABEL = re.compile(r"\s*(?:$|[.:：|–—-]|(?:\(\w\)\s*)?[“\"]?(?P<letter>\w))")
_ITALIC_LINE = re.compile(r"<p>(?:<br>|\s)*<em>[^<]{1,300}</em></p>")
_CREDIT_LINE = re.compile(r"(?i)\(?(?:source|credit|photo|image|quelle|fuente)s?(?: credit)? ?:.{1,300}")


def attach_captions(blocks: list[Block]) -> list[Block]:
    """Give each bare picture the caption beside it. A caption whose picture is missing is not teaching text."""
    free = {at for at, block in enumerate(blocks) if _is_caption(block)}
    bare = groupby(range(len(blocks)), lambda at: blocks[at].kind == "figure" and not blocks[at].html)
    rows = [list(row) for is_bare, row in bare if is_bare]
    mostly_above = sum(row[0] - 1 in free for row in rows) > sum(row[-1] + 1 in free for row in rows)
    taken: set[int] = set()
    for row in rows:
        above, below = row[0] - 1, row[-1] + 1
        if above in free and (mostly_above or below not in free):
            captions = {at: above for at in row if blocks[at].origin == blocks[row[0]].origin}
        elif free.issuperset(range(below, below + len(row))):
            captions = {at: at + len(row) for at in row}  # Pictures side by side, each over its caption.
        elif below in free or (below < len(blocks) and _ITALIC_LINE.fullmatch(blocks[below].html)):
            captions = {at: below for at in row if blocks[at].origin == blocks[row[-1]].origin}
        else:
            continue
        used, last = {*captions.values()}, max(row[-1], *captions.values())
        for at, caption in captions.items():
            blocks[at].html = _content(blocks[caption])
        if last + 1 < len(blocks) and _CREDIT_LINE.fullmatch(one_line(blocks[last + 1].html)):
            used.add(last := last + 1)
            blocks[max(captions)].html += f" {_content(blocks[last])}"
        if above >= 0 and blocks[above].origin == blocks[row[0]].origin:
            blocks[above].origin = blocks[last].origin or blocks[above].origin  # Nothing may part the two.
        free -= used
        taken |= used
    for at, block in enumerate(blocks):
        block.teaching = block.teaching and at not in free
        if block.kind == "caption":
            block.kind = "text"
        elif block.kind == "figure" and not block.number:
            _split_label(block)
    return [block for at, block in enumerate(blocks) if at not in taken]


def _content(block: Block) -> str:
    return re.sub(r"^<p>(?:<br>|\s)*|</?p>", "", block.html)


def _is_caption(block: Block) -> bool:
    if block.kind == "caption":
        return not re.match(r"<p>(<\w+>)*(Tab|Таб|表|Listing|Equation)", block.html)
    labelled = block.kind == "text" and "data-figure" not in block.html and LABEL.search(block.html, 0, 120)
    return bool(labelled) and reads_as_caption(one_line(block.html))


def reads_as_caption(line: str) -> bool:
    if not (label := LABEL.match(line)) or not (rest := _AFTER_LABEL.match(line, label.end())):
        return False
    return not rest["letter"] or (rest[0][0].isspace() and not rest["letter"].islower())


def _split_label(figure: Block) -> None:
    if not figure.html and reads_as_caption(figure.alt):
        figure.html = escape(figure.alt, False)  # Markdown has no other place for a caption.
    if (label := LABEL.match(one_line(figure.html))) and (written := LABEL.search(figure.html)):
        figure.number = label[0]
        looks = "".join(re.findall("<[^>]*>", written[0]))
        rest = figure.html[: written.start()] + looks + figure.html[written.end() :]
        rest = re.sub(r"^((?:<[^>]*>)*)[\s.:：|–—-]*", r"\1", rest)
        figure.html = re.sub(r"^<(\w+)></\1>[\s.:–—-]*", "", rest)
