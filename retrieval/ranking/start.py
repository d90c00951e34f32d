"""Queueing rankings and evaluations. What the job would refuse is refused here, at once."""

from typing import Any

from enrich_site.errors import InputError
from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job, User
from retrieval.encoders.registry import check_encoder
from retrieval.models.books import Book, Figure
from retrieval.ranking.choosing import chosen_collections


def has_gold(book: Book) -> bool:
    return Figure.objects.filter(subsection__section__book=book).exists()


def start_ranking(book: Book, user: User, **choices: Any) -> Job:
    chosen_collections(choices.get("collections", ()))
    if "encoder" in choices:
        check_encoder(choices["encoder"])
    title = f"Ranking pictures for {book}"
    return enqueue("retrieval.ranking.rank.rank_job", title, user=user, lane=Job.Lane.GPU, slug=book.slug, **choices)


def start_evaluation(book: Book, user: User, **choices: Any) -> Job:
    if not has_gold(book):
        raise InputError(f"“{book}” has no figures of its own to compare with.")
    chosen_collections(choices.get("collections", ()))
    for name in choices.get("encoders", ()):
        check_encoder(name)
    function, title = "retrieval.ranking.evaluation.evaluate_job", f"Evaluating methods on {book}"
    return enqueue(function, title, user=user, lane=Job.Lane.GPU, slug=book.slug, **choices)
