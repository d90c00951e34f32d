"""Starting, finding and downloading analyses. Light enough for the web process."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from enrich_site.errors import InputError
from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job, User
from retrieval.alignment.methods import CAPTION_METHODS, METHODS
from retrieval.alignment.sources import Source, article_titles, scorable_articles
from retrieval.models.alignment import Analysis, GroundTruth
from retrieval.models.books import Book

Kind = Analysis.Kind
GUESS_COLUMNS = ("image", "rank", "sentence", "score")
CELL_COLUMNS = (
    *("method", "captions", "direction", "measure", "level", "sentences"),
    *("value", "low", "high", "chance", "candidates", "queries"),
)


def truths_of(user: User) -> QuerySet[GroundTruth]:
    return user.ground_truths.order_by("-updated")


def analyses_of(user: User) -> QuerySet[Analysis]:
    return Analysis.objects.filter(Q(truth=None) | Q(truth__in=truths_of(user))).order_by("-created")


def start_guesses(source: Source, user: User, method: str, article: int | None = None) -> Job:
    """Align one article, or all."""
    if article is not None and article not in article_titles(source):
        raise InputError(f"{source} has no article {article} with pictures.")
    return _start(Kind.GUESSES, f"Align {source} with {METHODS[method]}", source, user, method=method, article=article)


def start_evaluation(
    source: Source, user: User, methods: Sequence[str], caption_sets: Sequence[str], sample: int | None = None
) -> Job:
    _require_truth(source)
    if not caption_sets and set(methods) & set(CAPTION_METHODS):
        raise InputError("SBERT and MCSE read captions. Choose a caption set.")
    chosen = {"methods": [name for name in METHODS if name in methods], "caption_sets": [*dict.fromkeys(caption_sets)]}
    return _start(Kind.EVALUATION, f"Evaluate aligners on {source}", source, user, **chosen, sample=sample)


def start_language(source: Source, user: User, caption_sets: Sequence[str], sample: int | None = None) -> Job:
    _require_truth(source)
    sets = [*dict.fromkeys(caption_sets)]
    return _start(Kind.LANGUAGE, f"Compare the language of {source}", source, user, caption_sets=sets, sample=sample)


def _require_truth(source: Source) -> None:
    if not scorable_articles(source):
        lacks = "cites no figure in brackets" if isinstance(source, Book) else "has no matched sentence yet"
        raise InputError(f"{source} {lacks}, so there is nothing to compare with.")


def _start(kind: str, title: str, source: Source, user: User, **parameters: Any) -> Job:
    owner = {"book_id" if isinstance(source, Book) else "truth_id": source.pk}
    function = "retrieval.alignment.jobs.analyse"
    return enqueue(function, title, user=user, lane=Job.Lane.GPU, kind=kind, owner=owner, parameters=parameters)


def as_table(analysis: Analysis) -> tuple[Sequence[str], Iterator[Sequence[object]]]:
    """The whole result as a CSV's header and rows."""
    if analysis.kind == Kind.LANGUAGE:
        return ("kind", "item", "group", "other_group", "measure", "value"), _language_rows(analysis.result)
    columns, key = (GUESS_COLUMNS, "guesses") if analysis.kind == Kind.GUESSES else (CELL_COLUMNS, "cells")
    return columns, ([row[column] for column in columns] for row in analysis.result[key])


def _language_rows(result: dict[str, Any]) -> Iterator[Sequence[object]]:
    names = [group["name"] for group in result["groups"]]
    for group in result["groups"]:
        yield from (("size", "", group["name"], "", key, group[key]) for key in ("texts", "unique", "tokens"))
    for row in result["tags"]:
        tag = row["kind"], row["tag"]
        yield from ((*tag, name, "", "per_token", rate) for name, rate in zip(names, row["rates"], strict=True))
        yield from ((*tag, "", "", f"kruskal_{key}", row[key]) for key in ("h", "p", "p_holm"))
        yield from ((*tag, names[pair["more"]], names[pair["less"]], "tukey_p", pair["p"]) for pair in row["pairs"])
    for name, points in zip(names, result["points"], strict=True):
        for number, point in enumerate(points, 1):
            yield from (("t-SNE", number, name, "", axis, value) for axis, value in zip("xy", point, strict=True))
