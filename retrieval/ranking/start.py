"""Queueing rankings and evaluations. What the job would refuse is refused here, at once."""

from typing import Any

from enrich_site.errors import InputError
from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job, User
from retrieval.encoders.registry import check_encoder, find_encoder
from retrieval.models.books import Book, Figure
from retrieval.ranking.choosing import chosen_collections
from retrieval.training.learned import unseen_sections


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
    names = choices.get("encoders", ())
    for name in names:
        check_encoder(name)
    unseen_sections(book, [find_encoder(name) for name in names] or [find_encoder()])
    function = "retrieval.ranking.evaluation.evaluate_job"
    title = f"Evaluating methods on {book}"
    return enqueue(function, title, user=user, lane=Job.Lane.GPU, slug=book.slug, **choices)
