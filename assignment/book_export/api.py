import re

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from assignment.book_export import placements
from assignment.book_export.edition import Edition
from assignment.book_export.formats import FORMATS, format_for_suffix
from assignment.book_export.jobs import queue_export
from assignment.book_export.paper import PAPERS
from enrich_site.access import user_of
from enrich_site.api import validated
from enrich_site.downloads import csv_response
from enrich_site.jobs.api import JobSerializer, accepted
from enrich_site.uploads import FOLDER
from retrieval.books.queries import book_or_404


class BookExportSerializer(serializers.Serializer[None]):
    format = serializers.ChoiceField(list(FORMATS))
    paper = serializers.ChoiceField(
        list(PAPERS), required=False, help_text="Of a PDF or a new Word file. By default, the book's usual one."
    )


@extend_schema(request=BookExportSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def export(request: Request, slug: str) -> Response:
    """Export a book with its approved pictures. The finished job's result has the `download` address and `notes`."""
    book = book_or_404(slug)
    given = validated(BookExportSerializer, request.data)
    return accepted(queue_export(book, given["format"], user_of(request), given.get("paper", "")))


@extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
@api_view(["GET"])
def download(request: Request, token: str, name: str) -> FileResponse:
    """An exported book. It is kept for a week."""
    path = f"{FOLDER}/{token}/{name}"
    if not _is_export_name(name) or not default_storage.exists(path):
        raise Http404("This export has expired. Export the book again.")
    return FileResponse(default_storage.open(path), as_attachment=True, filename=name)


def _is_export_name(name: str) -> bool:
    """Uploads wait in the same folder, so only such names as an export gets are served."""
    found = re.fullmatch(r"[\w-]+(\.[a-z0-9]+)", name)
    if found is None:
        return False
    export_format = format_for_suffix(found[1])
    return export_format.holds_pictures if export_format else found[1] == ".zip"


@extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
@api_view(["GET"])
def placements_csv(request: Request, slug: str) -> HttpResponseBase:
    """Each approved picture with its place, caption and credit."""
    edition = Edition(book_or_404(slug))
    return csv_response(f"{slug}-placements.csv", placements.COLUMNS, placements.rows(edition))
