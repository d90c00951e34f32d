"""A heading that is set in several lines: its number, its title, and a subtitle or an author."""

import re

from retrieval.readers.markup import HEADINGS, Element, kinds, remove, words
from retrieval.readers.structure import CHAPTER

_NUMBER = re.compile(r"(?:\d{1,3}(?:\.\d+)*|[IVXLC]{1,7})\.?")
_GROUPS = ".//*[self::hgroup or self::header or contains(@class, '-title-wrap')]"
_BYLINE = re.compile(r"(?:.*-)?(?:subtitle|author)")


def is_only_a_number(line: str) -> bool:
    """True of "IV", "2.1" and "Chapter Two", but not of "Chapter 2: Roots"."""
    return bool(_NUMBER.fullmatch(line) or CHAPTER.fullmatch(line.rstrip(".:")))


def join_titles(root: Element) -> None:
    """Make one heading of each group of lines. Left apart, the number would name the section."""
    for group in root.xpath(_GROUPS):
        lines = [line for line in group.iterchildren("p", *HEADINGS) if words(line)]
        if len(lines) < 2 or all(line.tag == "p" for line in lines):
            continue
        is_group_of_titles = group.tag != "header"
        is_title_next = is_group_of_titles or lines[1].tag != "p" or "title" in kinds(lines[1])
        is_pair = lines[0].tag != "p" or lines[1].tag != "p"
        if is_pair and is_only_a_number(words(lines[0])) and is_title_next and not _is_byline(lines[1]):
            join_number(lines[0], lines[1])
            del lines[0]
        if is_group_of_titles:
            heading = next(line for line in lines if line.tag != "p")
            for line in lines:
                if line is not heading:
                    _set_aside(line)
    for line in root.xpath(".//*[@class='chapter-author' or @class='chapter-subtitle' or @class='short-title']"):
        _set_aside(line)


def join_number(number: Element, title: Element) -> None:
    """Make `title` a heading with that number, at the higher level of the two. One of them must be a heading."""
    title.tag = min(line.tag for line in (number, title) if line.tag in HEADINGS)
    title.set("data-number", words(number).rstrip(".:"))
    remove(number)


def _is_byline(line: Element) -> bool:
    return any(_BYLINE.fullmatch(kind) for kind in kinds(line))


def _set_aside(line: Element) -> None:
    line.tag = "p"
    line.set("data-aside", "")
