"""Everyone's spans on one text."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from annotation.tasks.spans import TextSpan, overlaps


class Stretch(NamedTuple):
    text: str
    raters: tuple[int, ...]  # who marked it, numbered from 1


def stretches(text: str, start: int, end: int, answers: Sequence[Sequence[TextSpan]]) -> list[Stretch]:
    """Cut `text[start:end]` wherever someone's span begins or ends."""
    cuts = {start, end}
    for spans in answers:
        for span in spans:
            cuts.update(offset for offset in span if start < offset < end)

    found = []
    for left, right in pairwise(sorted(cuts)):
        raters = [number for number, spans in enumerate(answers, 1) if overlaps((left, right), spans)]
        found.append(Stretch(text[left:right], tuple(raters)))
    return found
