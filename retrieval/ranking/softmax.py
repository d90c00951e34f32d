"""The paper's sim(i, t): for a query t, the softmax over all pictures i of the logit scale times their cosine.

The matrix of all queries by all pictures can take many gigabytes, so it is never held whole.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from retrieval.encoders.arrays import top

BLOCK_BYTES = 768 * 2**20  # smaller blocks spend their time rereading the bank
BEST_PER_QUERY = 3


class BankSoftmax:
    """Scores queries in blocks, and remembers only each one's normaliser and best pictures."""

    def __init__(self, queries: np.ndarray, pictures: np.ndarray, scale: float) -> None:
        """`queries` [query, dimension] and `pictures` [picture, dimension] are unit vectors."""
        self.scaled_queries = queries * np.float32(scale)
        self.pictures = pictures
        # `sums` fills these in as it passes each query.
        self.log_normalisers = np.zeros(len(queries), np.float32)  # [query]
        self.best = np.zeros((len(queries), min(BEST_PER_QUERY, len(pictures))), int)  # [query, a few pictures]

    def sums(self, counts: Sequence[int]) -> Iterator[np.ndarray]:
        """For each count in turn, the sum [picture] of sim over that many of the next queries."""
        sims = self._sims()
        for count in counts:
            total = np.zeros(len(self.pictures), np.float32)
            for sim in islice(sims, count):
                total += sim
            yield total

    def sim(self, queries: slice, pictures: np.ndarray) -> np.ndarray:
        """[query, picture] for a few places in the bank, once `sums` has passed these queries."""
        logits = self.scaled_queries[queries] @ self.pictures[pictures].T
        return np.exp(logits - self.log_normalisers[queries, None])

    def _sims(self) -> Iterator[np.ndarray]:
        """sim [picture] for one query after another. Each lies in a buffer that later ones overwrite."""
        bytes_per_query = np.dtype(np.float32).itemsize * len(self.pictures)
        block_size = min(len(self.scaled_queries), max(1, BLOCK_BYTES // bytes_per_query))
        buffer = np.empty((block_size, len(self.pictures)), np.float32)
        for first in range(0, len(self.scaled_queries), block_size):
            block = self.scaled_queries[first : first + block_size]
            logits = np.matmul(block, self.pictures.T, out=buffer[: len(block)])  # [query of the block, picture]
            for query, row in enumerate(logits, start=first):
                self._softmax_in_place(query, row)
                yield row

    def _softmax_in_place(self, query: int, row: np.ndarray) -> None:
        """Turn one query's logits [picture] into sim. In place and a row at a time, it stays in the CPU's cache."""
        self.best[query] = top(row, BEST_PER_QUERY)
        peak = row[self.best[query, 0]]
        row -= peak
        np.exp(row, out=row)
        total = row.sum()
        row /= total
        self.log_normalisers[query] = peak + np.log(total)
