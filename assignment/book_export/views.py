from collections.abc import Iterable

from django import forms
from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from assignment.book_export import notes
from assignment.book_export.edition import Edition
from assignment.book_export.formats import FORMATS
from assignment.book_export.formats.pdf import PdfExport
from assignment.book_export.jobs import FinishedExport, finished_exports, latest_export, queue_export
from assignment.book_export.paper import PAPERS
from assignment.book_export.preview import page_path
from assignment.curation.book_pictures import BookPictures
from assignment.curation.overview import section_progress
from assignment.curation.revisions import curation_of
from enrich_site.access import user_of
from enrich_site.models import Job
from retrieval.books.queries import book_or_404

AWAITED_EXPORT = "awaited_export"  # in the session: the job whose file is to be downloaded without a click


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(name, export_format.label) for name, export_format in FORMATS.items()])
    paper = forms.ChoiceField(choices=[(name, paper.label) for name, paper in PAPERS.items()], required=False)
    preview = forms.BooleanField(required=False)
    download = forms.BooleanField(required=False)  # as soon as the file is ready


def book_export(request: HttpRequest, slug: str) -> HttpResponse:
    book = book_or_404(slug)
    user = user_of(request)
    form = ExportForm(request.POST or None)
    if form.is_valid():
        kind = PdfExport.name if form.cleaned_data["preview"] else form.cleaned_data["format"]
        queued = queue_export(book, kind, user, form.cleaned_data["paper"])
        if form.cleaned_data["download"]:
            request.session[AWAITED_EXPORT] = queued.pk
        return redirect("export:book", slug)

    edition = Edition(book)
    exports = finished_exports(edition, user)
    if "download" in request.GET:
        return _download(request, exports.values())

    job = latest_export(book, user)
    progress = section_progress(BookPictures(curation_of(book)))
    own_format = book.format if book.original else ""
    context = {
        "book": book,
        "formats": [(export_format, exports.get(name)) for name, export_format in FORMATS.items()],
        "own_format": own_format,
        "chosen": job.arguments["kind"] if job else PdfExport.name,
        "papers": PAPERS,
        "paper": (job and job.arguments.get("paper")) or edition.paper,
        "pdf": exports.get(PdfExport.name),
        "job": job if job and job.state != Job.State.DONE else None,
        "waiting": sum(row.waiting for row in progress),
        "insertions": edition.insertions,
        "warnings": notes.warnings(edition),
    }
    response = render(request, "assignment/book_export/export.html", context)
    for export in exports.values():
        if export.is_current and export.job.pk == request.session.get(AWAITED_EXPORT):
            del request.session[AWAITED_EXPORT]
            response["Refresh"] = f"0; url={export.download}"  # The page stays, since that is an attachment.
    return response


def page_picture(request: HttpRequest, token: str, number: int) -> FileResponse:
    path = page_path(token, number)
    if not default_storage.exists(path):
        raise Http404("This preview has expired. Export the book again.")
    headers = {"Cache-Control": "private, max-age=86400, immutable"}
    return FileResponse(default_storage.open(path), content_type="image/webp", headers=headers)


def _download(request: HttpRequest, exports: Iterable[FinishedExport]) -> HttpResponse:
    """The page with the button may be old, as in a second tab, so the file is checked again."""
    for export in exports:
        if export.is_current and export.download == request.GET["download"]:
            return redirect(export.download)
    messages.warning(request, "That file is out of date, so it was not downloaded.")
    return redirect(request.path)
