"""Cutting text into windows of whole words that fit an encoder."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import accumulate

Span = tuple[int, int]
CountTokens = Callable[[list[str]], list[int]]

# The length limit also cuts scripts that are written without spaces.
WORD = re.compile(r"(\s*)(?:[!-\u024f]{1,24}|\S)")


def cut_windows(text: str, count_tokens: CountTokens, limit: int, overlap: float = 0) -> list[Span]:
    """Spans of at most `limit` tokens that cover every word and overlap by the given share."""
    words = list(WORD.finditer(text))
    if not words:
        return []
    before = [0, *accumulate(count_tokens([word[0] for word in words]))]
    spans: list[Span] = []
    first = 0
    while True:
        start = words[first].end(1)
        stop = max(bisect_right(before, before[first] + limit) - 1, first + 1)
        # A word can take more tokens at the start of a text than after a space.
        while stop > first + 1 and count_tokens([text[start : words[stop - 1].end()]])[0] > limit:
            stop -= 1
        spans.append((start, words[stop - 1].end()))
        if stop == len(words):
            return spans
        following = bisect_left(before, before[first] + round(limit * (1 - overlap)))
        first = max(first + 1, min(following, stop))
