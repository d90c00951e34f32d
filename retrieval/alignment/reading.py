"""An article laid out for reading, with each picture beside the first sentence that it matches."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from retrieval.alignment.articles import Article, ArticlePicture, SentenceAndPicture
from retrieval.alignment.sources import Source
from retrieval.models.alignment import Analysis

COLOURS = 6  # as many as the stylesheet has


@dataclass
class NumberedPicture:
    picture: ArticlePicture
    number: int  # from 1; the cue that does not depend on colour

    @property
    def colour(self) -> int:
        return (self.number - 1) % COLOURS


@dataclass
class AlignedParagraph:
    heading: str  # empty unless it opens a subsection
    sentences: list[tuple[str, list[NumberedPicture]]] = field(default_factory=list)  # each with its matches
    pictures: list[NumberedPicture] = field(default_factory=list)  # those that are first matched here

    @property
    def text(self) -> str:
        return " ".join(sentence for sentence, _ in self.sentences)


def lay_out(
    article: Article, pairs: Collection[SentenceAndPicture]
) -> tuple[list[AlignedParagraph], list[ArticlePicture]]:
    """The paragraphs, and the pictures that match no sentence."""
    columns_of_row = defaultdict(list)
    for row, column in sorted(pairs):
        columns_of_row[row].append(column)

    paragraphs: dict[int, AlignedParagraph] = {}
    numbered: dict[int, NumberedPicture] = {}
    last_heading = ""
    for row, sentence in enumerate(article.sentences):
        new_heading = "" if sentence.heading == last_heading else sentence.heading
        last_heading = sentence.heading
        paragraph = paragraphs.setdefault(sentence.paragraph, AlignedParagraph(new_heading))
        matches = []
        for column in columns_of_row[row]:
            if column not in numbered:
                numbered[column] = NumberedPicture(article.pictures[column], len(numbered) + 1)
                paragraph.pictures.append(numbered[column])
            matches.append(numbered[column])
        paragraph.sentences.append((sentence.text, matches))

    unmatched = [picture for column, picture in enumerate(article.pictures) if column not in numbered]
    return list(paragraphs.values()), unmatched


def guessed_pairs(source: Source, number: int, method: str) -> set[SentenceAndPicture] | None:
    """What the method last chose in this article, or None if it has not been asked."""
    of_this_article = {"method": method, "article": number}
    of_all_articles = {"method": method, "article": None}
    newest_first = source.analyses.filter(kind=Analysis.Kind.GUESSES).order_by("-created").defer("result")
    for analysis in newest_first:
        if analysis.parameters in (of_this_article, of_all_articles):
            guesses = [guess for guess in analysis.result["guesses"] if guess["article"] == number]
            return {(guess["row"], guess["column"]) for guess in guesses if guess["chosen"]}
    return None
