"""Cutting text into windows of whole words that fit an encoder."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import accumulate

Span = tuple[int, int]
CountTokens = Callable[[list[str]], list[int]]

# A word with the space before it. The length limit also cuts scripts that are written without spaces.
WORD = re.compile(r"(?P<space>\s*)(?:[!-\u024f]{1,24}|\S)")


def cut_windows(text: str, count_tokens: CountTokens, limit: int, overlap: float = 0) -> list[Span]:
    """Spans of at most `limit` tokens that cover every word and overlap by the given share."""
    words = list(WORD.finditer(text))
    if not words:
        return []
    token_counts = count_tokens([word.group() for word in words])
    tokens_before = [0, *accumulate(token_counts)]  # for each word, and for the end
    stride = round(limit * (1 - overlap))  # tokens from one window's start to the next one's
    spans: list[Span] = []
    first = 0
    while True:
        # The window holds words[first:stop]: as many as fit, and at least one.
        start = words[first].end("space")
        stop = bisect_right(tokens_before, tokens_before[first] + limit) - 1
        stop = max(stop, first + 1)
        # A word can take more tokens at the start of a text than after a space.
        while stop > first + 1:
            [tokens] = count_tokens([text[start : words[stop - 1].end()]])
            if tokens <= limit:
                break
            stop -= 1
        spans.append((start, words[stop - 1].end()))
        if stop == len(words):
            return spans

        # The next window moves on by at least one word, and skips none.
        following = bisect_left(tokens_before, tokens_before[first] + stride)
        first = max(first + 1, min(following, stop))
