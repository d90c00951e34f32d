"""Naming a part of a book, so that two jobs or runs on different chapters can be told apart."""

from collections.abc import Iterable

from retrieval.models.books import Book, Section
from retrieval.readers.structure import CHAPTER

MOST_NAMED_CHAPTERS = 3


def book_and_part(book: Book, sections: Iterable[Section]) -> str:
    """Such as "Waves, chapter 3: Sound". Only the title for all of its sections, or for none."""
    part = part_name(book, sections)
    return f"{book.title}, {part}" if part else book.title


def part_name(book: Book, sections: Iterable[Section]) -> str:
    """Such as "chapter 3: Sound", or "chapter 3: Sound (2 of 5 sections)". Empty for all sections, or for none."""
    chosen = list(sections)
    whole = list(book.sections.all())
    if len(chosen) in (0, len(whole)):
        return ""
    first_of_chapter: dict[str, Section] = {}
    for section in chosen:
        first_of_chapter.setdefault(section.chapter, section)
    if "" in first_of_chapter:
        return f"section “{chosen[0]}”" if len(chosen) == 1 else f"{len(chosen)} sections from “{chosen[0]}” on"

    names = [_chapter_name(section) for section in first_of_chapter.values()]
    named = "; ".join(names)
    if len(names) > MOST_NAMED_CHAPTERS:
        named = f"{names[0]} and {len(names) - 1} more chapters"
    in_these_chapters = [section for section in whole if section.chapter in first_of_chapter]
    if len(chosen) == len(in_these_chapters):
        return named
    if len(chosen) == 1:
        return f"{named} ({chosen[0]})"
    return f"{named} ({len(chosen)} of {len(in_these_chapters)} sections)"


def _chapter_name(section: Section) -> str:
    """The number is the book's own. Counting chapters would be wrong after a preface."""
    if CHAPTER.match(section.chapter):
        return section.chapter
    number, dot, _rest = section.number.partition(".")
    if dot and not section.chapter.startswith(number):
        return f"chapter {number}: {section.chapter}"
    return f"chapter “{section.chapter}”"
