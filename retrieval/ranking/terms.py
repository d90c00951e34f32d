"""Texts in several languages as lists of terms in one, so that the terms they share can be counted."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

import regex

from enrich_site.progress import SILENT, Progress
from retrieval.books.concepts import plain_form
from retrieval.models.vectors import Encoder
from retrieval.ranking.translation import translations
from retrieval.text.languages import stop_words

MOST_TRANSLATED = 20_000  # of each language's terms, the commonest

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
# A word, a year, or in a script without spaces each pair of neighbouring characters.
_WORD = regex.compile(rf"(?=({_UNSPACED}{{2}})).|([[\p{{L}}\p{{M}}]--{_UNSPACED}]{{2,}}|\b\d{{4}}\b)", regex.V1)


def terms_of(text: str, language: str) -> list[str]:
    """The plain forms of a text's words, in their order and without stop words."""
    terms = []
    for pair, word in _WORD.findall(text.lower()):
        term = _term(pair or word, language)
        if term:
            terms.append(term)
    return terms


def comparable_terms(
    texts: Sequence[str], languages: Sequence[str], into: str, encoder: Encoder, progress: Progress = SILENT
) -> list[list[str]]:
    """Each text's terms. Those in another language are replaced by terms of the texts in the language `into`."""
    documents = []
    for text, language in zip(progress.track(texts, "Reading captions"), languages, strict=True):
        documents.append(terms_of(text, language))
    if set(languages) <= {into}:
        return documents

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for terms, language in zip(documents, languages, strict=True):
        counts[language].update(terms)
    targets = _commonest_words(counts.pop(into, Counter()))
    dictionaries: dict[str, dict[str, str]] = {into: {}}
    for language, own_counts in counts.items():
        dictionaries[language] = translations(_commonest_words(own_counts), targets, encoder, progress)

    translated = []
    for terms, language in zip(documents, languages, strict=True):
        dictionary = dictionaries[language]
        translated.append([dictionary.get(term, term) for term in terms])
    return translated


def _commonest_words(counts: Counter[str]) -> list[str]:
    """A year needs no translation, and must not become another."""
    return [term for term, _ in counts.most_common(MOST_TRANSLATED) if not term.isdigit()]


@lru_cache(maxsize=200_000)
def _term(word: str, language: str) -> str:
    """Empty for a stop word."""
    if word in stop_words(language):
        return ""
    return plain_form(word, language)
