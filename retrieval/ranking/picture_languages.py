"""The languages of what is written about pictures, and in them."""

from collections import Counter
from collections.abc import Sequence

from retrieval.text.languages import evenly_sampled, language_of, main_language

SURE = 0.9  # Captions are short, and a label such as "ATP ADP" is in no language.
LEAST_SHARE = 0.15  # of the writing, for a language other than the book's to count


def picture_languages(texts: Sequence[str], book_language: str) -> list[str]:
    """The language of each text. One that is empty, unclear or in a rare language gets the commonest."""
    common = _common_languages(texts, book_language)
    if len(common) == 1:
        return common * len(texts)
    languages = []
    for text in texts:
        language = language_of(text) if text else ""
        languages.append(language if language in common else common[0])
    return languages


def _common_languages(texts: Sequence[str], book_language: str) -> list[str]:
    """At least one, the commonest first, from a sample."""
    characters: Counter[str] = Counter()
    for text in evenly_sampled([text for text in texts if text]):
        language = language_of(text, SURE)
        if language:
            characters[language] += len(text)

    common = []
    for language, count in characters.most_common():
        if language == book_language or count >= LEAST_SHARE * characters.total():
            common.append(language)
    return common or [main_language(texts, SURE) or book_language]
