"""An article laid out for reading, with each picture beside the first sentence that it matches."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from retrieval.alignment.articles import Article, Pair, Picture
from retrieval.alignment.sources import Source
from retrieval.models.alignment import Analysis

COLOURS = 6  # as many as the stylesheet has


@dataclass
class Shown:
    picture: Picture
    number: int  # the cue that does not depend on colour
    colour: int


@dataclass
class Passage:
    heading: str
    sentences: list[tuple[str, list[Shown]]] = field(default_factory=list)
    pictures: list[Shown] = field(default_factory=list)


def lay_out(article: Article, pairs: Collection[Pair]) -> tuple[list[Passage], list[Picture]]:
    """The paragraphs, and the pictures that match no sentence."""
    columns = defaultdict(list)
    for row, column in sorted(pairs):
        columns[row].append(column)
    passages: dict[int, Passage] = {}
    shown: dict[int, Shown] = {}
    heading = ""
    for row, sentence in enumerate(article.sentences):
        passage = passages.setdefault(sentence.paragraph, Passage(sentence.heading * (sentence.heading != heading)))
        heading = sentence.heading
        for column in columns[row]:
            if column not in shown:
                shown[column] = Shown(article.pictures[column], len(shown) + 1, len(shown) % COLOURS)
                passage.pictures.append(shown[column])
        passage.sentences.append((sentence.text, [shown[column] for column in columns[row]]))
    return list(passages.values()), [picture for at, picture in enumerate(article.pictures) if at not in shown]


def guessed_pairs(source: Source, number: int, method: str) -> set[Pair] | None:
    """What the method last chose in this article, or None if it has not been asked."""
    asked = [{"method": method, "article": article} for article in (number, None)]
    for analysis in source.analyses.filter(kind=Analysis.Kind.GUESSES).order_by("-created").defer("result"):
        if analysis.parameters in asked:
            guesses = analysis.result["guesses"]
            return {(each["row"], each["column"]) for each in guesses if each["article"] == number and each["chosen"]}
    return None
