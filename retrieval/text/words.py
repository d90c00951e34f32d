"""The few words that Enrich itself writes into a book, in the book's language, and the direction of text."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import regex

SAMPLE_LENGTH = 5000  # characters, which is enough to tell a language or a direction
_LEAST_COMMON_WORDS = 3
_LEAST_LETTERS = 5  # Fewer may be the symbols of a formula.
_CLEAR_LEAD = 4  # how many times better another language must fit, to overrule the stated one
_ALIASES = {"no": "nb", "nn": "nb", "iw": "he", "zh-tw": "zh-hant", "zh-hk": "zh-hant", "zh-mo": "zh-hant"}
_RIGHT_TO_LEFT_LANGUAGES = {"ar", "arz", "ckb", "dv", "fa", "he", "iw", "ks", "ps", "sd", "syr", "ug", "ur", "yi"}
_RIGHT_TO_LEFT_LETTER = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT_LETTER = regex.compile(r"\p{Bidi_Class=L}")
_LANGUAGE_BY_SCRIPT = {"Hangul": "ko", "Han": "zh", "Greek": "el", "Hebrew": "he", "Arabic": "ar", "Devanagari": "hi"}
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Hangul}]|[\p{Alphabetic}\p{Mark}--\p{Han}--\p{Hiragana}]+", regex.V1)


@dataclass(frozen=True)
class BookWords:
    """One language's entry in words.toml."""

    language: str
    # These stand before a number.
    figure: str
    illustration: str  # for a series of pictures beside the author's figures
    table: str
    equation: str
    example: str
    exercise: str
    note: str
    section: str
    # These stand in brackets for what could not be read.
    formula: str
    picture: str
    # These are for credits.
    picture_credits: str
    credit: str
    licence: str
    source: str
    author: str
    unknown_credit: str
    cropped: str
    untitled_picture: str
    pictures_added: str
    # These are headings.
    contents: str
    notes: str
    # Frequent words, by which the language is recognised.
    common: str

    def within_sentence(self, word: str) -> str:
        """One of the capitalised words, as it is written after a sentence's start."""
        return word if self.language == "de" else word.lower()


_ENTRIES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
LANGUAGES = {language: BookWords(language, **entry) for language, entry in _ENTRIES.items()}


def words_for(language: str, sample: str = "") -> BookWords:
    """The words for a book that states `language` (such as "pt-BR", or "") and has the plain text `sample`.

    The sample decides if no language is stated, or if it is plainly in another one: a template's "en-US" often
    stays in a file. A language that is not listed gets English.
    """
    stated = _listed(language)
    if language and not stated:
        return LANGUAGES["en"]
    fits = _common_word_counts(sample)
    likeliest, count = fits.most_common(1)[0]
    if count >= _LEAST_COMMON_WORDS and count > _CLEAR_LEAD * fits[stated]:
        return LANGUAGES[likeliest]
    return LANGUAGES[stated or _language_of_script(sample)]


def direction(text: str, language: str = "") -> Literal["ltr", "rtl"]:
    """Which way plain `text` runs, in a book of this language.

    Most of its letters decide. In a right-to-left language, any such letter does, since Latin terms are common
    there. Text without letters follows the language.
    """
    sample = text[:SAMPLE_LENGTH]
    right_to_left = len(_RIGHT_TO_LEFT_LETTER.findall(sample))
    is_expected = _subtags(language)[0] in _RIGHT_TO_LEFT_LANGUAGES
    if not right_to_left:
        return "rtl" if is_expected and not _LEFT_TO_RIGHT_LETTER.search(sample) else "ltr"
    if is_expected or right_to_left >= len(_LEFT_TO_RIGHT_LETTER.findall(sample)):
        return "rtl"
    return "ltr"


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(_RIGHT_TO_LEFT_LETTER.search(text))


def _subtags(language: str) -> list[str]:
    return language.lower().replace("_", "-").split("-")


def _listed(language: str) -> str:
    """The language's key in LANGUAGES, or ""."""
    subtags = _subtags(language)
    for code in ("-".join(subtags[:2]), subtags[0]):
        key = _ALIASES.get(code, code)
        if key in LANGUAGES:
            return key
    return ""


def _language_of_script(sample: str) -> str:
    """For a text too short to have common words: the language that most of its letters suggest, or English."""
    letters = "".join(filter(str.isalpha, sample[:SAMPLE_LENGTH]))
    japanese = regex.sub(r"[^\p{Han}\p{Hiragana}\p{Katakana}]", "", letters)
    if 2 * len(japanese) > len(letters) and regex.search(r"\P{Han}", japanese):
        return "ja"
    for script, language in _LANGUAGE_BY_SCRIPT.items():
        in_script = regex.findall(rf"\p{{Script={script}}}", letters)
        if len(in_script) >= _LEAST_LETTERS and 2 * len(in_script) > len(letters):
            return language
    return "en"


def _common_word_counts(sample: str) -> Counter[str]:
    """How often each language's common words occur. One word alone, such as a name, counts for nothing."""
    found = Counter(_WORD.findall(sample[:SAMPLE_LENGTH].lower()))
    counts: Counter[str] = Counter()
    for language, words in LANGUAGES.items():
        occurring = [found[word] for word in words.common.split() if word in found]
        counts[language] = sum(occurring) if len(occurring) > 1 else 0
    return counts
