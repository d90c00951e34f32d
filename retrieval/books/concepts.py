"""Where a text mentions concepts: whole words, whatever their letter case and number."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from retrieval.text.cues import cues_for
from retrieval.text.languages import base_language, lemma, stop_words

# Scripts without spaces match character by character. Punctuation counts as a word, so that a
# mention does not run across it.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
TOKEN = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[\u0300-\u036f])+[+#]*|[.,;:!?\n]")
_PUNCTUATION = " .,;:!?"
_LONGEST_ABBREVIATION = 2  # letters, where nothing tells it from a word in capitals

# English plurals, as (stem, singular ending, plural ending). The dictionaries that serve other languages have one
# entry for each word, which in English is often the verb's: "leaves" would not be the plural of "leaf".
_ENDINGS = [
    (r".+[^s]", "", "s"),
    (r".+(s|x|z|ch|sh|o)", "", "es"),
    (r".+[^aeiou]", "y", "ies"),
    (r".{2,}", "is", "es"),
    (r".{3,}", "us", "i"),
    (r".{3,}", "um", "a"),
    (r".{4,}", "on", "a"),
    (r".{3,}", "a", "ae"),
    (r".+(l|ea|oa|ie|ar|oo)", "f", "ves"),
    (r".*(kni|li|wi)", "fe", "ves"),
    (r".{2,}", "ex", "ices"),
    (r".{3,}", "ix", "ices"),
    (r".*", "man", "men"),
    (r".*child", "", "ren"),
    (r".*", "person", "people"),
    (r"[ml]", "ouse", "ice"),
    (r"[ftg]", "oot", "eet"),
    (r"t", "ooth", "eeth"),
    (r"g", "oose", "eese"),
    (r"gen", "us", "era"),
    (r"ox", "", "en"),
]
_NOT_PLURALS = {"news", "its", "his", "has", "was", "does"}


def fold(word: str) -> str:
    """The word without its letter case and typographic variants."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold()


@lru_cache(maxsize=100_000)
def plain_form(word: str, language: str) -> str:
    """One spelling for a word in any letter case, number and grammatical case."""
    if _is_english(language):
        word = fold(word)
        singular = lemma(word, "en")
        return singular if singular in _english_forms(word) else word
    # Twice, as a plural may lead to a singular that is itself listed as a form of a verb.
    return fold(lemma(lemma(word, language), language))


def content_words(text: str, language: str) -> tuple[str, ...]:
    """The plain forms of a text's words, without numbers and stop words. An abbreviation such as "pH" stays."""
    ignored = stop_words(language or "en")
    words = []
    for word in TOKEN.findall(text):
        if word[0].isalpha() and (word.lower() not in ignored or _is_abbreviation(word, text)):
            words.append(plain_form(word, language))
    return tuple(words)


def without_article(concept: str, language: str) -> str:
    """A heading such as "The human ear", as a caption would name it."""
    first_word, _, rest = concept.partition(" ")
    if rest and first_word.lower() in cues_for(language).articles:
        return rest
    return concept


def _is_abbreviation(word: str, text: str) -> bool:
    """Whether it has a capital after its first letter, unless all of a longer text has."""
    has_inner_capital = word[1:] != word[1:].lower()
    return has_inner_capital and not (text.isupper() and len(text) > _LONGEST_ABBREVIATION)


def _is_english(language: str) -> bool:
    return base_language(language) in ("en", "")


@lru_cache(maxsize=50_000)
def _english_forms(word: str) -> frozenset[str]:
    """A folded word with whatever could be its singular or plural."""
    if word in _NOT_PLURALS:
        return frozenset({word})
    found = {word}
    for stem_pattern, singular, plural in _ENDINGS:
        for ending, other_ending in [(singular, plural), (plural, singular)]:
            stem = word.removesuffix(ending)
            if word.endswith(ending) and re.fullmatch(stem_pattern, stem):
                found.add(stem + other_ending)
    return frozenset(found - _NOT_PLURALS)


class Mentions:
    """Finds a fixed list of concepts in any number of texts."""

    def __init__(self, concepts: Sequence[str], language: str = "en") -> None:
        self._language = language
        # {a form of a first word: [(concept's index, the forms of each of its words)]}
        self._by_first_word: dict[str, list[tuple[int, list[frozenset[str]]]]] = {}
        for index, concept in enumerate(concepts):
            word_forms = [_forms(word, language) for word in _compared_words(concept.strip(_PUNCTUATION), language)]
            if not word_forms:
                continue
            for form in word_forms[0]:
                self._by_first_word.setdefault(form, []).append((index, word_forms))

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """(concept index, start, end) of each mention, in reading order. They may overlap."""
        tokens = list(TOKEN.finditer(text))
        words = [_compared(token[0], self._language) for token in tokens]
        mentions = []
        for start, first_word in enumerate(words):
            for index, word_forms in self._by_first_word.get(first_word, ()):
                end = start + len(word_forms)
                if _are_forms(words[start:end], word_forms):
                    mentions.append((index, tokens[start].start(), tokens[end - 1].end()))
        return mentions

    def within(self, text: str) -> set[int]:
        """The indices of the concepts that the text mentions."""
        return {index for index, _, _ in self.find(text)}


def distinct(concepts: Iterable[str], language: str = "en") -> list[str]:
    """The first spelling of each concept: "Cell walls" and "cell wall" are one."""
    kept: list[str] = []
    kept_by_first_word: dict[str, list[list[str]]] = {}
    for written in concepts:
        concept = " ".join(written.split()).strip(_PUNCTUATION)
        words = _compared_words(concept, language)
        if not words:
            continue
        word_forms = [_forms(word, language) for word in words]
        candidates: list[list[str]] = []
        for form in word_forms[0]:
            candidates += kept_by_first_word.get(form, ())
        if not any(_are_forms(candidate, word_forms) for candidate in candidates):
            kept.append(concept)
            kept_by_first_word.setdefault(words[0], []).append(words)
    return kept


def _compared(word: str, language: str) -> str:
    """A word as it is compared."""
    return fold(word) if _is_english(language) else plain_form(word, language)


def _compared_words(text: str, language: str) -> list[str]:
    return [_compared(word, language) for word in TOKEN.findall(text)]


def _forms(word: str, language: str) -> frozenset[str]:
    """The compared words that count as this one."""
    return _english_forms(word) if _is_english(language) else frozenset({word})


def _are_forms(words: list[str], word_forms: list[frozenset[str]]) -> bool:
    """Whether each word is one of the forms at its place."""
    if len(words) != len(word_forms):
        return False
    return all(word in allowed for word, allowed in zip(words, word_forms, strict=True))
