"""The words that stretches of text share with what is known of pictures. No Django here."""

from collections.abc import Sequence

import numpy as np
import regex
from scipy import sparse

from retrieval.text.languages import lemma, stop_words

STEM = 6  # letters of a dictionary form, so that "vibrate" meets "vibration"
# Where a script has no spaces, each character counts as a word.
WORD = regex.compile(r"[\p{Han}\p{Katakana}]|[\w--\p{Han}--\p{Katakana}--\p{Hiragana}]{2,}", regex.V1)

Terms = list[str]


def terms(text: str, language: str) -> Terms:
    """The stems of a text's words in their order, without the stop words."""
    ignored = stop_words(language)
    return [lemma(word, language)[:STEM] for word in WORD.findall(text.lower()) if word not in ignored]


class SharedWords:
    """Texts in reading order against descriptions of pictures. A term counts for more the fewer texts use it."""

    def __init__(self, texts: Sequence[Terms], descriptions: Sequence[Terms]) -> None:
        column_of: dict[str, int] = {}
        for text in texts:
            for term in text:
                column_of.setdefault(term, len(column_of))
        self.uses = _presence(texts, column_of).tocsc()  # [text, term]
        rarity = np.log((len(texts) + 1) / (self.uses.sum(axis=0) + 0.5))  # [term]
        weights = _presence(descriptions, column_of).multiply(rarity[None, :])  # [picture, term]
        # The 1 keeps a description that shares only a common word from counting in full.
        lengths = np.sqrt(weights.power(2).sum(axis=1) + 1)  # [picture]
        self.weights = weights.multiply(1 / lengths[:, None]).T.tocsr()  # [term, picture]

    def coverage(self) -> np.ndarray:
        """[text, picture]: how much of the description the text uses."""
        return (self.uses @ self.weights).astype(np.float32).toarray()

    def first_mentions(self) -> np.ndarray:
        """The same, where a term counts in full in the first text that uses it, half in the second, and so on."""
        novelty = self.uses.sorted_indices()
        # The stored values run term by term, and within a term in the order of the texts.
        first_use = np.repeat(novelty.indptr[:-1], np.diff(novelty.indptr))
        earlier_uses = np.arange(novelty.nnz) - first_use
        novelty.data = 1 / (1 + earlier_uses)
        return (novelty @ self.weights).astype(np.float32).toarray()


def _presence(texts: Sequence[Terms], column_of: dict[str, int]) -> sparse.coo_array:
    """[text, term]: 1 where the text has the term."""
    rows = []
    columns = []
    for row, text in enumerate(texts):
        found = {column_of[term] for term in text if term in column_of}
        rows += [row] * len(found)
        columns += sorted(found)
    places = (np.array(rows, int), np.array(columns, int))
    return sparse.coo_array((np.ones(len(rows)), places), shape=(len(texts), len(column_of)))
