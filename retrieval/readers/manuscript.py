"""The last step of every reader whose format has headings, but no idea of sections."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from retrieval.readers.blocks import set_aside_back_matter
from retrieval.readers.omissions import Omissions
from retrieval.readers.structure import CHAPTER, LONGEST_TITLE, Block, Manuscript
from retrieval.text.plain import one_line, usable

_BOLD_LINE = re.compile(r"<p[^>]*><strong>([^<]{1,100}(?<![.:!, ])) ?</strong></p>")
_SPLIT_LOOK = re.compile(r"</(strong|em)><\1>")  # Editors cut one word into several runs.
_NUMBERED = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.?\s")
_LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")
_PLACEHOLDER = re.compile(r"(?i)unknown(?: title| author)?|untitled|und|python-docx|microsoft office user")


def manuscript(
    blocks: list[Block],
    name: str,
    format: str,
    read_picture: Callable[[str], bytes],
    lost: Omissions,
    *,
    title: str = "",
    authors: str = "",
    subject: str = "",
    licence: str = "",
    language: str = "",
    source_url: str = "",
    original: bytes = b"",
) -> Manuscript:
    """Tidy the blocks of the file called `name`, and what it states about itself. `lost` is from `read_blocks`."""
    for block in blocks:
        block.html = _SPLIT_LOOK.sub("", block.html)
        if block.kind == "heading":
            block.html = re.sub(r"^<strong>([^<]*)</strong>$", r"\1", block.html)
    _promote_bold_lines(blocks)
    language = _stated(language)
    return Manuscript(
        title=_stated(title) or opening_heading(blocks) or title_from_name(name),
        blocks=set_aside_back_matter(blocks),
        format=format,
        read_picture=read_picture,
        subject=_stated(subject),
        authors=_stated(authors),
        licence=_stated(licence),
        language=language if _LANGUAGE_CODE.fullmatch(language) else "",
        original=original,
        source_url=source_url,
        lost=lost,
    )


def _stated(value: str) -> str:
    """The value on one line, or nothing if it is what a program fills in by itself."""
    return "" if _PLACEHOLDER.fullmatch(value) else " ".join(usable(value).split())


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
    bold_lines = []
    for block in blocks:
        line = _BOLD_LINE.fullmatch(block.html)
        if line and block.teaching:
            bold_lines.append((block, line[1]))
    some_are_numbered = any(CHAPTER.match(text) or _NUMBERED.match(text) for _, text in bold_lines)
    top_level = max(levels, default=1) + 1
    for block, text in bold_lines:
        block.kind = "heading"
        block.html = text
        block.level = min(6, top_level + _depth(text, some_are_numbered))


def _depth(heading: str, some_are_numbered: bool) -> int:
    """0 for "Chapter 2" and "2.", 1 for "2.1", and so on. Headings without a number go below those with one."""
    if CHAPTER.match(heading):
        return 0
    numbered = _NUMBERED.match(heading)
    if numbered:
        return numbered[1].count(".")
    return 1 if some_are_numbered else 0
