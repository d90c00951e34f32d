"""The aligners, one a module. `retrieval.alignment.methods` lists them."""

from collections.abc import Callable, Sequence

from django.utils.module_loading import import_string

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.alignment.aligners.base import Aligner, Alignment, with_references
from retrieval.alignment.articles import Article
from retrieval.alignment.methods import ALIGNERS, aligner_entry
from retrieval.alignment.refits import check_aligner
from retrieval.models.refits import Refit

MOST_PAIRS = 15_000_000  # of a sentence and a picture in one article: they are all in memory at once


def load_aligner(method: str, articles: Sequence[Article], progress: Progress = SILENT) -> Aligner:
    """The aligner of this name, ready for these articles and for any other made of their sentences and pictures."""
    if method not in ALIGNERS:
        check_aligner(method)
    for article in articles:
        if len(article.sentences) * len(article.pictures) > MOST_PAIRS:
            raise InputError(f"“{article.title}” has over {MOST_PAIRS:,} pairs of a sentence and a picture. Divide it.")
    aligner_class = import_string(aligner_entry(method).path)
    if method in ALIGNERS:
        return aligner_class(articles, progress)
    refit = Refit.objects.named(Refit.Kind.ALIGNER, method)
    return aligner_class(articles, progress, weights=refit.weights)


def chooser(method: str, articles: Sequence[Article], progress: Progress = SILENT) -> Callable[[Article], Alignment]:
    """A function that decides, for any of these articles, which sentences each picture gets."""
    references = [with_references(article) for article in articles]
    return load_aligner(method, [*articles, *references], progress).choose
