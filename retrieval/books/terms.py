"""A subsection's concepts: its heading, its marked terms, or failing those its key phrases."""

import re

from retrieval.books.concepts import Mentions, distinct
from retrieval.books.keyphrases import key_phrases
from retrieval.books.outline import OutlineSection, OutlineSubsection
from retrieval.readers.structure import MAX_CONCEPTS
from retrieval.text.plain import one_line
from retrieval.text.references import LABEL

MOST_WORDS = 6
_TERM = re.compile(r"<(strong|dfn)>(.*?)</\1>")
_NUMBERING = re.compile(r"(?i)^(?:(?:chapter|part|section|unit) [\dIVXLC]+\b|\d+(?:\.\d+)+|\d+[.)])\W*")
_NAMES_NOTHING = re.compile(
    r"(?i)(?:introduction|overview|summary|conclusion|background|note|tip|hint|warning|important"
    r"|example|solution|answer|question|strategy|discussion|step|table|not|and|or|all|only|never"
    r"|always|must|no|yes)s?[\W\d]*"
)


def find_concepts(sections: list[OutlineSection]) -> None:
    """Set the concepts of every subsection."""
    subsections = [each for section in sections for each in section.subsections]
    for section in sections:
        key_terms = Mentions(section.key_terms)
        for each in section.subsections:
            if each.given_concepts is not None:
                each.concepts = each.given_concepts
                continue
            mentioned = sorted(key_terms.within(each.text)) if section.key_terms else []
            each.concepts = marked_terms(each) + [section.key_terms[index] for index in mentioned]
    unmarked = {index for index, each in enumerate(subsections) if not each.concepts and each.given_concepts is None}
    if unmarked:
        texts = [
            "\n".join(paragraph.text for paragraph in each.paragraphs if paragraph.kind != "code")
            for each in subsections
        ]
        for index, phrases in key_phrases(texts, unmarked).items():
            subsections[index].concepts = phrases
    for each in subsections:
        heading = _NUMBERING.sub("", each.title)
        named = [] if _NAMES_NOTHING.fullmatch(heading) else [heading]
        each.concepts = distinct(list(dict.fromkeys(named + each.concepts))[:MAX_CONCEPTS])


def marked_terms(subsection: OutlineSubsection) -> list[str]:
    return [
        term
        for paragraph in subsection.paragraphs
        for tag, html in _TERM.findall(paragraph.html)
        if tag == "dfn" or paragraph.kind != "table"
        if _is_term(term := one_line(html).strip(' :–—-“”"'))
    ]


def _is_term(words: str) -> bool:
    return (
        len(words.split()) <= MOST_WORDS
        and bool(re.search(r"[^\W\d_]{2}", words))
        and not (_NAMES_NOTHING.fullmatch(words) or LABEL.search(words))
    )
