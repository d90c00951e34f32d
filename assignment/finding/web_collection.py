"""Where a book's pictures from the web are kept."""

from retrieval.bank.store import collection_named
from retrieval.models.books import Book
from retrieval.models.images import Collection


def web_collection(book: Book, user_id: int | None) -> Collection:
    """It is made if it is new, so ask for it only to add a picture."""
    return collection_named(_name(book), Collection.Kind.WEB, user_id)


def existing_web_collection(book: Book) -> Collection | None:
    return Collection.objects.filter(name=_name(book), kind=Collection.Kind.WEB).first()


def _name(book: Book) -> str:
    title = " ".join(book.title.split())[:250]
    return f"Found for {title}".strip()
