from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema, inline_serializer
from rest_framework import serializers, status
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from assignment.curation.amount import ask_for
from assignment.curation.approved import curated_run, held_back
from assignment.curation.book_pictures import BookPictures
from assignment.curation.cards import concept_states, next_candidates, solve_cards
from assignment.curation.decide import Change, Conflict, decide, undo
from assignment.curation.jobs import queue_suggestions
from assignment.curation.overview import is_scored, section_progress, set_policy
from assignment.curation.review import review_or_404
from assignment.curation.revisions import curation_of
from assignment.curation.serializers import (
    AmountSerializer,
    CardSerializer,
    ChangeSerializer,
    DecisionSerializer,
    OverviewSerializer,
    OwnPictureSerializer,
    PolicySerializer,
    SectionReviewSerializer,
    VersionSerializer,
)
from assignment.curation.uploads import upload_picture
from assignment.curation.weaker import weaker_matches
from assignment.models.curation import Curation
from assignment.runs.serializers import RunSerializer, ScoringSerializer
from enrich_site.access import user_of
from enrich_site.api import validated
from enrich_site.jobs.api import JobSerializer, accepted
from retrieval.books.queries import book_or_404
from retrieval.models.books import Book

CHANGED = {200: SectionReviewSerializer, 409: OpenApiResponse(description="Someone changed the section first.")}


@extend_schema(request=PolicySerializer, responses=OverviewSerializer)
@extend_schema(methods=["PUT"], summary="Set a book's licence policy")
@api_view(["GET", "PUT"])
def overview(request: Request, slug: str) -> Response:
    """Show how far each section's curation is. PUT sets the book's licence policy."""
    curation = curation_of(book_or_404(slug))
    if request.method == "PUT":
        set_policy(curation, **validated(PolicySerializer, request.data))
    return _overview_response(curation)


@extend_schema(request=AmountSerializer, responses=OverviewSerializer)
@api_view(["PUT"])
def amount(request: Request, slug: str) -> Response:
    """Ask for about so many pictures in the book, from its stored scores. Decisions stay as they are."""
    curation = curation_of(book_or_404(slug))
    ask_for(curation, **validated(AmountSerializer, request.data))
    return _overview_response(curation)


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
    stored = curated_run(book_or_404(slug), user_of(request))
    return Response(RunSerializer(stored).data, status.HTTP_201_CREATED)


@extend_schema(
    request=OwnPictureSerializer,
    responses={201: inline_serializer("UploadedEntry", {"entry": serializers.IntegerField()})},
)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload(request: Request, slug: str) -> Response:
    """Add one picture to the bank, to be placed by a decision."""
    book = book_or_404(slug)
    picture = validated(OwnPictureSerializer, request.data)
    entry = upload_picture(book, user_of(request), **picture)
    return Response({"entry": entry.pk}, status.HTTP_201_CREATED)


@extend_schema(responses=SectionReviewSerializer)
@api_view(["GET"])
def section(request: Request, slug: str, pk: int) -> Response:
    """Show a section's pictures and suggestions."""
    return _section_response(book_or_404(slug), pk)


@extend_schema(
    parameters=[OpenApiParameter("subsection", required=True, description="Its id in the source.")],
    responses=CardSerializer(many=True),
)
@api_view(["GET"])
def candidates(request: Request, slug: str, pk: int) -> Response:
    """List the next best pictures for a subsection."""
    review = review_or_404(book_or_404(slug), pk)
    subsection = review.find_subsection(request.query_params.get("subsection", ""))
    return Response(CardSerializer(next_candidates(review, subsection), many=True).data)


@extend_schema(methods=["GET"], responses=DecisionSerializer(many=True))
@extend_schema(methods=["POST"], summary="Decide on a picture", request=ChangeSerializer, responses=CHANGED)
@api_view(["GET", "POST"])
def decisions(request: Request, slug: str, pk: int) -> Response:
    """List a section's decisions. POST adds one, and returns the section solved again around it."""
    if request.method == "POST":
        return _add_decision(request, slug, pk)
    review = review_or_404(book_or_404(slug), pk)
    logged = review.curation.decisions.filter(subsection__section=pk)
    logged = logged.select_related("subsection", "paragraph", "editor")
    return Response(DecisionSerializer(logged, many=True).data)


def _add_decision(request: Request, slug: str, pk: int) -> Response:
    given = validated(ChangeSerializer, request.data)
    version = given.pop("version")
    book = book_or_404(slug)
    try:
        decide(review_or_404(book, pk), version, Change(**given), user_of(request))
    except Conflict as conflict:
        return Response({"detail": str(conflict)}, status.HTTP_409_CONFLICT)
    return _section_response(book, pk)


@extend_schema(request=VersionSerializer, responses=CHANGED)
@api_view(["POST"])
def undo_step(request: Request, slug: str, pk: int) -> Response:
    """Take back your own last step in the section."""
    version = validated(VersionSerializer, request.data)["version"]
    book = book_or_404(slug)
    try:
        undo(review_or_404(book, pk), version, user_of(request))
    except Conflict as conflict:
        return Response({"detail": str(conflict)}, status.HTTP_409_CONFLICT)
    return _section_response(book, pk)


def _overview_response(curation: Curation) -> Response:
    state = {
        "policy": curation.policy,
        "about": curation.about,
        "scored": is_scored(curation),
        "sections": section_progress(BookPictures(curation)),
        "held_back": held_back(curation.book),
    }
    return Response(OverviewSerializer(state).data)


def _section_response(book: Book, section_id: int) -> Response:
    review = review_or_404(book, section_id)
    cards = solve_cards(review)
    state = {
        "section": review.section.key,
        "version": review.version,
        "cards": cards,
        "weaker": weaker_matches(review, cards),
        "rejected": review.rejected,
        "concepts": concept_states(review, cards),
    }
    return Response(SectionReviewSerializer(state).data)
