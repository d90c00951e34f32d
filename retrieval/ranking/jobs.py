"""Rankings and evaluations as jobs. What a job would refuse is refused when it is queued, at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.jobs.result_files import save_result_file
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from retrieval.books.parts import book_and_part
from retrieval.encoders.registry import check_encoder, find_encoders
from retrieval.models.books import Book
from retrieval.models.images import ORIGINAL_CAPTIONS
from retrieval.ranking.choosing import chosen_collections, has_gold
from retrieval.ranking.learned import unseen_sections
from retrieval.ranking.methods import DEFAULT_METHOD, DEFAULT_TOP


@dataclass(frozen=True, kw_only=True)
class RankingResult(Result):
    result_file: str  # holds `rows`, which the API adds to this job's result


@dataclass(frozen=True, kw_only=True)
class EvaluationResult(Result):
    evaluation: int  # its id


def queue_ranking(book: Book, user: User, **choices: Any) -> Job:
    """`choices` are the optional arguments of `rank`."""
    chosen_collections(choices.get("collections", ()))
    if "encoder" in choices:
        check_encoder(choices["encoder"])
    sections = book.sections.filter(key__in=choices.get("sections", ()))
    return rank.enqueue(f"Ranking pictures for {book_and_part(book, sections)}", user, slug=book.slug, **choices)


@job("ranking.rank", lane=Job.Lane.GPU)
def rank(
    progress: Progress,
    *,
    slug: str,
    method: str = DEFAULT_METHOD,
    count: int = DEFAULT_TOP,
    sections: Sequence[str] = (),
    collections: Sequence[str] = (),
    caption_set: str = ORIGINAL_CAPTIONS,
    encoder: str | None = None,
) -> RankingResult:
    from retrieval.ranking.rank import rank_book  # imports NumPy

    ranking = rank_book(slug, method, count, sections, collections, caption_set, encoder, progress)
    rows = [row._asdict() for row in ranking]
    return RankingResult(
        message="The ranking is ready; the API returns it with this job.",
        result_file=save_result_file({"rows": rows}),
    )


def queue_evaluation(book: Book, user: User, **choices: Any) -> Job:
    """`choices` are the arguments of `evaluate`, but for the slug."""
    if not has_gold(book):
        raise InputError(f"“{book}” has no figures of its own to compare with.")
    chosen_collections(choices.get("collections", ()))
    encoder_names = choices.get("encoders", ())
    for name in encoder_names:
        check_encoder(name)
    unseen_sections(book, find_encoders(encoder_names))
    return evaluate.enqueue(f"Evaluating methods on {book}", user, slug=book.slug, **choices)


@job("ranking.evaluate", lane=Job.Lane.GPU)
def evaluate(
    progress: Progress,
    *,
    slug: str,
    methods: Sequence[str],
    encoders: Sequence[str] = (),
    sample: int | None = None,
    collections: Sequence[str] = (),
    caption_set: str = ORIGINAL_CAPTIONS,
) -> EvaluationResult:
    from retrieval.ranking.evaluation import evaluate_book  # imports NumPy

    evaluation = evaluate_book(slug, methods, encoders, sample, collections, caption_set, progress)
    return EvaluationResult(
        message="The evaluation is ready.", url=evaluation.get_absolute_url(), evaluation=evaluation.pk
    )
