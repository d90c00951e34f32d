"""What an aligner is given. It holds no figure's place, so no aligner can use one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

Pair = tuple[int, int]  # a sentence's index and a picture's


@dataclass(frozen=True)
class Sentence:
    """`paragraph` is unique in the article, and `position` counts the sentences within it."""

    text: str
    paragraph: int
    position: int
    heading: str = ""


@dataclass(frozen=True)
class Picture:
    image: str
    name: str = ""
    caption: str = ""
    alt: str = ""


@dataclass
class Article:
    """A book's section, or an article that people have highlighted.

    `matched` are the true pairs. `shown` are all the pairs that people judged; citations have none.
    """

    title: str
    sentences: list[Sentence]
    pictures: list[Picture]
    matched: set[Pair] = field(default_factory=set)
    shown: set[Pair] = field(default_factory=set)
    number: int = 0  # its place in its book or ground truth

    @property
    def texts(self) -> list[str]:
        return [sentence.text for sentence in self.sentences]

    @property
    def images(self) -> list[str]:
        return [picture.image for picture in self.pictures]

    @property
    def captions(self) -> list[str]:
        """What the aligners read of each picture: its caption and its alt text."""
        return [one.caption if one.alt in one.caption else f"{one.caption} {one.alt}".strip() for one in self.pictures]


def merge(articles: Sequence[Article]) -> Article:
    """All the articles as one. A picture that several of them hold becomes one candidate."""
    whole = Article("", [], [])
    columns: dict[str, int] = {}
    for article in articles:
        for picture in article.pictures:
            if columns.setdefault(picture.image, len(columns)) == len(whole.pictures):
                whole.pictures.append(picture)
        first = len(whole.sentences)
        starts: dict[int, int] = {}  # Each paragraph is renamed after its first sentence, to stay unique.
        for at, sentence in enumerate(article.sentences, first):
            whole.sentences.append(replace(sentence, paragraph=starts.setdefault(sentence.paragraph, at)))
        for pairs, into in ((article.matched, whole.matched), (article.shown, whole.shown)):
            into.update((first + row, columns[article.pictures[column].image]) for row, column in pairs)
    return whole
