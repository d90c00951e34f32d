"""What an aligner is given. It holds no figure's place, so no aligner can use one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from retrieval.ranking.descriptions import caption_with_alt
from retrieval.text.languages import main_language
from retrieval.text.plain import split_sentences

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
    text: str = ""  # what has been read in it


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
    language: str = ""  # if its source states one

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

    @cached_property
    def text_language(self) -> str:
        """The stated language, or else that of the sentences. "" if they are too few to tell."""
        return self.language or main_language(self.texts)

    @property
    def openings(self) -> list[str]:
        """The first sentence of each picture's caption, which mostly names its subject; or else its alt text."""
        openings = []
        for picture in self.pictures:
            sentences = split_sentences(picture.caption, self.text_language)
            if sentences:
                start, end = sentences[0]
                openings.append(picture.caption[start:end])
            else:
                openings.append(picture.alt)
        return openings


def languages_of(articles: Sequence[Article]) -> set[str]:
    """The languages of the articles' text, and that of most of their captions."""
    captions = []
    for article in articles:
        captions += article.captions
    return {article.text_language for article in articles} | {main_language(captions)}


def any_caption(articles: Sequence[Article]) -> bool:
    return any(any(article.captions) for article in articles)


def merge(articles: Sequence[Article]) -> Article:
    """All the articles as one. A picture that several of them hold becomes one candidate."""
    whole = Article("", [], [])
    column_of: dict[str, int] = {}
    for article in articles:
        whole.language = whole.language or article.language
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
