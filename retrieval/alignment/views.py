from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from enrich_site.access import researcher_only, user_of
from enrich_site.errors import InputError
from retrieval.alignment import jobs, report
from retrieval.alignment.downloads import analysis_csv
from retrieval.alignment.forms import AlignerEvaluationForm, LanguageForm, MatchImportForm
from retrieval.alignment.methods import DEFAULT_METHOD, aligner_entry
from retrieval.alignment.queries import analyses_of, truths_of
from retrieval.alignment.reading import guessed_pairs, lay_out
from retrieval.alignment.refits import aligner_choices
from retrieval.alignment.sources import Source, article_titles, load_articles, scorable_articles
from retrieval.alignment.verdicts import evaluation_verdict
from retrieval.books.queries import book_or_404, current_books
from retrieval.models.alignment import Analysis
from retrieval.models.books import Book

PEOPLE = "people"
ARTICLES_PER_PAGE = 100
RESULTS_LISTED = 20


def _source(request: HttpRequest, slug: str = "", pk: int = 0) -> Source:
    """The book with this slug, or else the user's ground truth with this primary key."""
    if slug:
        return book_or_404(slug)
    return get_object_or_404(truths_of(user_of(request)), pk=pk)


def _render(request: HttpRequest, page: str, source: Source, context: dict[str, Any]) -> HttpResponse:
    """A page inside the frame of a book or of a ground truth."""
    context["source"] = source
    if isinstance(source, Book):
        context["book"] = source
        context["home"] = reverse("alignment:book", args=[source.slug])
    else:
        context["truth"] = source
        context["home"] = source.get_absolute_url()
    return render(request, f"retrieval/alignment/{page}.html", context)


@researcher_only
def truths(request: HttpRequest) -> HttpResponse:
    form = MatchImportForm(request.POST, request.FILES) if request.method == "POST" else MatchImportForm()
    if form.is_valid():
        return redirect(jobs.queue_truth_import(user=user_of(request), **form.cleaned_data))
    context = {"form": form, "truths": truths_of(user_of(request)), "books": current_books()}
    return render(request, "retrieval/alignment/truths.html", context)


@researcher_only
@require_POST
def delete_truth(request: HttpRequest, pk: int) -> HttpResponse:
    _source(request, pk=pk).delete()
    return redirect("alignment:truths")


@researcher_only
def overview(request: HttpRequest, slug: str = "", pk: int = 0) -> HttpResponse:
    source = _source(request, slug, pk)
    user = user_of(request)
    action = request.POST.get("action")
    if action == "guesses":
        return redirect(jobs.queue_guesses(source, user, DEFAULT_METHOD))

    evaluation = AlignerEvaluationForm(request.POST if action == "evaluation" else None)
    if evaluation.is_valid():
        try:
            return redirect(jobs.queue_evaluation(source, user, **evaluation.cleaned_data))
        except InputError as error:
            evaluation.add_error(None, str(error))

    language = LanguageForm(request.POST if action == "language" else None)
    if language.is_valid():
        try:
            return redirect(jobs.queue_language(source, user, **language.cleaned_data))
        except InputError as error:
            language.add_error(None, str(error))

    articles = list(article_titles(source).items())
    results = source.analyses.exclude(kind=Analysis.Kind.GUESSES).order_by("-created").defer("result")
    context = {
        "page": Paginator(articles, ARTICLES_PER_PAGE).get_page(request.GET.get("page")),
        "scorable": len(scorable_articles(source)),
        "evaluation": evaluation,
        "language": language,
        "results": results[:RESULTS_LISTED],
    }
    return _render(request, "overview", source, context)


@researcher_only
def read(request: HttpRequest, number: int, slug: str = "", pk: int = 0) -> HttpResponse:
    source = _source(request, slug, pk)
    titles = article_titles(source)
    articles = load_articles(source, [number]) if number in titles else []
    if not articles:
        raise Http404
    [article] = articles

    people = "The book's citations" if isinstance(source, Book) else "People"
    choices = {PEOPLE: people, **aligner_choices()}
    by = request.GET.get("by", PEOPLE if article.matched else DEFAULT_METHOD)
    if by not in choices:
        raise Http404
    if request.method == "POST" and by != PEOPLE:
        return redirect(jobs.queue_guesses(source, user_of(request), by, number))

    pairs = article.matched if by == PEOPLE else guessed_pairs(source, number, by)
    paragraphs, unplaced = lay_out(article, pairs or ())
    placed = []
    for paragraph in paragraphs:
        placed += paragraph.pictures
    context = {
        "article": article,
        "by": by,
        "label": None if by == PEOPLE else aligner_entry(by).label,
        "choices": choices,
        "asked": pairs is not None,
        "paragraphs": paragraphs,
        "placed": placed,
        "unplaced": unplaced,
        "previous": max((other for other in titles if other < number), default=None),
        "next": min((other for other in titles if other > number), default=None),
    }
    return _render(request, "read", source, context)


def _analysis(request: HttpRequest, pk: int) -> Analysis:
    return get_object_or_404(analyses_of(user_of(request)), pk=pk)


@researcher_only
def analysis(request: HttpRequest, pk: int) -> HttpResponse:
    found = _analysis(request, pk)
    context = {"analysis": found, "result": found.result}
    if found.kind == Analysis.Kind.GUESSES:
        method = found.parameters["method"]
        first_article = found.result["guesses"][0]["article"]
        if found.parameters["article"] is not None:
            return redirect(_reading_url(found.source, first_article, method))
        context["label"] = aligner_entry(method).label
        context["reading_url"] = _reading_url(found.source, first_article, method)
    elif found.kind == Analysis.Kind.EVALUATION:
        context["tables"] = report.tables(found.result["cells"])
        context["verdict"] = evaluation_verdict(found.result)
    else:
        context["tables"] = report.tag_tables(found.result)
    return _render(request, found.kind, found.source, context)


def _reading_url(source: Source, number: int, method: str) -> str:
    if isinstance(source, Book):
        return reverse("alignment:read_book", args=[source.slug, number], query={"by": method})
    return reverse("alignment:read_truth", args=[source.pk, number], query={"by": method})


@researcher_only
def download(request: HttpRequest, pk: int) -> HttpResponseBase:
    return analysis_csv(_analysis(request, pk))


@researcher_only
def plot(request: HttpRequest, pk: int, name: str, file_type: str) -> HttpResponse:
    # These load matplotlib.
    from enrich_site.plots import plot_response
    from retrieval.alignment.plots import language_plot

    found = _analysis(request, pk)
    if found.kind != Analysis.Kind.LANGUAGE:
        raise Http404
    return plot_response(language_plot(found.result, name), name, file_type)
