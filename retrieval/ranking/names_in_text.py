"""Finding proper names by their capitals and a dictionary, and telling whether a text mentions one."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import regex
import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from retrieval.text.languages import base_language
from retrieval.text.plain import without_accents, word_set

STEM_LETTERS = 5  # So "Freudian" mentions Freud, and "Aristóteles" Aristotle.
LONGEST_CAPTION = 600  # characters that are read
SCRIPT_SAMPLE = 300  # characters

_WORD = r"\p{Lu}\p{Ll}[\p{L}\p{M}]+"
_BETWEEN = r"(?:-| (?:\p{Lu}\. ?)*(?:(?:von|van|der|da|de|del|di|du|y|ibn|bin) (?=\p{Lu})){0,2})"
_CAPITALISED_RUN = regex.compile(rf"(?<![\p{{L}}\p{{M}}]){_WORD}(?:{_BETWEEN}{_WORD})*")
_CAPITALISED = regex.compile(r"\p{Lu}[\p{L}\p{M}]+")
_SENTENCE_START = regex.compile(r"(?:^|[.!?:;•\n“\"„«(])\W*$")
_CREDIT = regex.compile(
    r"(?i)(?:\b(?:credits?|créditos?|crédit|sources?|quelle|fuente|author|autor|auteur|photographer)(?: \w)? ?:"
    r"|(?<=[^\w\s] ?)(?:photo|foto|image|bild) ?:"
    r"|©|\b(?:courtesy of|by|gemalt von|fotografiert von|aufgenommen von|por|par) (?-i:(?=\p{Lu})))"
    r"(?:\b\w\.|[^.;)\n])*"
)
_SPELLINGS = {"oe": "o", "ue": "u", "ae": "a", "ph": "f", "th": "t", "k": "c", "y": "i", "ø": "o", "ł": "l"}
# English gives these a capital, but they name nothing that a picture shows.
_DATES = word_set(
    "January February March April May June July August September October November December "
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
)


class Name(NamedTuple):
    stems: tuple[str, ...]  # of its words
    before: str  # the caption up to it
    after: str


class MentionedNames:
    """The capitalised words of some texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        text = unicodedata.normalize("NFC", "\n".join(texts))
        self.script = script_of(text)
        self.stems = {stem(word) for word in _CAPITALISED.findall(text)}
        self.last_stems = {stem(_CAPITALISED.findall(run)[-1]) for run in _CAPITALISED_RUN.findall(text)}

    def include(self, name: Name) -> bool:
        """A first name counts only where it stands alone: "Galileo" does, and that of "Wilhelm Röntgen" does not."""
        first, *rest = name.stems
        if not rest:
            return first in self.stems
        return rest[-1] in self.stems or not self.last_stems.isdisjoint(name.stems)


def find_names(caption: str, language: str, of_portrait: bool = False) -> list[Name]:
    """The names in a caption, in order, without those of its credit. An unknown language is taken for English.

    In the caption of a portrait, two ordinary words with capitals are a name too, such as "Sitting Bull".
    """
    caption = _CREDIT.sub("", unicodedata.normalize("NFC", caption[:LONGEST_CAPTION]))
    language = base_language(language) or "en"
    names = []
    for run in _CAPITALISED_RUN.finditer(caption):
        words = list(_CAPITALISED.finditer(caption, run.start(), run.end()))
        # "Emperor Hirohito" begins at its second word, and "Total Cost" nowhere.
        least_words = 2 if of_portrait and len(words) > 1 and language != "de" else 0
        if _SENTENCE_START.search(caption[: run.start()]):
            least_words = 0
        while len(words) > least_words and not _may_be_name(words[0][0], language):
            del words[0]
        if not words:
            continue
        before = caption[: words[0].start()]
        has_capital_anyway = language == "de" or _SENTENCE_START.search(before)
        if len(words) == 1 and has_capital_anyway and not _is_listed_name(words[0][0], language):
            continue
        stems = tuple(stem(word[0]) for word in words)
        names.append(Name(stems, before, caption[run.end() :]))
    return names


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """What a name's spellings share: "Röntgen", "Roentgen" and "Röntgens" have one stem."""
    plain = without_accents(word.casefold())
    for spelling, plainer in _SPELLINGS.items():
        plain = plain.replace(spelling, plainer)
    return plain[:STEM_LETTERS].removesuffix("s")


def script_of(text: str) -> str:
    """The script of most of a text's first letters, such as "LATIN". "" if it has none."""
    letters = filter(str.isalpha, text[:SCRIPT_SAMPLE])
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in letters)
    return max(scripts, key=scripts.__getitem__, default="")


@lru_cache(maxsize=100_000)
def _may_be_name(word: str, language: str) -> bool:
    """Whether it is anything but an ordinary word of the language."""
    if word in _DATES:
        return False
    if language not in SUPPORTED_LANGUAGES or not _is_known(word, language):
        return True
    # German's dictionary cannot tell its names from its nouns, but the English one knows most first names.
    return _has_capital_in_dictionary(word, "en" if language == "de" else language)


@lru_cache(maxsize=100_000)
def _is_listed_name(word: str, language: str) -> bool:
    """Whether it is surely a name, and not a rare term that no dictionary has."""
    if language == "de" and _is_known(word, language):
        return False
    return _has_capital_in_dictionary(word, "en")


def _is_known(word: str, language: str) -> bool:
    return simplemma.is_known(word, lang=language, low_memory=True)


def _has_capital_in_dictionary(word: str, language: str) -> bool:
    return simplemma.lemmatize(word.lower(), lang=language, low_memory=True)[0].isupper()
