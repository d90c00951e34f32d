from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET

from enrich_site.access import researcher_only, user_of
from enrich_site.downloads import csv_response
from enrich_site.errors import InputError
from retrieval.books.queries import book_or_404
from retrieval.models.evaluations import Evaluation
from retrieval.ranking.choosing import has_gold
from retrieval.ranking.forms import RankingEvaluationForm
from retrieval.ranking.jobs import queue_evaluation
from retrieval.ranking.learned import encoders_scored_on_their_training
from retrieval.ranking.methods import method_named
from retrieval.ranking.verdicts import evaluation_verdict

# The columns of the page's two tables: each metric with its label.
HEADLINE = {"p_at_1": "P@1", "gain": "Gain in P@1", "mrr": "MRR", "r_at_5": "R@5", "r_at_20": "R@20"}
PAPER_TABLE = {
    "p_at_1": "P@1",
    "p_at_5": "P@5",
    "p_at_20": "P@20",
    "p_at_100": "P@100",
    "p_at_r": "P@R",
    "r_at_1": "R@1",
    "r_at_5": "R@5",
    "r_at_20": "R@20",
    "r_at_100": "R@100",
    "r_at_r": "R@R",
    "gold_rank": "Gold rank",
}
MOST_OTHERS = 20


@researcher_only
def evaluate(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    """One of a book's evaluations, by default the newest, beside the form for another."""
    book = book_or_404(slug)
    evaluations = Evaluation.objects.of_book(slug)
    shown = get_object_or_404(evaluations, pk=pk) if pk else evaluations.first()
    form = RankingEvaluationForm(request.POST if request.method == "POST" else None, like=shown)
    if form.is_valid():
        try:
            return redirect(queue_evaluation(book, user_of(request), **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    context: dict[str, Any] = {"book": book, "has_gold": has_gold(book), "form": form, "shown": shown}
    if shown:
        context["verdict"] = evaluation_verdict(shown)
        context["rows"] = [_table_row(row) for row in shown.rows]
        context["headline"] = HEADLINE.values()
        context["paper_table"] = PAPER_TABLE.values()
        context["inflated"] = encoders_scored_on_their_training(shown)
        context["others"] = evaluations.exclude(pk=shown.pk)[:MOST_OTHERS]
    return render(request, "retrieval/ranking/evaluate.html", context)


def _table_row(row: dict[str, Any]) -> dict[str, Any]:
    """What the two tables show of one of `Evaluation.rows`."""
    headline = []
    for metric, label in HEADLINE.items():
        mean, low, high = row[metric]
        headline.append({"label": label, "is_gain": metric == "gain", "mean": mean, "low": low, "high": high})
    return {
        "label": method_named(row["method"]).label,
        "encoder": row["encoder"],
        "baseline": row["baseline"],
        "headline": headline,
        "paper_means": [(label, row[metric][0]) for metric, label in PAPER_TABLE.items()],
    }


@require_GET
@researcher_only
def evaluation_csv(request: HttpRequest, slug: str, pk: int) -> HttpResponseBase:
    evaluation = get_object_or_404(Evaluation.objects.of_book(slug), pk=pk)
    header = ("method", "encoder", "metric", "mean", "low", "high", "settings")
    rows = []
    for row in evaluation.rows:
        for metric in HEADLINE | PAPER_TABLE:
            mean, low, high = row[metric]
            rows.append((row["method"], row["encoder"], metric, mean, low, high, evaluation.description))
    return csv_response(f"{slug}-evaluation-{pk}.csv", header, rows)
