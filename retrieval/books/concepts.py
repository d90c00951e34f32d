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
    (re.compile(stem), singular, plural)
    for stem, singular, plural in [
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
]
_NOT_PLURALS = {"news", "its", "his", "has", "was", "does"}


def fold(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold()


@lru_cache(maxsize=50_000)
def forms(word: str) -> frozenset[str]:
    """A folded word with whatever could be its singular or plural."""
    found = {word}
    for stem, singular, plural in _ENDINGS:
        for old, new in (singular, plural), (plural, singular):
            if word.endswith(old) and stem.fullmatch(root := word.removesuffix(old)):
                found.add(root + new)
    return frozenset({word} if word in _NOT_PLURALS else found - _NOT_PLURALS)


class Mentions:
    """Finds a fixed list of concepts in any number of texts."""

    def __init__(self, concepts: Sequence[str]) -> None:
        self._by_first_word: dict[str, list[tuple[int, list[frozenset[str]]]]] = {}
        for index, concept in enumerate(concepts):
            words = [forms(fold(word)) for word in TOKEN.findall(concept.strip(_PUNCTUATION))]
            for form in words[0] if words else ():
                self._by_first_word.setdefault(form, []).append((index, words))

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """(concept index, start, end) of each mention, in reading order. They may overlap."""
        tokens = list(TOKEN.finditer(text))
        folded = [fold(token[0]) for token in tokens]
        return [
            (index, tokens[at].start(), tokens[at + len(words) - 1].end())
            for at, first in enumerate(folded)
            for index, words in self._by_first_word.get(first, ())
            if at + len(words) <= len(folded) and all(folded[at + step] in word for step, word in enumerate(words))
        ]

    def within(self, text: str) -> set[int]:
        return {index for index, _, _ in self.find(text)}


def distinct(concepts: Iterable[str]) -> list[str]:
    """The first spelling of each concept: "Cell walls" and "cell wall" are one."""
    kept: list[str] = []
    seen: dict[str, list[list[str]]] = {}
    for concept in concepts:
        concept = " ".join(concept.split()).strip(_PUNCTUATION)
        words = [fold(word) for word in TOKEN.findall(concept)]
        if words and not any(
            len(other) == len(words) and all(a in forms(b) for a, b in zip(other, words, strict=True))
            for form in forms(words[0])
            for other in seen.get(form, ())
        ):
            kept.append(concept)
            seen.setdefault(words[0], []).append(words)
    return kept
