"""Every run of words in a book that could be a term, and what stands around it.

Arrays are commented with their axes. A `token` is a word or a sign, counted through the whole book.
"""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import regex

from retrieval.books.concepts import plain_form
from retrieval.text.cues import Cues
from retrieval.text.languages import capitalises_nouns, lemma, stop_words

LONGEST_PHRASE = 4  # words
LONGEST_WORD = 40  # letters
LONGEST_UNSPACED_WORD = 6  # A longer run of Chinese characters is a clause.

_LETTERS = r"[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+"
_TOKEN = regex.compile(rf"{_LETTERS}(?:-{_LETTERS})*|\p{{Han}}+|[\p{{Katakana}}ー]+|['’]s\b|\S|\n", regex.V1)
_UNSPACED = regex.compile(r"\p{Han}+")
_SENTENCE_ENDS = {".", "!", "?", "\n", "。", "¿", "¡"}
_QUOTES = set('"“”„«»‘')
_MARGIN = ["\n"] * LONGEST_PHRASE  # around each text, so that looking ahead or back stays out of the next


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


class Occurrences:
    """The runs of up to `LONGEST_PHRASE` words that begin and end with a word of substance, in reading order."""

    def __init__(self, texts: Sequence[str], language: str, cues: Cues) -> None:
        self._language = language
        self._cues = cues
        self.tokens = list(_MARGIN)
        text_ends = []
        for text in texts:
            self.tokens += tokens_of(text) + _MARGIN
            text_ends.append(len(self.tokens))
        self._spellings, self._spelling_of_token = _numbered(self.tokens)
        self.forms, form_of_spelling = _numbered([plain_form(word, language) for word in self._spellings])
        self.form_of_token = form_of_spelling[self._spelling_of_token]

        self._opens_sentence = np.roll(self._among(_SENTENCE_ENDS), 1)  # [token]
        self._is_capitalised = self._where(lambda word: word[0].isupper())  # [token]
        self._is_name = self._is_capitalised & ~self._opens_sentence & (not capitalises_nouns(language))  # [token]
        self._has_substance = self._words_of_substance()  # [token]

        self.first, self.last = self._runs()  # [occurrence]: tokens
        self.text = np.searchsorted(text_ends, self.first, side="right")  # [occurrence]
        self.text_starts = np.array([0, *text_ends[:-1]])  # [text]
        self.text_lengths = np.array(text_ends) - self.text_starts  # [text]
        self.phrase = self._phrases()  # [occurrence]: the same number for all that differ only in case and number

    def written(self, occurrence: int) -> str:
        """As it would stand inside a sentence."""
        first = self.first[occurrence]
        words = self.tokens[first : self.last[occurrence] + 1]
        if self._opens_sentence[first] and not capitalises_nouns(self._language):
            is_same_word = self.form_of_token == self.form_of_token[first]
            if (is_same_word & ~self._is_capitalised).sum() > (is_same_word & self._is_name).sum():
                words[0] = words[0].lower()
        return " ".join(words)

    def surroundings(self) -> dict[str, np.ndarray]:
        """[occurrence] for each thing that may be true of the words and their neighbours."""
        before = self.first - 1
        after = self.last + 1
        is_article = self._among(self._cues.articles)
        is_naming = self._among(self._cues.naming)
        is_copula = self._among(self._cues.copulas)
        is_quote = self._among(_QUOTES)
        is_sign = self._where(lambda word: not word[0].isalpha())
        opener = np.where(is_article[before], before - 1, before)  # what stands before the phrase and its article
        is_whole = ~self._has_substance[before] & ~self._has_substance[after]
        opens_sentence = self._opens_sentence[opener + 1]
        return {
            "word before": self._has_substance[before],
            "word after": self._has_substance[after],
            "whole": is_whole,
            "after article": is_article[before] & is_whole,
            "after link": self._among(self._cues.links)[opener],
            "before link": self._among(self._cues.links)[after],
            "before article": is_article[after],
            "opens sentence": opens_sentence,
            "named": (is_naming[opener] | is_naming[opener - 1]) & is_whole,
            "before copula": is_copula[after] & is_whole,
            "defined": opens_sentence & (is_copula[after] | self._among(self._cues.defining)[after]),
            "after copula": is_copula[opener],
            "after comma": self._among(",:—–")[opener],
            "before comma": self._among(",:—–")[after],
            "before sign": is_sign[after],
            "before bracket": self._among("(")[after],
            "in brackets": self._among("(")[before] & self._among(")")[after],
            "in quotes": is_quote[before],
            "name": self._is_name[self.last] & self._is_capitalised[self.first],
            "part of a name": self._is_name[before] | self._is_name[after],
        }

    def word_traits(self) -> dict[str, np.ndarray]:
        """[token] for each thing that is known of a word by itself, or by its uses in the whole book."""
        ends_run = self._has_substance & ~np.roll(self._has_substance, -1)
        follows_article = np.roll(self._among(self._cues.articles), 1)
        precedes_article = np.roll(self._among(self._cues.articles), -1)
        uses = np.bincount(self.form_of_token)
        traits = {
            "frequency": np.log(uses / len(self.tokens))[self.form_of_token],
            "letters": np.log(self._where(len)),
            "capitals": self._where(str.isupper),
            "inflected": self._where(lambda word: lemma(word, self._language) != word.lower()),
            "verb or adverb": self._where(self._is_verb_or_adverb),
        }
        uses_by_trait = {"ends run": ends_run, "after article": follows_article, "before article": precedes_article}
        for name, applies in uses_by_trait.items():
            share = np.bincount(self.form_of_token, applies) / (uses + 1)
            traits[name] = share[self.form_of_token]
        return traits

    def _is_verb_or_adverb(self, word: str) -> bool:
        pattern = self._cues.verb_or_adverb
        return any(regex.fullmatch(pattern, form) for form in (word, lemma(word, self._language)))

    def _words_of_substance(self) -> np.ndarray:
        """[token]. A stop word counts inside a name, as in "New Deal"."""
        is_word = self._where(_could_be_in_term)
        is_stop_word = self._among(stop_words(self._language) | self._cues.naming | self._cues.defining)
        is_in_name = self._is_name & np.roll(self._is_name, -1) & ~self._among(self._cues.articles)
        return is_word & (~is_stop_word | is_in_name)

    def _runs(self) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last token of each occurrence."""
        may_be_inside = self._has_substance | self._among(self._cues.links)
        may_end = self._has_substance
        if capitalises_nouns(self._language):
            may_end = may_end & self._is_capitalised
        starts = np.flatnonzero(self._has_substance)
        firsts = []
        lasts = []
        for extra_words in range(LONGEST_PHRASE):
            starts = starts[may_be_inside[starts + extra_words]]
            complete = starts[may_end[starts + extra_words]]
            firsts.append(complete)
            lasts.append(complete + extra_words)
        first = np.concatenate(firsts)
        order = np.argsort(first, kind="stable")
        return first[order], np.concatenate(lasts)[order]

    def _phrases(self) -> np.ndarray:
        phrase = np.zeros(len(self.first), np.int64)
        for offset in range(LONGEST_PHRASE):
            token = self.first + offset
            form = np.where(token <= self.last, self.form_of_token[token] + 1, 0)
            _, phrase = np.unique(phrase * (len(self.forms) + 1) + form, return_inverse=True)
        return phrase

    def _where(self, measure: Callable[[str], int]) -> np.ndarray:
        """[token]: the measure of each, which is taken once for each spelling."""
        return np.array([measure(word) for word in self._spellings])[self._spelling_of_token]

    def _among(self, words: Collection[str]) -> np.ndarray:
        """[token]: whether it is one of these lower-case words or signs."""
        return self._where(lambda word: word.lower() in words)


def _could_be_in_term(word: str) -> bool:
    if _UNSPACED.fullmatch(word):
        return 2 <= len(word) <= LONGEST_UNSPACED_WORD
    least_letters = 3 if word.isascii() and not word.isupper() else 2
    return word[0].isalpha() and least_letters <= len(word) <= LONGEST_WORD


def _numbered(words: list[str]) -> tuple[list[str], np.ndarray]:
    """The different words, and for each of the given ones its index among them."""
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    return list(numbers), np.array([numbers[word] for word in words])
