"""Where a book's pictures from the web are kept."""

from retrieval.bank.store import collection_named
from retrieval.models.books import Book
from retrieval.models.images import Collection


def web_collection(book: Book, user_id: int | None) -> Collection:
    """It is made if it is new, so ask for it only to add a picture."""
    return collection_named(_name(book), Collection.Kind.WEB, user_id)


def web_collection_slugs(book: Book) -> list[str]:
    """Its slug, if it exists."""
    return list(Collection.objects.filter(name=_name(book), kind=Collection.Kind.WEB).values_list("slug", flat=True))


def _name(book: Book) -> str:
    title = " ".join(book.title.split())[:250]
    return f"Found for {title}".strip()
