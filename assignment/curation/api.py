from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema, inline_serializer
from rest_framework import serializers, status
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from assignment.curation import overview as book_level
from assignment.curation import serializers as shapes
from assignment.curation.approved import curated_run, held_back
from assignment.curation.board import Board
from assignment.curation.decide import Change, Conflict, decide, find_subsection, undo, upload_picture
from assignment.curation.jobs import queue_suggestions
from assignment.curation.revisions import curation_of
from assignment.runs.api import RunSerializer, ScoringSerializer
from enrich_site.access import user_of
from enrich_site.api import validated
from enrich_site.jobs.api import JobSerializer, accepted
from retrieval.books.queries import book_or_404

CHANGED = {200: shapes.BoardSerializer, 409: OpenApiResponse(description="Someone changed the section first.")}


def _board(slug: str, pk: int) -> Board:
    return book_level.board_or_404(book_or_404(slug), pk)


@extend_schema(request=shapes.PolicySerializer, responses=shapes.OverviewSerializer)
@api_view(["GET", "PUT"])
def overview(request: Request, slug: str) -> Response:
    """How far each section is. PUT sets the book's licence policy."""
    book = book_or_404(slug)
    curation = curation_of(book)
    if request.method == "PUT":
        book_level.set_policy(curation, **validated(shapes.PolicySerializer, request.data))
    state = {
        "policy": curation.policy,
        "scored": book_level.is_scored(curation),
        "sections": book_level.section_progress(curation),
        "held_back": held_back(book),
    }
    return Response(shapes.OverviewSerializer(state).data)


@extend_schema(request=ScoringSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def suggest(request: Request, slug: str) -> Response:
    """Score the book against the bank. Decisions stay as they are."""
    bank = validated(ScoringSerializer, request.data)
    return accepted(queue_suggestions(book_or_404(slug), user_of(request), **bank))


@extend_schema(request=None, responses={201: RunSerializer})
@api_view(["POST"])
def run(request: Request, slug: str) -> Response:
    """Store the curated sections as a run, which a campaign can rate."""
    return Response(RunSerializer(curated_run(book_or_404(slug), user_of(request))).data, status.HTTP_201_CREATED)


@extend_schema(
    request=shapes.OwnPictureSerializer,
    responses={201: inline_serializer("UploadedEntry", {"entry": serializers.IntegerField()})},
)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload(request: Request, slug: str) -> Response:
    """Add one picture to the bank, to be placed by a decision."""
    entry = upload_picture(book_or_404(slug), user_of(request), **validated(shapes.OwnPictureSerializer, request.data))
    return Response({"entry": entry.pk}, status.HTTP_201_CREATED)


@extend_schema(responses=shapes.BoardSerializer)
@api_view(["GET"])
def section(request: Request, slug: str, pk: int) -> Response:
    return Response(shapes.BoardSerializer(_board(slug, pk)).data)


@extend_schema(
    parameters=[OpenApiParameter("subsection", required=True, description="Its id in the source.")],
    responses=shapes.CardSerializer(many=True),
)
@api_view(["GET"])
def candidates(request: Request, slug: str, pk: int) -> Response:
    board = _board(slug, pk)
    subsection = find_subsection(board, request.query_params.get("subsection", ""))
    return Response(shapes.CardSerializer(board.candidates(subsection), many=True).data)


def _changing(slug: str, pk: int, change: Callable[[Board], Any]) -> Response:
    try:
        change(_board(slug, pk))
    except Conflict as conflict:
        return Response({"detail": str(conflict)}, status.HTTP_409_CONFLICT)
    return Response(shapes.BoardSerializer(_board(slug, pk)).data)


@extend_schema(methods=["GET"], responses=shapes.DecisionSerializer(many=True))
@extend_schema(methods=["POST"], request=shapes.ChangeSerializer, responses=CHANGED)
@api_view(["GET", "POST"])
def decisions(request: Request, slug: str, pk: int) -> Response:
    """The section's log. POST adds a decision, and returns the section solved again around it."""
    if request.method == "POST":
        given = validated(shapes.ChangeSerializer, request.data)
        return _changing(slug, pk, lambda board: decide(board, given.pop("version"), Change(**given), user_of(request)))
    logged = _board(slug, pk).curation.decisions.filter(subsection__section=pk)
    return Response(
        shapes.DecisionSerializer(logged.select_related("subsection", "paragraph", "editor"), many=True).data
    )


@extend_schema(request=shapes.VersionSerializer, responses=CHANGED)
@api_view(["POST"])
def undo_step(request: Request, slug: str, pk: int) -> Response:
    """Take back your own last step in the section."""
    version = validated(shapes.VersionSerializer, request.data)["version"]
    return _changing(slug, pk, lambda board: undo(board, version, user_of(request)))
