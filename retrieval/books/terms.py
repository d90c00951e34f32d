"""A subsection's concepts: its heading, its marked terms, or failing those its key phrases."""

import re

from retrieval.books.concepts import Mentions, distinct
from retrieval.books.keyphrases import key_phrases
from retrieval.books.outline import OutlineSection, OutlineSubsection
from retrieval.readers.structure import MAX_CONCEPTS
from retrieval.text.plain import one_line
from retrieval.text.references import LABEL
from retrieval.text.words import LANGUAGES

MOST_WORDS = 6
_TERM = re.compile(r"<(strong|dfn)>(.*?)</\1>")
# What stands in a sentence for a formula or a picture that could not be read.
_MARKED_WORDS = "|".join(f"{re.escape(words.formula)}|{re.escape(words.picture)}" for words in LANGUAGES.values())
_UNREAD_MARK = re.compile(rf"\[(?:{_MARKED_WORDS})\]")
_NUMBERING = re.compile(r"(?i)^(?:(?:chapter|part|section|unit) [\dIVXLC]+\b|\d+(?:\.\d+)+|\d+[.)])\W*")
_NAMES_NOTHING = re.compile(
    r"(?i)(?:introduction|overview|summary|conclusion|background|note|tip|hint|warning|important"
    r"|example|solution|answer|question|strategy|discussion|step|table|not|and|or|all|only|never"
    r"|always|must|no|yes)s?[\W\d]*"
)


def find_concepts(sections: list[OutlineSection]) -> None:
    """Set the concepts of every subsection."""
    subsections = []
    for section in sections:
        _set_terms(section)
        subsections += section.subsections
    _set_key_phrases(subsections)
    for subsection in subsections:
        heading = _NUMBERING.sub("", _UNREAD_MARK.sub("", subsection.title))
        concepts = subsection.concepts
        if not _NAMES_NOTHING.fullmatch(heading):
            concepts = [heading, *concepts]
        without_repeats = list(dict.fromkeys(concepts))
        subsection.concepts = distinct(without_repeats[:MAX_CONCEPTS])


def _set_terms(section: OutlineSection) -> None:
    """The concepts that the source gives, or else marked terms and the section's key terms that are mentioned."""
    key_terms = Mentions(section.key_terms)
    for subsection in section.subsections:
        if subsection.given_concepts is not None:
            subsection.concepts = subsection.given_concepts
            continue
        mentioned = sorted(key_terms.within(subsection.text)) if section.key_terms else []
        subsection.concepts = marked_terms(subsection) + [section.key_terms[index] for index in mentioned]


def _set_key_phrases(subsections: list[OutlineSubsection]) -> None:
    """For the subsections that have no terms."""
    unmarked = []
    for index, subsection in enumerate(subsections):
        if not subsection.concepts and subsection.given_concepts is None:
            unmarked.append(index)
    if not unmarked:
        return
    texts = [_prose(subsection) for subsection in subsections]
    for index, phrases in key_phrases(texts, unmarked).items():
        subsections[index].concepts = phrases


def _prose(subsection: OutlineSubsection) -> str:
    text = "\n".join(paragraph.text for paragraph in subsection.paragraphs if paragraph.kind != "code")
    return _UNREAD_MARK.sub("…", text)


def marked_terms(subsection: OutlineSubsection) -> list[str]:
    """Words that are defined or set in bold. Bold in a table is a heading, and no term."""
    terms = []
    for paragraph in subsection.paragraphs:
        for tag, html in _TERM.findall(paragraph.html):
            if tag == "strong" and paragraph.kind == "table":
                continue
            term = _UNREAD_MARK.sub("", one_line(html)).strip(' :–—-“”"')
            if _is_term(term):
                terms.append(term)
    return terms


def _is_term(text: str) -> bool:
    has_letters = re.search(r"[^\W\d_]{2}", text)
    if not has_letters or len(text.split()) > MOST_WORDS:
        return False
    return not _NAMES_NOTHING.fullmatch(text) and not LABEL.search(text)
