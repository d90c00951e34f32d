"""What a CNXML link without words says, in the book's language."""

import re
from typing import NamedTuple

from lxml import etree

from retrieval.readers.markup import Element
from retrieval.text.words import BookWords

_ENGLISH_DETERMINER = re.compile(r"(?i)\b(?:the|this|that|an?|each|our|following|previous|above|next|same)\s+$")
_SENTENCE_START = re.compile(r"(?:^|[.!?]\s)[\s¿¡(]*$")
_LOWER_CASE_BEFORE_NUMBER = {"es", "fr", "it", "pt"}  # "la figura 1.1"


class LinkTarget(NamedTuple):
    kind: str = ""  # its CNXML tag, or "" if it is not known
    number: str = ""  # such as "1.1"
    title: str = ""
    figure_key: str = ""


def word_for(kind: str, words: BookWords) -> str:
    """The capitalised word for an element with this CNXML tag."""
    word_by_kind = {
        "figure": words.figure,
        "table": words.table,
        "example": words.example,
        "exercise": words.exercise,
        "equation": words.equation,
        "note": words.note,
    }
    return word_by_kind.get(kind, words.section)


def link_text(link: Element, target: LinkTarget, words: BookWords) -> str:
    """The target's label, else its title, else its kind. Only English gets an article: elsewhere authors type it."""
    before = _text_before(link)
    opens_sentence = bool(_SENTENCE_START.search(before))
    word = word_for(target.kind, words)
    if target.number:
        is_lower_case = words.language in _LOWER_CASE_BEFORE_NUMBER and not opens_sentence
        return f"{word.lower() if is_lower_case else word} {target.number}"
    if target.title:
        return target.title
    if words.language != "en":
        return word if opens_sentence else words.within_sentence(word)
    if _ENGLISH_DETERMINER.search(before):
        return word.lower()
    phrase = f"the {word.lower()}" if target.kind else "this"
    return phrase.capitalize() if opens_sentence else phrase


def _text_before(link: Element) -> str:
    """The last few words before the link in its paragraph, list item or cell."""
    holder = next(link.iterancestors("para", "item", "td", "th", "caption"), link.getparent())
    assert holder is not None
    text = ""
    for event, element in etree.iterwalk(holder, events=("start", "end")):
        if element is link:
            break
        text += (element.text if event == "start" else element.tail) or ""
    return text[-40:]
