"""A subsection's concepts: its heading, its marked terms, or failing those its key phrases."""

import re
from typing import NamedTuple

from retrieval.books.concepts import Mentions, distinct
from retrieval.books.headings import Headings
from retrieval.books.outline import OutlineSection, OutlineSubsection
from retrieval.readers.structure import MAX_CONCEPTS
from retrieval.text.plain import one_line
from retrieval.text.references import LABEL
from retrieval.text.words import LANGUAGES

MOST_WORDS = 6
_MARKED = re.compile(r"<(?P<tag>strong|dfn)>(?P<html>.*?)</(?P=tag)>(?P<colon> ?[:：])?")
_OPENS_LINE = ("<p>", "<li>", "<br>", "<dt>")
_BLANK = re.compile(r"_{3}|\.{6}|…{2}")  # to be filled in
_FORM_FIELD = re.compile(rf"[:：] ?(?:{_BLANK.pattern})")
# What stands in a sentence for a formula or a picture that could not be read.
_MARKED_WORDS = "|".join(f"{re.escape(words.formula)}|{re.escape(words.picture)}" for words in LANGUAGES.values())
_UNREAD_MARK = re.compile(rf"\[(?:{_MARKED_WORDS})\]")
# A book without headings is cut into "Part 1" and so on, whatever its language.
_NUMBERING = re.compile(r"^(?:(?:Part|Section) \d+$|\d+(?:\.\d+)+|\d+[.)])\W*")
# "Lesson 3: " or "Practical: ", if the word turns out to name nothing.
_HEADING_LABEL = re.compile(r"(?P<word>[^\W\d]+)(?: (?:\d+(?:\.\d+)*|[IVXLC]+)\b| ?[:：])\W*")


class Mark(NamedTuple):
    """Words that are defined or set in bold."""

    text: str
    is_defined: bool
    is_label: bool  # It opens a line, as "Note:" does.


def find_concepts(sections: list[OutlineSection], language: str) -> None:
    """Set the concepts of every subsection of a book in this language."""
    subsections = []
    for section in sections:
        subsections += section.subsections
    headings = headings_of(subsections, language)
    for section in sections:
        _set_terms(section, headings, language)
    _set_key_phrases(subsections, headings, language)
    for subsection in subsections:
        heading = _heading(subsection, headings)
        concepts = subsection.concepts
        if headings.names_subject(heading, subsection.text):
            concepts = [heading, *concepts]
        without_repeats = list(dict.fromkeys(concepts))
        subsection.concepts = distinct(without_repeats[:MAX_CONCEPTS], language)


def _marks(subsection: OutlineSubsection) -> list[Mark]:
    """What may be its terms. Bold in a table is a heading, and bold before a blank asks for an answer."""
    found = []
    for paragraph in subsection.paragraphs:
        for marked in _MARKED.finditer(paragraph.html):
            is_defined = marked["tag"] == "dfn"
            if paragraph.kind == "table" and not is_defined:
                continue
            written = _UNREAD_MARK.sub("", one_line(marked["html"]))
            text = written.strip(' :：–—-“”"')
            following = paragraph.html[marked.end() : marked.end() + 8]
            if not _has_shape_of_term(text) or _BLANK.search(written + following):
                continue
            has_colon = bool(marked["colon"]) or written.endswith((":", "：", "!"))
            opens_line = paragraph.html.endswith(_OPENS_LINE, 0, marked.start())
            found.append(Mark(text, is_defined, is_label=opens_line and has_colon))
    return found


def _has_shape_of_term(text: str) -> bool:
    has_letters = re.search(r"[^\W\d_]{2}", text)
    return bool(has_letters) and len(text.split()) <= MOST_WORDS and not LABEL.search(text)


def headings_of(subsections: list[OutlineSubsection], language: str) -> Headings:
    written = []
    for subsection in subsections:
        written.append(subsection.title)
        written += [mark.text for mark in _marks(subsection) if mark.is_label]
    return Headings(written, language)


def _heading(subsection: OutlineSubsection, headings: Headings) -> str:
    """Its title, without a number or a label in front."""
    heading = _NUMBERING.sub("", _UNREAD_MARK.sub("", subsection.title))
    label = _HEADING_LABEL.match(heading)
    if label and not headings.names_subject(label["word"], subsection.text):
        return heading[label.end() :] or heading
    return heading


def _set_terms(section: OutlineSection, headings: Headings, language: str) -> None:
    """The concepts that the source gives, or else marked terms and the section's key terms that are mentioned."""
    key_terms = Mentions(section.key_terms, language)
    for subsection in section.subsections:
        if subsection.given_concepts is not None:
            subsection.concepts = subsection.given_concepts
            continue
        mentioned = sorted(key_terms.within(subsection.text)) if section.key_terms else []
        subsection.concepts = marked_terms(subsection, headings) + [section.key_terms[index] for index in mentioned]


def marked_terms(subsection: OutlineSubsection, headings: Headings) -> list[str]:
    terms = []
    for mark in _marks(subsection):
        if mark.is_defined:
            is_term = True
        elif mark.is_label:
            is_term = headings.names_subject(mark.text, subsection.text.replace(mark.text, "", 1))
        else:
            is_term = headings.could_be_term(mark.text, subsection.text)
        if is_term:
            terms.append(mark.text)
    return terms


def _set_key_phrases(subsections: list[OutlineSubsection], headings: Headings, language: str) -> None:
    """For the subsections that teach something, and have no terms."""
    from retrieval.books.keyphrases import key_phrases  # It imports NumPy.

    unmarked = []
    for index, subsection in enumerate(subsections):
        has_terms = subsection.concepts or subsection.given_concepts is not None
        if not has_terms and not headings.opens_task(_heading(subsection, headings), subsection.text):
            unmarked.append(index)
    if not unmarked:
        return
    titles = [subsection.title for subsection in subsections]
    texts = [_prose(subsection) for subsection in subsections]
    for index, phrases in key_phrases(titles, texts, unmarked, language).items():
        subsections[index].concepts = [phrase for phrase in phrases if headings.could_be_term(phrase, texts[index])]


def _prose(subsection: OutlineSubsection) -> str:
    """Its text without code and without the fields of a form."""
    lines = []
    for paragraph in subsection.paragraphs:
        if paragraph.kind != "code":
            lines += paragraph.text.split("\n")
    prose = "\n".join(line for line in lines if not _FORM_FIELD.search(line))
    return _UNREAD_MARK.sub("…", prose)
