"""The last step of every reader whose format has headings, but no idea of sections."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import PurePosixPath

from retrieval.books.structure import LONGEST_TITLE, Block, Manuscript
from retrieval.books.text import one_line, usable
from retrieval.readers.blocks import describe_lost, set_aside_back_matter

_BOLD_LINE = re.compile(r"<p><strong>([^<]{1,100}(?<![.:!,]))</strong></p>")


def manuscript(
    blocks: list[Block],
    name: str,
    format: str,
    read_picture: Callable[[str], bytes],
    lost: Counter[str],
    **about: str,
) -> Manuscript:
    """`about` holds the title, authors, subject, licence and language, where the file states them."""
    if sum(block.kind == "heading" for block in blocks) < 2:
        _promote_bold_lines(blocks)
    about = {key: " ".join(usable(value).split()) for key, value in about.items()}
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*", about.get("language", "")):
        about["language"] = ""
    book = Manuscript("", set_aside_back_matter(blocks), format, read_picture, notes=describe_lost(lost))
    vars(book).update(about)
    book.title = book.title or opening_heading(blocks) or PurePosixPath(name).stem.replace("_", " ")
    return book


def opening_heading(blocks: list[Block]) -> str:
    """The first heading, if it outranks all the others."""
    headings = [block for block in blocks if block.kind == "heading"]
    outranks = headings and all(other.level > headings[0].level for other in headings[1:])
    return one_line(headings[0].html)[:LONGEST_TITLE] if outranks else ""


def _promote_bold_lines(blocks: list[Block]) -> None:
    """Authors who use no heading styles set their headings in bold."""
    for block in blocks:
        if line := _BOLD_LINE.fullmatch(block.html):
            block.kind, block.html, block.level = "heading", line[1], 2
