"""Our aligner's opinion of paragraph-picture pairs, for campaigns. Call these in a job: they load models."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from enrich_site.progress import SILENT, Progress
from retrieval.alignment.aligners import chooser
from retrieval.alignment.articles import Sentence
from retrieval.alignment.methods import DEFAULT_METHOD
from retrieval.alignment.sources import section_articles
from retrieval.models.books import Figure, Paragraph, Section

ParagraphImage = tuple[int, str]  # a paragraph's primary key and a picture's hash


def _pairs(sections: Sequence[Section], progress: Progress) -> Iterator[tuple[Sentence, str, float, bool]]:
    """Every sentence with every picture of its section, their probability, and whether they match."""
    articles = section_articles(sections)
    choose = chooser(DEFAULT_METHOD, articles, progress)
    for article in progress.track(articles, "Aligning"):
        scores, chosen = choose(article)
        for row, sentence in enumerate(article.sentences):
            for column, picture in enumerate(article.pictures):
                yield sentence, picture.image, float(scores[row, column]), bool(chosen[row, column])


def score_pairs(sections: Sequence[Section], progress: Progress = SILENT) -> dict[ParagraphImage, float]:
    """For each paragraph and figure of a section, how many of its sentences are expected to match."""
    paragraphs = Paragraph.objects.filter(subsection__section__in=sections)
    paragraphs_of_section = defaultdict(list)
    for section, paragraph in paragraphs.values_list("subsection__section", "pk"):
        paragraphs_of_section[section].append(paragraph)

    scores = {}
    figures = Figure.objects.filter(subsection__section__in=sections)
    for section, image in figures.values_list("subsection__section", "entry__image"):
        for paragraph in paragraphs_of_section[section]:
            scores[paragraph, image] = 0.0
    for sentence, image, probability, _ in _pairs(sections, progress):
        scores[sentence.paragraph, image] += probability
    return scores


def guess_sentences(sections: Sequence[Section], progress: Progress = SILENT) -> dict[ParagraphImage, list[int]]:
    """The sentences that probably match, by their place in the paragraph. A pair without any is left out."""
    guesses: dict[ParagraphImage, list[int]] = {}
    for sentence, image, _, is_chosen in _pairs(sections, progress):
        if is_chosen:
            guesses.setdefault((sentence.paragraph, image), []).append(sentence.position)
    return guesses
