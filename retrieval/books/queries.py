"""Finding stored books."""

from django.db.models import Count, Prefetch, QuerySet
from django.shortcuts import get_object_or_404

from enrich_site.errors import InputError
from retrieval.models.books import Book, Figure, Paragraph, Section, Subsection


def current_books() -> QuerySet[Book]:
    return Book.objects.filter(current=True).order_by("title", "slug")


def get_book(slug: str) -> Book:
    if book := current_books().filter(slug=slug).first():
        return book
    known = ", ".join(current_books().values_list("slug", flat=True)[:40])
    hint = f"The books are: {known}." if known else "Import one first."
    raise InputError(f"There is no book “{slug}”. {hint}")


def book_or_404(slug: str) -> Book:
    return get_object_or_404(current_books(), slug=slug)


def counted_books() -> QuerySet[Book]:
    return current_books().annotate(
        section_count=Count("sections", distinct=True),
        subsection_count=Count("sections__subsections", distinct=True),
        figure_count=Count("sections__subsections__figures"),
    )


def counted_sections(book: Book) -> QuerySet[Section]:
    return book.sections.order_by("position").annotate(
        subsection_count=Count("subsections", distinct=True),
        figure_count=Count("subsections__figures"),
    )


def sections_of_any_revision(slug: str) -> QuerySet[Section]:
    return Section.objects.filter(book__slug=slug, book__revision__isnull=False)


def with_text(sections: QuerySet[Section]) -> QuerySet[Section]:
    """Sections with their subsections, paragraphs and figures, in four queries."""
    figures = Prefetch("subsections__figures", Figure.objects.select_related("entry__image"))
    return sections.prefetch_related("subsections__paragraphs", figures)


def sections_with_text(book: Book) -> QuerySet[Section]:
    return with_text(book.sections.all())


def in_reading_order(subsection: Subsection) -> list[Paragraph | Figure]:
    parts: list[Paragraph | Figure] = [*subsection.figures.all(), *subsection.paragraphs.all()]
    return sorted(parts, key=lambda part: part.place if isinstance(part, Figure) else part.position)
