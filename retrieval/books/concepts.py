"""Where a text mentions concepts: whole words, whatever their letter case and number."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

# Scripts without spaces match character by character. Punctuation counts as a word, so that a
# mention does not run across it.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
TOKEN = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[\u0300-\u036f])+[+#]*|[.,;:!?\n]")
_PUNCTUATION = " .,;:!?"

# (stem, singular ending, plural ending)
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


@lru_cache(maxsize=50_000)
def forms(word: str) -> frozenset[str]:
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

    def __init__(self, concepts: Sequence[str]) -> None:
        # {a form of a first word: [(concept's index, the forms of each of its words)]}
        self._by_first_word: dict[str, list[tuple[int, list[frozenset[str]]]]] = {}
        for index, concept in enumerate(concepts):
            word_forms = [forms(word) for word in _folded_words(concept.strip(_PUNCTUATION))]
            if not word_forms:
                continue
            for form in word_forms[0]:
                self._by_first_word.setdefault(form, []).append((index, word_forms))

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """(concept index, start, end) of each mention, in reading order. They may overlap."""
        tokens = list(TOKEN.finditer(text))
        words = [fold(token[0]) for token in tokens]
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


def distinct(concepts: Iterable[str]) -> list[str]:
    """The first spelling of each concept: "Cell walls" and "cell wall" are one."""
    kept: list[str] = []
    kept_by_first_word: dict[str, list[list[str]]] = {}
    for written in concepts:
        concept = " ".join(written.split()).strip(_PUNCTUATION)
        words = _folded_words(concept)
        if not words:
            continue
        word_forms = [forms(word) for word in words]
        candidates: list[list[str]] = []
        for form in word_forms[0]:
            candidates += kept_by_first_word.get(form, ())
        if not any(_are_forms(candidate, word_forms) for candidate in candidates):
            kept.append(concept)
            kept_by_first_word.setdefault(words[0], []).append(words)
    return kept


def _folded_words(text: str) -> list[str]:
    return [fold(word) for word in TOKEN.findall(text)]


def _are_forms(words: list[str], word_forms: list[frozenset[str]]) -> bool:
    """Whether each word is one of the forms at its place."""
    if len(words) != len(word_forms):
        return False
    return all(word in allowed for word, allowed in zip(words, word_forms, strict=True))
