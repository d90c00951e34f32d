"""Articles from the database: a book's sections with its citations, or a ground truth's matches."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from django.db.models import F, Min

from retrieval.alignment.articles import Article, Picture, Sentence
from retrieval.models.alignment import GroundTruth, Match
from retrieval.models.books import Book, Citation, Figure, Paragraph, Section
from retrieval.models.images import ORIGINAL_CAPTIONS, Entry
from retrieval.ranking.bank import named_captions

Source = Book | GroundTruth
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
    return sorted(random.Random(0).sample(numbers, sample)) if sample and sample < len(numbers) else numbers


def load_articles(source: Source, numbers: Collection[int], scoring: bool = False) -> list[Article]:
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
    in_sections = {"subsection__section__in": [section.pk for section in sections]}
    pictures: dict[int, dict[str, Picture]] = defaultdict(dict)
    # The order of the hashes says nothing about where a figure stands.
    figures = Figure.objects.filter(**in_sections).order_by("entry__image_id", "pk")
    columns = ("subsection__section", "entry__image", "entry__name", "caption", "entry__alt")
    for section, image, name, caption, alt in figures.values_list(*columns):
        pictures[section].setdefault(image, Picture(image, name, _without_credit(caption), alt))
    cited, given_away = defaultdict(set), set()
    citations = Citation.objects.filter(paragraph__subsection__section__in=[section.pk for section in sections])
    for pk, at, image, bracketed in citations.values_list("paragraph", "sentence", "figure__entry__image", "bracketed"):
        cited[pk, at].add(image)
        if scoring and not bracketed:
            given_away.add((pk, at))
    articles = {one.pk: Article(_title(one), [], [*pictures[one.pk].values()], number=one.position) for one in sections}
    paragraphs = Paragraph.objects.filter(**in_sections, kind__in=PROSE).order_by("subsection__position", "position")
    for section, heading, pk, text, spans in paragraphs.values_list(
        "subsection__section", "subsection__title", "pk", "text", "sentences"
    ):
        article = articles[section]
        for at, (start, end) in enumerate(spans):
            if (pk, at) not in given_away:
                shown = (n for n, picture in enumerate(article.pictures) if picture.image in cited.get((pk, at), ()))
                article.matched.update((len(article.sentences), column) for column in shown)
                article.sentences.append(Sentence(text[start:end], pk, at, heading))
    return [article for article in articles.values() if article.sentences and article.pictures]


def _judged_article(number: int, matches: Sequence[Match], names: dict[str, str], lists_shown: bool) -> Article:
    texts = {(match.paragraph, match.position): match.text for match in matches}
    captions = dict(sorted((match.image_id, _without_credit(match.caption)) for match in matches if match.image_id))
    rows, columns = {place: at for at, place in enumerate(texts)}, {image: at for at, image in enumerate(captions)}
    verdicts = {(rows[m.paragraph, m.position], columns[m.image_id]): m.matched for m in matches if m.image_id}
    return Article(
        matches[0].article,
        [Sentence(text, *place) for place, text in texts.items()],
        [Picture(image, names.get(image, image[:12]), caption) for image, caption in captions.items()],
        matched={pair for pair, matched in verdicts.items() if matched},
        shown=set(verdicts) if lists_shown else set(),
        number=number,
    )


def _title(section: Section) -> str:
    """Every chapter may have an unnumbered "Introduction"."""
    return f"{section.chapter}: {section}" if section.chapter and not section.number else str(section)


def _without_credit(caption: str) -> str:
    from retrieval.books.text import split_credit

    return split_credit(caption)[0]


def with_captions(articles: Iterable[Article], caption_set: str) -> list[Article]:
    """The articles with another set's captions; the set `""` has none."""
    if caption_set == ORIGINAL_CAPTIONS:
        return list(articles)
    captions = named_captions(caption_set)
    return [
        replace(
            article, pictures=[Picture(one.image, one.name, captions.get(one.image, "")) for one in article.pictures]
        )
        for article in articles
    ]
