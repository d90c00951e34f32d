from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, serializers, status, viewsets
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from enrich_site.access import user_of
from enrich_site.api import OTHERS_WORK, validated
from enrich_site.jobs.api import JobSerializer, accepted
from enrich_site.ownership import Deleter
from enrich_site.tables.fields import EncodingField
from enrich_site.uploads import stash
from retrieval.books import editing, jobs, queries
from retrieval.books.removal import delete_book
from retrieval.models.books import Book, Figure, Paragraph, Section, Subsection
from retrieval.readers.structure import check_slug, parse_levels


class BookSerializer(serializers.ModelSerializer[Book]):
    sections = serializers.IntegerField(source="section_count", read_only=True)
    subsections = serializers.IntegerField(source="subsection_count", read_only=True)
    figures = serializers.IntegerField(source="figure_count", read_only=True)
    subject = serializers.CharField(allow_blank=True, max_length=100)
    report = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Book
        read_only_fields = ("slug", "title", "authors", "licence", "language", "format", "revision", "collection")
        fields = (*read_only_fields, "subject", "created", "sections", "subsections", "figures", "report")

    def update(self, book: Book, values: dict[str, Any]) -> Book:
        editing.set_subject(book, values.get("subject", book.subject))
        return book


class BookImportSerializer(serializers.Serializer[None]):
    file = serializers.FileField(required=False, help_text="A book, or a zip with one.")
    encoding = EncodingField()
    article = serializers.CharField(required=False, max_length=300, help_text="Or a Wikipedia article's title.")
    slug = serializers.CharField(required=False)
    title = serializers.CharField(required=False, max_length=500)
    subject = serializers.CharField(required=False, max_length=100)
    levels = serializers.CharField(
        required=False, help_text="Heading levels of chapters, sections and subsections, such as `0,2,3`."
    )
    preview = serializers.BooleanField(
        default=False, help_text="Store no manuscript. The job's result has its `headings` and our guess at `levels`."
    )

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if ("file" in values) == ("article" in values):
            raise serializers.ValidationError("Give either a file or an article.")
        if "slug" in values:
            check_slug(values["slug"])
        levels = values.pop("levels", None)
        if levels and not values["preview"]:
            values["levels"] = parse_levels(levels)
        return values


class ParagraphSerializer(serializers.ModelSerializer[Paragraph]):
    sentences = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))

    class Meta:
        model = Paragraph
        fields = ("id", "kind", "html", "text", "sentences")


class FigureSerializer(serializers.ModelSerializer[Figure]):
    name = serializers.CharField(source="entry.name")
    image = serializers.CharField(source="entry.image_id")

    class Meta:
        model = Figure
        fields = ("name", "image", "place", "label", "caption")


class SubsectionSerializer(serializers.ModelSerializer[Subsection]):
    concepts = serializers.ListField(child=serializers.CharField(allow_blank=True))
    paragraphs = ParagraphSerializer(many=True, read_only=True)
    figures = FigureSerializer(many=True, read_only=True)

    class Meta:
        model = Subsection
        read_only_fields = ("id", "key", "title", "concepts_corrected")
        fields = (*read_only_fields, "concepts", "paragraphs", "figures")

    def update(self, subsection: Subsection, values: dict[str, Any]) -> Subsection:
        if "concepts" in values:
            editing.correct_concepts(subsection, values["concepts"])
        return subsection


class SectionSerializer(serializers.ModelSerializer[Section]):
    class Meta:
        model = Section
        fields: tuple[str, ...] = ("id", "key", "number", "chapter", "title")


class SectionTextSerializer(SectionSerializer):
    subsections = SubsectionSerializer(many=True)

    class Meta(SectionSerializer.Meta):
        fields = (*SectionSerializer.Meta.fields, "subsections")


class BookViewSet(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Book]):
    """Books, each in its current revision."""

    queryset = queries.counted_books()
    serializer_class = BookSerializer
    parser_classes = [MultiPartParser, JSONParser]
    lookup_field = "slug"
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    @extend_schema(request=BookImportSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Import a book. The finished job's result lists the slugs under `books`."""
        choices = validated(BookImportSerializer, request.data)
        if "file" in choices:
            upload = stash(choices.pop("file"))
            return accepted(jobs.queue_import(upload, user_of(request), **choices))
        article = choices.pop("article")
        return accepted(jobs.queue_article(article, user_of(request), **choices))

    @extend_schema(parameters=[OTHERS_WORK])
    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Delete the book with its revisions, runs and curation, if all of those are your own work."""
        delete_book(self.get_object(), Deleter.of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


class SectionList(generics.ListAPIView[Section]):
    """List a book's sections, without their text."""

    serializer_class = SectionSerializer
    queryset = Section.objects.none()

    def get_queryset(self) -> QuerySet[Section]:
        return queries.book_or_404(self.kwargs["slug"]).sections.all()


class SectionDetail(generics.RetrieveAPIView[Section]):
    """A section with its text, concepts and figures."""

    serializer_class = SectionTextSerializer
    queryset = Section.objects.none()

    def get_queryset(self) -> QuerySet[Section]:
        return queries.with_text(queries.sections_of_any_revision(self.kwargs["slug"]))


class SubsectionDetail(generics.RetrieveUpdateAPIView[Subsection]):
    """A subsection. Its concepts can be corrected; runs already made stay as they are."""

    serializer_class = SubsectionSerializer
    queryset = Subsection.objects.none()
    http_method_names = ["get", "patch", "head", "options"]

    def get_object(self) -> Subsection:
        book = queries.book_or_404(self.kwargs["slug"])
        subsections = Subsection.objects.prefetch_related("figures__entry")
        return get_object_or_404(subsections, section__book=book, pk=self.kwargs["pk"])
