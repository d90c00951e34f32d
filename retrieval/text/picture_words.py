"""A picture's caption and alt text for print, from the words that came with it."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

import regex

from retrieval.text.caption_sentence import short_sentence, word_count
from retrieval.text.languages import base_language, language_of, stop_words
from retrieval.text.plain import split_credit, split_sentences, usable
from retrieval.text.references import LABEL

LONGEST_ALT = 5000  # characters, which is what an editor's form takes
CONFIDENCE_TO_NAME = 0.8
LEAST_WORDS_TO_TELL_LANGUAGE = 4
UNDETERMINED = "und"

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_LATIN_LETTER = regex.compile(r"\p{Latin}")
_OTHER_SCRIPTS_WORD = regex.compile(r"[\p{L}--\p{Latin}]{2}", regex.V1)

_FILE_NAME = re.compile(r"(?i).*\.(?:jpe?g|png|gif|svg|tiff?|webp|avif|heic|bmp|emf|wmf|pdf)|https?://\S+|[^\s_]+_\S+")
_PLACEHOLDER = re.compile(
    r"(?i)(?:(?:img|dsc[nf]?|pxl|image[nm]?|picture|photo|foto|bild|grafik|figure|fig|screen ?shot|untitled|"
    r"alt(?: text)?|caption|see caption|no description|own work|none|null|n/a)[\W\d_]*)+|[\W\d_]*"
)
_WRITTEN_BY_OFFICE = re.compile(r"(?i)description automatically generated|AI-generated content may be incorrect")
_AFTER_LABEL = re.compile(r"\s*[.:–—-]\s+|\s+(?=[A-Z])")


@dataclass(frozen=True)
class PictureWords:
    """Either text may be empty."""

    caption: str
    alt: str
    foreign_language: str  # the code of their language, or UNDETERMINED, if that is not the book's


def words_to_print(
    caption: str, alt: str, book_language: str, stated_language: str = "", file_name: str = ""
) -> PictureWords:
    """The caption and alt text to offer for a picture that came with these.

    The caption is one short sentence. Where that leaves something out and the source has no alt
    text, the whole description is the alt text. `stated_language` is what the source says of its own words.
    """
    caption = _cleaned(caption, file_name)
    alt = _cleaned(alt, file_name)
    language = stated_language or _language_of(caption or alt, book_language)
    printed = short_sentence(caption or alt, language)
    if not alt and printed != caption:
        alt = caption
    is_foreign = bool(printed or alt) and base_language(language) != base_language(book_language)
    return PictureWords(printed, _within_limit(alt, language), base_language(language) if is_foreign else "")


def _cleaned(text: str, file_name: str) -> str:
    """On one line, without another book's figure number and credit. Empty if it is no description at all."""
    text = " ".join(usable(text).split())
    text, _credit = split_credit(text)
    label = LABEL.match(text)
    after_label = _AFTER_LABEL.match(text, label.end()) if label else None
    if after_label:
        text = text[after_label.end() :]
    if _PLACEHOLDER.fullmatch(text) or _WRITTEN_BY_OFFICE.search(text) or _is_file_name(text, file_name):
        return ""
    return text


def _is_file_name(text: str, file_name: str) -> bool:
    """A file may be named after its caption, so "Mount Everest" is a caption, and "everest-2" is not."""
    if _FILE_NAME.fullmatch(text):
        return True
    stem = PurePosixPath(file_name).stem.replace("_", " ")
    reads_as_words = text[:1].isupper() and not re.search(r"\d|[a-z][A-Z]|^\S+-\S+$", text)
    return text.casefold() == stem.casefold() and not reads_as_words


def _language_of(text: str, book_language: str) -> str:
    """The book's, unless the text is plainly in another. A Latin name looks foreign, but has no stop words."""
    if word_count(text) < LEAST_WORDS_TO_TELL_LANGUAGE:
        return book_language
    if _OTHER_SCRIPTS_WORD.search(text) and not _LATIN_LETTER.search(text) and _is_in_latin_script(book_language):
        return language_of(text, CONFIDENCE_TO_NAME) or UNDETERMINED
    likeliest = language_of(text, least_confidence=0)
    words = {word.lower() for word in _LETTERS.findall(text) if len(word) > 1}
    if len(words & stop_words(likeliest)) > len(words & stop_words(book_language)):
        return likeliest
    return book_language


def _is_in_latin_script(language: str) -> bool:
    return bool(stop_words(language)) and all(not _OTHER_SCRIPTS_WORD.match(word) for word in stop_words(language))


def _within_limit(alt: str, language: str) -> str:
    if len(alt) <= LONGEST_ALT:
        return alt
    ends = [end for _start, end in split_sentences(alt[: 2 * LONGEST_ALT], language) if end <= LONGEST_ALT]
    return alt[: max(ends, default=0)]
