"""The words that are sent to the web for a subsection: its heading and its concepts, and never its sentences."""

import re
from typing import NamedTuple

from retrieval.books.concepts import without_article
from retrieval.models.books import Subsection

WIKIPEDIA = "wikipedia"
COMMONS = "commons"
MOST_WORDS = 7  # A longer heading is a sentence.
MOST_LETTERS = 60  # for scripts without spaces
MOST_WORDS_FOR_COMMONS = 3  # It finds only files that have all of them.
# A longer text gets more searches: one for so many of its characters, up to a limit.
CHARACTERS_PER_SEARCH = {WIKIPEDIA: 800, COMMONS: 400}
MOST_SEARCHES = {WIKIPEDIA: 4, COMMONS: 6}
NUMBERING = re.compile(r"^(?:\w+ )?\d[\d.]*[:.)] |^\d+\.[\d.]+ | \(\d+\)$")  # "Lesson 2: ", "3.1 ", " (2)"


class Search(NamedTuple):
    source: str
    words: str


def searches_for(subsection: Subsection, characters: int, language: str) -> list[Search]:
    """`characters` is the length of the subsection's text."""
    phrases = _phrases(subsection, language)
    short_phrases = [phrase for phrase in phrases if len(phrase.split()) <= MOST_WORDS_FOR_COMMONS]
    searches = []
    for source, suitable in ((WIKIPEDIA, phrases), (COMMONS, short_phrases)):
        count = min(1 + characters // CHARACTERS_PER_SEARCH[source], MOST_SEARCHES[source])
        searches += [Search(source, phrase) for phrase in suitable[:count]]
    return searches


def _phrases(subsection: Subsection, language: str) -> list[str]:
    """Best first. A short heading names the subject, and a longer one ("When waves meet") only talks about it."""
    heading = _tidied(subsection.title, language)
    concepts = [_tidied(concept, language) for concept in subsection.concepts]
    terms = [concept for concept in concepts if concept != heading]
    if subsection.concepts_corrected and heading not in concepts:
        phrases = terms  # An editor has taken the heading out.
    elif len(heading.split()) <= 2:
        phrases = [heading, *terms]
    else:
        phrases = [*terms[:1], heading, *terms[1:]]
    return [phrase for phrase in dict.fromkeys(phrases) if _is_a_term(phrase)]


def _tidied(phrase: str, language: str) -> str:
    unnumbered = NUMBERING.sub("", " ".join(phrase.split()))
    return without_article(unnumbered, language).strip(" .?!:").lower()


def _is_a_term(phrase: str) -> bool:
    has_letters = any(character.isalpha() for character in phrase)
    return has_letters and len(phrase.split()) <= MOST_WORDS and len(phrase) <= MOST_LETTERS
