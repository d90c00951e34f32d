"""The paper's sim(i, t), a softmax over the whole bank, without ever holding queries x pictures."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from retrieval.encoders.arrays import top

BLOCK_BYTES = 768 * 2**20  # smaller blocks spend their time rereading the bank
BEST_PER_QUERY = 3


class BankSoftmax:
    """Scores queries in blocks, and remembers only each one's normaliser and best pictures."""

    def __init__(self, queries: np.ndarray, images: np.ndarray, scale: float) -> None:
        self.queries = queries * np.float32(scale)
        self.images = images
        self.log_normalisers = np.zeros(len(queries), np.float32)
        self.best = np.zeros((len(queries), min(BEST_PER_QUERY, len(images))), int)

    def sums(self, sizes: Sequence[int]) -> Iterator[np.ndarray]:
        """For each run of that many queries, the sum of their sim for every picture."""
        rows = self._rows()
        for size in sizes:
            total = np.zeros(len(self.images), np.float32)
            for row in islice(rows, size):
                total += row
            yield total

    def sim(self, queries: slice, images: np.ndarray) -> np.ndarray:
        """[query, picture] for a few pictures, once `sums` has passed these queries."""
        return np.exp(self.queries[queries] @ self.images[images].T - self.log_normalisers[queries, None])

    def _rows(self) -> Iterator[np.ndarray]:
        height = min(len(self.queries), max(1, BLOCK_BYTES // (4 * len(self.images))))
        buffer = np.empty((height, len(self.images)), np.float32)
        for start in range(0, len(self.queries), height):
            block = self.queries[start : start + height]
            # Row by row and in place, so that each stays in the processor's cache.
            for at, row in enumerate(np.matmul(block, self.images.T, out=buffer[: len(block)]), start):
                self.best[at] = top(row, BEST_PER_QUERY)
                peak = row[self.best[at, 0]]
                row -= peak
                total = np.exp(row, out=row).sum()
                self.log_normalisers[at] = peak + np.log(total)
                row /= total
                yield row
