"""From the names that a user gives to stored sections and collections."""

from collections.abc import Sequence

from enrich_site.errors import InputError
from retrieval.books.queries import sections_with_text
from retrieval.models.books import Book, Figure, Section
from retrieval.models.images import Collection


def chosen_sections(book: Book, keys: Sequence[str]) -> list[Section]:
    """The book's sections with these ids, or all for no id. Refuses an unknown id."""
    rows = sections_with_text(book)
    if keys:
        rows = rows.filter(key__in=keys)
    sections = list(rows)
    unknown = set(keys) - {section.key for section in sections}
    if unknown:
        examples = ", ".join(book.sections.values_list("key", flat=True)[:3])
        raise InputError(f"“{book}” has no section “{min(unknown)}”. Its ids look like {examples}.")
    return sections


def chosen_collections(slugs: Sequence[str]) -> list[Collection] | None:
    """The collections with these slugs, or for no slug None, which stands for all. Refuses an unknown slug."""
    collections = list(Collection.objects.filter(slug__in=slugs))
    unknown = set(slugs) - {collection.slug for collection in collections}
    if unknown:
        known = ", ".join(Collection.objects.values_list("slug", flat=True)[:40])
        raise InputError(f"There is no collection “{min(unknown)}”. The collections are: {known}.")
    return collections or None


def illustrated_sections(book: Book) -> list[Section]:
    return list(book.sections.filter(subsections__figures__isnull=False).distinct())


def has_gold(book: Book) -> bool:
    """Whether the book has figures of its own."""
    return Figure.objects.filter(subsection__section__book=book).exists()
