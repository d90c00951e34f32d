"""Articles from the database: a book's sections with its citations, or a ground truth's matches."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from django.db.models import F, Min

from retrieval.alignment.articles import Article, ArticlePicture, Sentence
from retrieval.models.alignment import GroundTruth, Match
from retrieval.models.books import Book, Citation, Figure, Paragraph, Section
from retrieval.models.images import ORIGINAL_CAPTIONS, Entry
from retrieval.picture_text.store import stored_texts
from retrieval.ranking.bank import named_captions
from retrieval.text.plain import split_credit

Source = Book | GroundTruth
SentencePlace = tuple[int, int]  # its paragraph's primary key, and its position there
PROSE = ("text", "list")  # the kinds of paragraph that are made of sentences


def article_titles(source: Source) -> dict[int, str]:
    """The articles that have pictures, in reading order, by a number that `load_articles` takes."""
    if isinstance(source, Book):
        sections = source.sections.filter(subsections__figures__isnull=False).distinct()
        return {section.position: _title(section) for section in sections}
    firsts = source.matches.exclude(image=None).values("article").annotate(first=Min("pk")).order_by("first")
    return dict(enumerate(firsts.values_list("article", flat=True), 1))


def scorable_articles(source: Source, sample: int | None = None) -> list[int]:
    """The articles that hold a true pair, or a sample of them that is the same on every call."""
    if isinstance(source, Book):
        here = F("figure__subsection__section")
        cited = Citation.objects.filter(
            paragraph__subsection__section=here,
            paragraph__subsection__section__book=source,
            paragraph__kind__in=PROSE,
            bracketed=True,
        )
        numbers = sorted(set(cited.values_list("paragraph__subsection__section__position", flat=True)))
    else:
        titles = set(source.matches.filter(matched=True).values_list("article", flat=True))
        numbers = [number for number, title in article_titles(source).items() if title in titles]
    if sample and sample < len(numbers):
        return sorted(random.Random(0).sample(numbers, sample))
    return numbers


def load_articles(source: Source, numbers: Collection[int], scoring: bool = False) -> list[Article]:
    """The articles with these numbers. `scoring` is as in `section_articles`."""
    if isinstance(source, Book):
        return section_articles(list(source.sections.filter(position__in=numbers)), scoring)
    titles = {number: title for number, title in article_titles(source).items() if number in numbers}
    rows = defaultdict(list)
    for match in source.matches.filter(article__in=titles.values()).order_by("paragraph", "position", "pk"):
        rows[match.article].append(match)
    names = dict(Entry.objects.filter(image__matches__truth=source).order_by("-pk").values_list("image", "name"))
    # A file of true pairs alone does not say which pictures were on offer.
    lists_shown = source.matches.filter(matched=False, image__isnull=False).exists()
    return [_judged_article(number, rows[title], names, lists_shown) for number, title in titles.items()]


def section_articles(sections: Sequence[Section], scoring: bool = False) -> list[Article]:
    """An article for each section with text and figures, whose true pairs are its citations of those.

    Words such as "as the figure shows" give a sentence away, so `scoring` leaves those sentences out.
    """
    section_ids = [section.pk for section in sections]
    pictures = _pictures_of_sections(section_ids)
    cited_images, cites_in_words = _citations(section_ids)
    languages = dict(Section.objects.filter(pk__in=section_ids).values_list("pk", "book__language"))
    articles = {}
    for section in sections:
        articles[section.pk] = Article(
            _title(section), [], pictures.get(section.pk, []), number=section.position, language=languages[section.pk]
        )

    paragraphs = Paragraph.objects.filter(subsection__section__in=section_ids, kind__in=PROSE)
    paragraphs = paragraphs.order_by("subsection__position", "position")
    columns = ("subsection__section", "subsection__title", "pk", "text", "sentences")
    for section_id, heading, paragraph, text, spans in paragraphs.values_list(*columns):
        article = articles[section_id]
        for position, (start, end) in enumerate(spans):
            if scoring and (paragraph, position) in cites_in_words:
                continue
            row = len(article.sentences)
            article.sentences.append(Sentence(text[start:end], paragraph, position, heading))
            cited = cited_images.get((paragraph, position), set())
            for column, picture in enumerate(article.pictures):
                if picture.image in cited:
                    article.matched.add((row, column))
    return [article for article in articles.values() if article.sentences and article.pictures]


def _pictures_of_sections(section_ids: Sequence[int]) -> dict[int, list[ArticlePicture]]:
    """Each section's different pictures, in the order of their hashes, which says nothing about where they stand."""
    figures = Figure.objects.filter(subsection__section__in=section_ids).order_by("entry__image_id", "pk")
    columns = ("subsection__section", "entry__image", "entry__name", "caption", "entry__alt")
    texts = stored_texts(figures.values_list("entry__image", flat=True))
    by_hash: dict[int, dict[str, ArticlePicture]] = defaultdict(dict)
    for section_id, image, name, caption, alt in figures.values_list(*columns):
        picture = ArticlePicture(image, name, _without_credit(caption), alt, texts.get(image, ""))
        by_hash[section_id].setdefault(image, picture)
    return {section_id: list(pictures.values()) for section_id, pictures in by_hash.items()}


