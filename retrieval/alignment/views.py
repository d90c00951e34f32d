from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from enrich_site.access import researcher_only, user_of
from enrich_site.downloads import csv_response
from enrich_site.errors import InputError
from retrieval.alignment import analyses, jobs, report
from retrieval.alignment.forms import EvaluationForm, ImportForm, LanguageForm
from retrieval.alignment.methods import DEFAULT_METHOD, LABELS, METHODS
from retrieval.alignment.reading import guessed_pairs, lay_out
from retrieval.alignment.sources import Source, article_titles, load_articles, scorable_articles
from retrieval.books.queries import book_or_404, current_books
from retrieval.models.alignment import Analysis
from retrieval.models.books import Book

PEOPLE = "people"
ARTICLES_PER_PAGE = 100


def _source(request: HttpRequest, slug: str = "", pk: int = 0) -> Source:
    return book_or_404(slug) if slug else get_object_or_404(analyses.truths_of(user_of(request)), pk=pk)


def _render(request: HttpRequest, template: str, source: Source, **context: Any) -> HttpResponse:
    if isinstance(source, Book):
        context |= {"book": source, "home": reverse("alignment:book", args=[source.slug])}
    else:
        context |= {"truth": source, "home": source.get_absolute_url()}
    return render(request, f"retrieval/alignment/{template}.html", {"source": source, **context})


@researcher_only
def truths(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        return redirect(jobs.queue_truth_import(user=user_of(request), **form.cleaned_data))
    context = {"form": form, "truths": analyses.truths_of(user_of(request)), "books": current_books()}
    return render(request, "retrieval/alignment/truths.html", context)


@researcher_only
@require_POST
def delete_truth(request: HttpRequest, pk: int) -> HttpResponse:
    _source(request, pk=pk).delete()
    return redirect("alignment:truths")


@researcher_only
def overview(request: HttpRequest, **where: Any) -> HttpResponse:
    source, action = _source(request, **where), request.POST.get("action")
    evaluation = EvaluationForm(request.POST if action == "evaluation" else None)
    language = LanguageForm(request.POST if action == "language" else None)
    for form, start in ((evaluation, jobs.queue_evaluation), (language, jobs.queue_language)):
        if form.is_valid():
            try:
                return redirect(start(source, user_of(request), **form.cleaned_data))
            except InputError as error:
                form.add_error(None, str(error))
    if action == "guesses":
        return redirect(jobs.queue_guesses(source, user_of(request), DEFAULT_METHOD))
    return _render(
        request,
        "overview",
        source,
        page=Paginator([*article_titles(source).items()], ARTICLES_PER_PAGE).get_page(request.GET.get("page")),
        scorable=len(scorable_articles(source)),
        evaluation=evaluation,
        language=language,
        results=source.analyses.filter(parameters__has_key="sample").order_by("-created").defer("result")[:20],
    )


@researcher_only
def read(request: HttpRequest, number: int, **where: Any) -> HttpResponse:
    source = _source(request, **where)
    titles = article_titles(source)
    if number not in titles or not (found := load_articles(source, [number])):
        raise Http404
    article = found[0]
    by = request.GET.get("by", PEOPLE if article.matched else DEFAULT_METHOD)
    if by not in (PEOPLE, *METHODS):
        raise Http404
    if request.method == "POST" and by != PEOPLE:
        return redirect(jobs.queue_guesses(source, user_of(request), by, number))
    pairs = article.matched if by == PEOPLE else guessed_pairs(source, number, by)
    passages, unplaced = lay_out(article, pairs or ())
    return _render(
        request,
        "read",
        source,
        article=article,
        by=by,
        label=METHODS.get(by),
        choices={PEOPLE: "The book's citations" if isinstance(source, Book) else "People"} | METHODS,
        asked=pairs is not None,
        passages=passages,
        placed=[shown for passage in passages for shown in passage.pictures],
        unplaced=unplaced,
        previous=max((other for other in titles if other < number), default=None),
        next=min((other for other in titles if other > number), default=None),
    )


def _analysis(request: HttpRequest, pk: int) -> Analysis:
    return get_object_or_404(analyses.analyses_of(user_of(request)), pk=pk)


@researcher_only
def analysis(request: HttpRequest, pk: int) -> HttpResponse:
    found = _analysis(request, pk)
    context = {"analysis": found, "result": found.result}
    if found.kind == Analysis.Kind.GUESSES:
        context |= {"label": LABELS[found.parameters["method"]], "first": found.result["guesses"][0]["article"]}
        if found.parameters["article"] is not None:
            route, key = ("read_book", found.book.slug) if found.book else ("read_truth", found.truth_id)
            by = {"by": found.parameters["method"]}
            return redirect(reverse(f"alignment:{route}", args=[key, context["first"]], query=by))
    elif found.kind == Analysis.Kind.EVALUATION:
        context["tables"] = report.tables(found.result["cells"])
    else:
        context["tables"] = report.tag_tables(found.result)
    return _render(request, found.kind, found.source, **context)


@researcher_only
def download(request: HttpRequest, pk: int) -> HttpResponseBase:
    found = _analysis(request, pk)
    return csv_response(f"alignment-{found.kind}-{pk}.csv", *analyses.as_table(found))


@researcher_only
def plot(request: HttpRequest, pk: int, name: str, file_type: str) -> HttpResponse:
    from enrich_site.plots import plot_response
    from retrieval.alignment.plots import language_plot

    found = _analysis(request, pk)
    if found.kind != Analysis.Kind.LANGUAGE:
        raise Http404
    return plot_response(language_plot(found.result, name), name, file_type)
