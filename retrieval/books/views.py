from contextlib import suppress

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from enrich_site.access import user_of
from enrich_site.errors import InputError
from enrich_site.ownership import Deleter, deletes
from enrich_site.uploads import stash
from enrich_site.versions import StaleError, Version
from retrieval.books import editing, jobs, queries
from retrieval.books.forms import ConceptsForm, PreviewForm, SubjectForm, UploadForm, WikipediaForm
from retrieval.books.previews import preview_or_404
from retrieval.books.reading import ShownSection
from retrieval.books.removal import delete_book
from retrieval.models.books import Subsection
from retrieval.readers.structure import Levels

PREVIEWED_SECTIONS = 150


def book_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(queries.counted_books(), 60).get_page(request.GET.get("page"))
    return render(request, "retrieval/books/list.html", {"page": page})


def book_import(request: HttpRequest) -> HttpResponse:
    """One page with two forms: a file, or a Wikipedia article. With `revises`, either is that book's next revision."""
    user = user_of(request)
    revises = queries.book_or_404(request.GET["revises"]) if "revises" in request.GET else None
    choices = {"slug": revises.slug} if revises else {}
    upload = UploadForm(initial={"subject": revises.subject} if revises else None)
    wikipedia = WikipediaForm()
    if "article" in request.POST:
        wikipedia = WikipediaForm(request.POST)
        if wikipedia.is_valid():
            return redirect(jobs.queue_article(wikipedia.cleaned_data["article"], user, preview=True, **choices))
    elif request.method == "POST":
        upload = UploadForm(request.POST, request.FILES)
        if upload.is_valid():
            file = upload.cleaned_data.pop("file")
            return redirect(jobs.queue_import(stash(file), user, preview=True, **choices, **upload.cleaned_data))
    context = {"upload": upload, "wikipedia": wikipedia, "revises": revises}
    return render(request, "retrieval/books/import.html", context)


def book_preview(request: HttpRequest, token: str) -> HttpResponse:
    """Show the outline for the chosen levels. htmx posts to redraw it; the button posts to import."""
    preview = preview_or_404(token)
    form = PreviewForm(preview, request.POST or None)
    valid = form.is_valid()
    if valid and not request.htmx:  # type: ignore[attr-defined]
        job = jobs.queue_import(
            preview.upload, user_of(request), preview=False, encoding=preview.encoding, **form.cleaned_data
        )
        return redirect(job)
    levels = form.cleaned_data.get("levels") if form.is_bound else Levels(*preview.guess)
    sections = preview.cut(levels) if levels else []
    headings = preview.headings()
    slug = form["slug"].value() if valid else preview.slug
    context = {
        "form": form,
        "preview": preview,
        "has_headings": bool(headings),
        "aside": [heading["title"] for heading in headings if not heading["teaching"]],
        "sections": sections[:PREVIEWED_SECTIONS],
        "section_count": len(sections),
        "subsection_count": sum(len(section["subsections"]) for section in sections),
        "revises": queries.current_books().filter(slug=slug).first(),
    }
    return render(request, "retrieval/books/preview.html", context)


def book_detail(request: HttpRequest, slug: str) -> HttpResponse:
    book = get_object_or_404(queries.counted_books(), slug=slug)
    form = SubjectForm(request.POST or None, initial={"subject": book.subject})
    version = Version(request, book, lambda stored: stored.subject)
    if form.is_valid():
        with suppress(StaleError), version.held():
            editing.set_subject(book, form.cleaned_data["subject"])
        if not version.stale:
            messages.success(request, "The subject is saved.")
            return redirect(book)
    page = Paginator(queries.counted_sections(book), 300).get_page(request.GET.get("page"))
    context = {"book": book, "page": page, "form": form, "version": version}
    return render(request, "retrieval/books/detail.html", context, status=version.status)


def section_detail(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    sections = queries.with_text(queries.sections_of_any_revision(slug)).select_related("book")
    section = get_object_or_404(sections, pk=pk)
    neighbours = section.book.sections
    shown = ShownSection(section)
    subsections = [(each, _concepts_version(request, each.subsection)) for each in shown.subsections]
    context = {
        "book": section.book,
        "section": section,
        "shown": shown,
        "subsections": subsections,
        "previous": neighbours.filter(position=section.position - 1).first(),
        "next": neighbours.filter(position=section.position + 1).first(),
    }
    return render(request, "retrieval/books/section.html", context)


@require_POST
def concepts_correct(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    subsection = get_object_or_404(Subsection, section__book__slug=slug, pk=pk)
    if not subsection.section.book.current:
        raise InputError("Not saved: the book has a newer revision. Open this section there, and correct it again.")
    form = ConceptsForm(request.POST)
    if not form.is_valid():
        raise InputError("These concepts hold a character that cannot be stored.")
    typed = form.cleaned_data["concepts"]
    version = _concepts_version(request, subsection)
    with suppress(StaleError), version.held():
        editing.correct_concepts(subsection, typed.splitlines())
    context = {
        "book": subsection.section.book,
        "subsection": subsection,
        "version": version,
        "saved": not version.stale,
        "typed": typed,
    }
    return render(request, "retrieval/books/_concepts.html", context, status=version.status)


def _concepts_version(request: HttpRequest, subsection: Subsection) -> Version:
    return Version(request, subsection, lambda stored: stored.concepts)


@require_POST
@deletes
def book_delete(request: HttpRequest, slug: str) -> HttpResponse:
    book = queries.book_or_404(slug)
    delete_book(book, Deleter.of(request))
    messages.success(request, f"Deleted “{book.title}”.")
    return redirect("books:list")
