"""Refitted aligners, beside the built-in ones, and what they have learned from. Light enough for forms."""

from collections.abc import Iterator, Sequence
from itertools import product

from enrich_site.errors import InputError
from retrieval.alignment.articles import Article
from retrieval.alignment.methods import METHODS
from retrieval.models.refits import Refit, RefitQuerySet, mark_of


def refitted_aligners() -> RefitQuerySet:
    return Refit.objects.offered(Refit.Kind.ALIGNER)


def aligner_choices() -> dict[str, str]:
    """The label of every aligner that can be chosen, by its name."""
    choices = dict(METHODS)
    for refit in refitted_aligners().defer("seen"):
        choices[refit.name] = refit.label
    return choices


def check_aligner(name: str) -> None:
    """Refuses a name that is not among the choices."""
    choices = aligner_choices()
    if name not in choices:
        raise InputError(f"There is no method “{name}”. Choose from: {', '.join(choices)}.")


def marks_of_matches(article: Article) -> set[str]:
    """For `Refit.seen`. They are the same in any book or ground truth that has these sentences and pictures."""
    texts = article.texts
    images = article.images
    return {mark_of(texts[row], images[column]) for row, column in article.matched}


def unseen_articles(articles: Sequence[Article], methods: Sequence[str]) -> list[Article]:
    """The articles in which no refit among these methods has learned a match. Refuses if there is none."""
    unseen = list(articles)
    for refit in refitted_aligners().filter(name__in=methods):
        unseen = [article for article in unseen if not refit.has_learned(_marks_of_all_pairs(article))]
        if articles and not unseen:
            raise InputError(
                f"“{refit}” has learned from these articles, so its score on them would be too high. "
                "Its page under Training has its held-out gain. Evaluate it on other articles."
            )
    return unseen


def _marks_of_all_pairs(article: Article) -> Iterator[str]:
    for text, image in product(article.texts, article.images):
        yield mark_of(text, image)
