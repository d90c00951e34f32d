from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from assignment.models.runs import Run
from assignment.runs.compare import listed_runs, side_by_side
from assignment.runs.forms import RunPlanForm, RunUploadForm
from assignment.runs.jobs import queue_runs
from assignment.runs.store import delete_run, run_csv
from assignment.runs.uploads import import_run
from enrich_site.access import user_of
from enrich_site.downloads import csv_response
from enrich_site.errors import InputError
from enrich_site.ownership import may_delete
from retrieval.books.queries import book_or_404, current_books, sections_with_text
from retrieval.models.books import Section, Subsection
from retrieval.models.images import Entry

PAGE_SIZE = 25
PICTURES_PER_PAGE = 48
MOST_ASKED_RUNS = 100


def run_list(request: HttpRequest) -> HttpResponse:
    page = _page_of_runs(request, listed_runs())
    return render(request, "assignment/runs/list.html", {"page": page, "books": current_books()})


def book_runs(request: HttpRequest, slug: str) -> HttpResponse:
    book = book_or_404(slug)
    form = RunPlanForm(book, request.POST or None)
    if form.is_valid():
        try:
            return redirect(queue_runs(book, form.plan(), user_of(request)))
        except InputError as error:
            form.add_error(None, str(error))
    page = _page_of_runs(request, listed_runs().filter(book__slug=slug))
    context = {"book": book, "form": form, "page": page, "has_pictures": Entry.objects.exists()}
    return render(request, "assignment/runs/book.html", context)


def _page_of_runs(request: HttpRequest, runs: QuerySet[Run]) -> Page:
    with_sections = runs.prefetch_related("sections", "book__sections")
    return Paginator(with_sections, PAGE_SIZE).get_page(request.GET.get("page"))


def upload(request: HttpRequest, slug: str) -> HttpResponse:
    book = book_or_404(slug)
    form = RunUploadForm(request.POST or None, request.FILES or None, label_suffix="")
    if form.is_valid():
        try:
            run, notes = import_run(book, user=user_of(request), **form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            for note in notes:
                messages.warning(request, note)
            return redirect(run)
    return render(request, "assignment/runs/upload.html", {"book": book, "form": form})


def subsection_ids(request: HttpRequest, slug: str) -> HttpResponseBase:
    """A CSV for an outside system to fill in."""
    subsections = Subsection.objects.filter(section__book=book_or_404(slug)).order_by("section__position", "position")
    rows = ((key, "", title) for key, title in subsections.values_list("key", "title"))
    return csv_response(f"{slug}-subsections.csv", ["subsection", "image", "title"], rows)


def compare(request: HttpRequest, slug: str) -> HttpResponse:
    book = book_or_404(slug)
    run_ids = _asked_run_ids(request)
    runs = Run.objects.filter(book__slug=slug, pk__in=run_ids) if run_ids else book.runs.all()
    newest = runs.first()
    if newest is None:
        return redirect("runs:book", slug)

    sections = list(Section.objects.filter(book=newest.book_id, runs__in=runs).distinct())
    index_of = {str(section.pk): index for index, section in enumerate(sections)}
    index = index_of.get(request.GET.get("section", ""), 0)
    section = sections_with_text(newest.book).get(pk=sections[index].pk)
    columns = side_by_side(section, run_ids)
    rows = []
    for subsection in section.subsections.all():
        cells = [(column.heading, column.placements_in(subsection)) for column in columns]
        rows.append((subsection, cells))

    context = {
        "book": book,
        "section": section,
        "sections": sections,
        "previous": sections[index - 1] if index > 0 else None,
        "next": sections[index + 1] if index + 1 < len(sections) else None,
        "run_ids": run_ids,
        "columns": columns,
        "rows": rows,
    }
    return render(request, "assignment/runs/compare.html", context)


def _asked_run_ids(request: HttpRequest) -> list[int]:
    """The values of `?run=` that could be a primary key."""
    asked = request.GET.getlist("run")[:MOST_ASKED_RUNS]
    return [int(text) for text in asked if text.isdecimal() and len(text) < 10]


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(listed_runs(), pk=pk)
    placements = run.placements.select_related("image", "subsection__section")
    page = Paginator(placements, PICTURES_PER_PAGE).get_page(request.GET.get("page"))
    context = {"run": run, "page": page, "may_delete": may_delete(user_of(request), run.created_by_id)}
    return render(request, "assignment/runs/detail.html", context)


def download(request: HttpRequest, pk: int) -> HttpResponseBase:
    return run_csv(get_object_or_404(Run, pk=pk))


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    delete_run(run, user_of(request))
    messages.success(request, f"Deleted {run.label}.")
    return redirect("runs:book", run.book.slug)
