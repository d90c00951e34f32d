"""What speaks for or against each phrase of a text being one of its terms.

A `candidate` is a phrase in one text, however often it occurs there.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from retrieval.books.concepts import plain_form
from retrieval.books.phrase_occurrences import LONGEST_PHRASE, Occurrences, tokens_of
from retrieval.text.cues import Cues

Feature = tuple[str, np.ndarray]  # its name, and its value for each candidate


class Candidates:
    """The candidates of all texts of a book, in the order of the texts."""

    def __init__(self, titles: Sequence[str], texts: Sequence[str], language: str, cues: Cues) -> None:
        self._occurrences = Occurrences(texts, language, cues)
        self.language = language
        self._title_forms = [{plain_form(word, language) for word in tokens_of(title)} for title in titles]
        occurrences = self._occurrences
        pairs = occurrences.text * len(occurrences.phrase) + occurrences.phrase
        _, self._first_mention, self._of_occurrence = np.unique(pairs, return_index=True, return_inverse=True)
        self.text = occurrences.text[self._first_mention]  # [candidate]
        self._phrase = occurrences.phrase[self._first_mention]  # [candidate]
        self._first_token = occurrences.first[self._first_mention]  # [candidate]
        self._last_token = occurrences.last[self._first_mention]  # [candidate]
        self._count = np.bincount(self._of_occurrence)  # [candidate]
        self._count_in_book = np.bincount(occurrences.phrase)[self._phrase]  # [candidate]

    def of_text(self, text: int) -> np.ndarray:
        start, end = np.searchsorted(self.text, [text, text + 1])
        return np.arange(start, end)

    def written(self, candidate: int) -> str:
        return self._occurrences.written(self._first_mention[candidate])

    def forms(self, candidate: int) -> tuple[str, ...]:
        """Its words, each in its plain form."""
        tokens = slice(self._first_token[candidate], self._last_token[candidate] + 1)
        return tuple(self._occurrences.forms[form] for form in self._occurrences.form_of_token[tokens])

    def features(self) -> Iterator[Feature]:
        """One at a time, as a long book has a million candidates."""
        yield from self._repetition().items()
        yield from self._shape()
        yield from self._surroundings()
        yield from self._heading().items()

    def _repetition(self) -> dict[str, np.ndarray]:
        occurrences = self._occurrences
        _, first_in_book = np.unique(occurrences.phrase, return_index=True)
        first_text = occurrences.text[first_in_book][self._phrase]
        most_in_a_text = np.zeros(len(first_in_book))
        np.maximum.at(most_in_a_text, self._phrase, self._count)
        length = occurrences.text_lengths[self.text]
        tokens_before = self._first_token - occurrences.text_starts[self.text]
        return {
            "count": np.log(self._count),
            "count in book": np.log(self._count_in_book),
            "texts with it": np.log(np.bincount(self._phrase)[self._phrase]),
            "first in book": first_text == self.text,
            "share of its most": self._count / most_in_a_text[self._phrase],
            "place": tokens_before / length,
            "tokens before": np.log1p(tokens_before),
            "length of text": np.log(length),
        }

    def _shape(self) -> Iterator[Feature]:
        for words in range(1, LONGEST_PHRASE + 1):
            yield f"{words} words", self._last_token - self._first_token + 1 == words
        for name, trait in self._occurrences.word_traits().items():
            yield f"first word: {name}", trait[self._first_token]
            yield f"last word: {name}", trait[self._last_token]

    def _surroundings(self) -> Iterator[Feature]:
        for name, applies in self._occurrences.surroundings().items():
            in_book = np.bincount(self._occurrences.phrase, applies)[self._phrase]
            yield f"at first: {name}", applies[self._first_mention]
            yield f"in text: {name}", np.log1p(np.bincount(self._of_occurrence, applies))
            yield f"in book: {name}", in_book / (self._count_in_book + 1)

    def _heading(self) -> dict[str, np.ndarray]:
        occurrences = self._occurrences
        is_in_title = np.zeros(len(occurrences.tokens))  # [token]
        number_of_form = {form: number for number, form in enumerate(occurrences.forms)}
        for text, forms in enumerate(self._title_forms):
            start = occurrences.text_starts[text]
            tokens = slice(start, start + occurrences.text_lengths[text])
            numbers = [number_of_form[form] for form in forms if form in number_of_form]
            is_in_title[tokens] = np.isin(occurrences.form_of_token[tokens], numbers)
        so_far = np.cumsum(is_in_title)
        in_title = so_far[self._last_token] - so_far[self._first_token - 1]
        words = self._last_token - self._first_token + 1
        title_words = np.array([max(1, len(forms)) for forms in self._title_forms])
        return {
            "share in heading": in_title / words,
            "all in heading": in_title == words,
            "share of heading": in_title / title_words[self.text],
        }
