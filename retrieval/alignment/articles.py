"""What an aligner is given. It holds no figure's place, so no aligner can use one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from retrieval.ranking.descriptions import caption_with_alt

# Their indexes in an article, which are also the row and the column of their score.
SentenceAndPicture = tuple[int, int]


@dataclass(frozen=True)
class Sentence:
    """`paragraph` is unique in the article, and `position` counts the sentences within it."""

    text: str
    paragraph: int
    position: int
    heading: str = ""


@dataclass(frozen=True)
class ArticlePicture:
    image: str  # hash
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
    pictures: list[ArticlePicture]
    matched: set[SentenceAndPicture] = field(default_factory=set)
    shown: set[SentenceAndPicture] = field(default_factory=set)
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
        return [caption_with_alt(picture.caption, picture.alt) for picture in self.pictures]


def any_caption(articles: Sequence[Article]) -> bool:
    return any(any(article.captions) for article in articles)


def merge(articles: Sequence[Article]) -> Article:
    """All the articles as one. A picture that several of them hold becomes one candidate."""
    whole = Article("", [], [])
    column_of: dict[str, int] = {}
    for article in articles:
        for picture in article.pictures:
            if picture.image not in column_of:
                column_of[picture.image] = len(whole.pictures)
                whole.pictures.append(picture)

        first_row = len(whole.sentences)
        first_rows: dict[int, int] = {}  # Each paragraph is renamed after its first sentence, to stay unique.
        for row, sentence in enumerate(article.sentences, first_row):
            paragraph = first_rows.setdefault(sentence.paragraph, row)
            whole.sentences.append(replace(sentence, paragraph=paragraph))

        columns = [column_of[image] for image in article.images]
        whole.matched.update((first_row + row, columns[column]) for row, column in article.matched)
        whole.shown.update((first_row + row, columns[column]) for row, column in article.shown)
    return whole
