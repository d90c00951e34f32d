"""Everyone's spans on one text."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from annotation.tasks.spans import Span, overlaps


class Stretch(NamedTuple):
    text: str
    raters: tuple[int, ...]  # who marked it, numbered from 1


def stretches(text: str, start: int, end: int, answers: Sequence[Sequence[Span]]) -> list[Stretch]:
    """Cut `text[start:end]` wherever someone's span begins or ends."""
    cuts = sorted({start, end, *(at for spans in answers for span in spans for at in span if start < at < end)})
    return [
        Stretch(text[left:right], tuple(n for n, spans in enumerate(answers, 1) if overlaps((left, right), spans)))
        for left, right in pairwise(cuts)
    ]