def _citations(section_ids: Sequence[int]) -> tuple[dict[SentencePlace, set[str]], set[SentencePlace]]:
    """The hashes that each sentence cites, and the sentences that cite a figure outside brackets."""
    citations = Citation.objects.filter(paragraph__subsection__section__in=section_ids)
    columns = ("paragraph", "sentence", "figure__entry__image", "bracketed")
    cited_images = defaultdict(set)
    cites_in_words = set()
    for paragraph, position, image, bracketed in citations.values_list(*columns):
        cited_images[paragraph, position].add(image)
        if not bracketed:
            cites_in_words.add((paragraph, position))
    return cited_images, cites_in_words


def _judged_article(number: int, matches: Sequence[Match], names: dict[str, str], lists_shown: bool) -> Article:
    """The article behind one title's matches. `names` holds pictures' names by hash."""
    texts = {(match.paragraph, match.position): match.text for match in matches}
    sentences = [Sentence(text, paragraph, position) for (paragraph, position), text in texts.items()]
    row_of = {place: row for row, place in enumerate(texts)}

    captions = dict(sorted((match.image_id, _without_credit(match.caption)) for match in matches if match.image_id))
    picture_texts = stored_texts(captions)
    pictures = []
    for image, caption in captions.items():
        pictures.append(ArticlePicture(image, names.get(image, image[:12]), caption, text=picture_texts.get(image, "")))
    column_of = {image: column for column, image in enumerate(captions)}

    verdicts = {}
    for match in matches:
        if match.image_id:
            row = row_of[match.paragraph, match.position]
            verdicts[row, column_of[match.image_id]] = match.matched
    return Article(
        matches[0].article,
        sentences,
        pictures,
        matched={pair for pair, matched in verdicts.items() if matched},
        shown=set(verdicts) if lists_shown else set(),
        number=number,
    )


def _title(section: Section) -> str:
    """Every chapter may have an unnumbered "Introduction"."""
    return f"{section.chapter}: {section}" if section.chapter and not section.number else str(section)


def _without_credit(caption: str) -> str:
    text, _ = split_credit(caption)
    return text


def with_captions(articles: Iterable[Article], caption_set: str) -> list[Article]:
    """The articles with another set's captions; the set `""` has none."""
    if caption_set == ORIGINAL_CAPTIONS:
        return list(articles)
    captions = named_captions(caption_set)
    described = []
    for article in articles:
        pictures = []
        for picture in article.pictures:
            pictures.append(replace(picture, caption=captions.get(picture.image, ""), alt=""))
        described.append(replace(article, pictures=pictures))
    return described
