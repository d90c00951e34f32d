from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from assignment.profile import views
from assignment.profile.jobs import queue_picture_profile
from enrich_site.access import user_of
from enrich_site.jobs.api import JobSerializer, accepted
from retrieval.books.queries import book_or_404


class ProfileSerializer(serializers.Serializer[None]):
    book = serializers.SlugField()
    sizes = serializers.ListField(child=serializers.DictField(), help_text="The paper's Table 1.")
    suggested_pictures = serializers.IntegerField(
        allow_null=True, help_text="How many Enrich would add. Null until the book has been scored."
    )
    q1 = serializers.DictField(help_text="How concepts are distributed.")
    q2 = serializers.DictField(help_text="The regression of picture counts on this book.")
    encoder = serializers.CharField(allow_null=True)
    q3 = serializers.DictField(
        allow_null=True, help_text="Closest phrases: before, in and after a picture's subsection."
    )
    q4 = serializers.DictField(allow_null=True, help_text="Concepts mentioned in the 1 to 10 closest phrases.")


@extend_schema(methods=["GET"], responses=ProfileSerializer)
@extend_schema(
    methods=["POST"], summary="Compare a book's pictures with its text", request=None, responses={202: JobSerializer}
)
@api_view(["GET", "POST"])
def profile(request: Request, slug: str) -> Response:
    """A book's profile. `q3` and `q4` are null until the job that POST starts has finished."""
    from assignment.profile.analyses import whole_profile  # loads NumPy

    book = book_or_404(slug)
    if request.method == "POST":
        return accepted(queue_picture_profile(book, user_of(request)))
    return Response(whole_profile(book))


@extend_schema(operation_id="books_profile_plot", responses={(200, "*/*"): OpenApiTypes.BINARY})
@api_view(["GET"])
def plot(request: Request, slug: str, name: str, kind: str) -> HttpResponse:
    """The plot of `q1` to `q4`, as `svg` or `pdf`."""
    return views.plot(request, slug, name, kind)
