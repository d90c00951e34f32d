"""From the names that a user gives to stored sections and collections."""

from collections.abc import Sequence

from enrich_site.errors import InputError
from retrieval.books.queries import sections_with_text
from retrieval.models.books import Book, Section
from retrieval.models.images import Collection


def chosen_sections(book: Book, keys: Sequence[str]) -> list[Section]:
    sections = list(sections_with_text(book).filter(key__in=keys) if keys else sections_with_text(book))
    if unknown := set(keys) - {section.key for section in sections}:
        examples = ", ".join(book.sections.values_list("key", flat=True)[:3])
        raise InputError(f"“{book}” has no section “{min(unknown)}”. Its ids look like {examples}.")
    return sections


def illustrated_sections(book: Book) -> list[Section]:
    return list(book.sections.filter(subsections__figures__isnull=False).distinct())


def chosen_collections(slugs: Sequence[str]) -> list[Collection] | None:
    """None stands for all."""
    collections = list(Collection.objects.filter(slug__in=slugs))
    if unknown := set(slugs) - {collection.slug for collection in collections}:
        known = ", ".join(Collection.objects.values_list("slug", flat=True)[:40])
        raise InputError(f"There is no collection “{min(unknown)}”. The collections are: {known}.")
    return collections or None
