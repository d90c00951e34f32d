from django.db.models import QuerySet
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
from retrieval.ranking.forms import EvaluationForm
from retrieval.ranking.jobs import queue_evaluation
from retrieval.ranking.learned import encoders_scored_on_their_training
from retrieval.ranking.methods import method_named

HEADLINE = {"p_at_1": "P@1", "gain": "Gain in P@1", "mrr": "MRR", "r_at_5": "R@5", "r_at_20": "R@20"}
PAPER_TABLE = {
    **{f"{kind}_at_{k}": f"{kind}@{k}".upper() for kind in "pr" for k in (1, 5, 20, 100, "r")},
    "gold_rank": "Gold rank",
}


def evaluations_of(slug: str) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(book__slug=slug).select_related("book")


@researcher_only
def evaluate(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    book = book_or_404(slug)
    evaluations = evaluations_of(slug)
    shown = get_object_or_404(evaluations, pk=pk) if pk else evaluations.first()
    form = EvaluationForm(request.POST if request.method == "POST" else None, like=shown)
    if form.is_valid():
        try:
            return redirect(queue_evaluation(book, user_of(request), **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    rows = [
        row
        | {"label": method_named(row["method"]).label}
        | {"headline": [(name, row[name]) for name in HEADLINE], "paper": [row[name][0] for name in PAPER_TABLE]}
        for row in (shown.rows if shown else ())
    ]
    context = {
        "book": book,
        "has_gold": has_gold(book),
        "form": form,
        "shown": shown,
        "rows": rows,
        "inflated": encoders_scored_on_their_training(shown) if shown else [],
        "headline": HEADLINE.values(),
        "paper_table": PAPER_TABLE.values(),
        "others": evaluations.exclude(pk=shown.pk)[:20] if shown else (),
    }
    return render(request, "retrieval/ranking/evaluate.html", context)


@require_GET
@researcher_only
def evaluation_csv(request: HttpRequest, slug: str, pk: int) -> HttpResponseBase:
    evaluation = get_object_or_404(evaluations_of(slug), pk=pk)
    header = ("method", "encoder", "metric", "mean", "low", "high", "settings")
    rows = []
    for row in evaluation.rows:
        for metric in HEADLINE | PAPER_TABLE:
            rows.append((row["method"], row["encoder"], metric, *row[metric], evaluation.description))
    return csv_response(f"{slug}-evaluation-{pk}.csv", header, rows)
