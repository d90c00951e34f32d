"""The last step of every reader whose format has headings, but no idea of sections."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import PurePosixPath

from retrieval.readers.blocks import describe_lost, set_aside_back_matter
from retrieval.readers.structure import CHAPTER, LONGEST_TITLE, Block, Manuscript
from retrieval.text.plain import one_line, usable

_BOLD_LINE = re.compile(r"<p><strong>([^<]{1,100}(?<![.:!, ])) ?</strong></p>")
_SPLIT_LOOK = re.compile(r"</(strong|em)><\1>")  # Editors cut one word into several runs.
_NUMBERED = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.?\s")
_PLACEHOLDER = re.compile(r"(?i)unknown(?: title| author)?|untitled|und|python-docx|microsoft office user")


def manuscript(
    blocks: list[Block],
    name: str,
    format: str,
    read_picture: Callable[[str], bytes],
    lost: Counter[str],
    **about: str,
) -> Manuscript:
    """`about` holds the title, authors, subject, licence and language, where the file states them."""
    for block in blocks:
        block.html = _SPLIT_LOOK.sub("", block.html)
        if block.kind == "heading":
            block.html = re.sub(r"^<strong>([^<]*)</strong>$", r"\1", block.html)
    _promote_bold_lines(blocks)
    about = {key: " ".join(usable(value).split()) for key, value in about.items() if not _PLACEHOLDER.fullmatch(value)}
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*", about.get("language", "")):
        about["language"] = ""
    book = Manuscript("", set_aside_back_matter(blocks), format, read_picture, notes=describe_lost(lost))
    vars(book).update(about)
    book.title = book.title or opening_heading(blocks) or title_from_name(name)
    return book


def title_from_name(name: str) -> str:
    return PurePosixPath(name).stem.replace("_", " ")


def opening_heading(blocks: list[Block]) -> str:
    """The first heading, if it outranks all the others."""
    headings = [block for block in blocks if block.kind == "heading"]
    outranks = headings and all(other.level > headings[0].level for other in headings[1:])
    return one_line(headings[0].html)[:LONGEST_TITLE] if outranks else ""


def _promote_bold_lines(blocks: list[Block]) -> None:
    """Authors who use heading styles for one level, or none, set the other headings in bold."""
    levels = [block.level for block in blocks if block.kind == "heading" and block.teaching]
    if len(set(levels[1:])) > 1 or (len(levels) > 1 and levels[0] < levels[1]):
        return
    lines = [(block, line[1]) for block in blocks if block.teaching and (line := _BOLD_LINE.fullmatch(block.html))]
    below_chapters = any(CHAPTER.match(words) or _NUMBERED.match(words) for _, words in lines)
    for block, words in lines:
        numbered = _NUMBERED.match(words)
        depth = 0 if CHAPTER.match(words) else numbered[1].count(".") if numbered else below_chapters
        block.kind, block.html, block.level = "heading", words, min(6, max(levels, default=1) + 1 + depth)
