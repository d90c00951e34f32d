from datetime import timedelta

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from assignment.book_export.formats import FORMATS, JOB, start_export
from assignment.curation.overview import section_progress
from assignment.curation.revisions import curation_of
from enrich_site.access import user_of
from enrich_site.jobs.queue import jobs_of
from enrich_site.uploads import KEPT_SECONDS
from retrieval.books.queries import book_or_404


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(kind, each.label) for kind, each in FORMATS.items()])


def book_export(request: HttpRequest, slug: str) -> HttpResponse:
    from assignment.book_export.edition import Edition

    book = book_or_404(slug)
    form = ExportForm(request.POST or None)
    if form.is_valid():
        start_export(book, form.cleaned_data["format"], user_of(request))
        return redirect("export:book", slug)
    since = max(book.created, timezone.now() - timedelta(seconds=KEPT_SECONDS))
    job = jobs_of(user_of(request)).filter(function=JOB, arguments__slug=slug, created__gt=since).first()
    own = book.format if book.original else ""
    edition = Edition(book)
    context = {
        "book": book,
        "formats": FORMATS,
        "own": own,
        "chosen": job.arguments["kind"] if job else own or "epub",
        "job": job,
        "ready": job and job.result and job.result.get("digest") == edition.digest,
        "waiting": sum(row.waiting for row in section_progress(curation_of(book))),
        "insertions": edition.insertions,
        "warnings": edition.warnings(),
    }
    return render(request, "assignment/book_export/export.html", context)
