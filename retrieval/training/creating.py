"""Making a training whose test books are apart from all that it learns from."""

from collections.abc import Sequence

from enrich_site.errors import InputError
from enrich_site.models import User
from retrieval.encoders.registry import check_encoder, find_encoder
from retrieval.models.books import Book
from retrieval.models.images import Collection
from retrieval.models.training import Training
from retrieval.models.vectors import Encoder
from retrieval.ranking.choosing import has_gold
from retrieval.ranking.learned import unseen_sections
from retrieval.training.recipes import EPOCHS, RECIPES


def create_training(
    user: User,
    setting: str,
    training_books: Sequence[Book],
    test_books: Sequence[Book],
    name: str = "",
    encoder: str = "",
    captioned: Collection | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
) -> Training:
    """Check the choices, and store them with the setting's defaults. `encoder` names the one to start from."""
    if encoder:
        check_encoder(encoder)
    base = find_encoder(encoder)
    recipe = RECIPES[setting]
    if not recipe.captions_first:
        captioned = None
    seen = _books_seen(base, training_books, captioned)
    _check_books(base, training_books, test_books, seen)
    if recipe.captions_first and captioned is None:
        raise InputError("This setting begins with captions. Choose a collection of captioned pictures.")

    training = Training.objects.create(
        name=name,
        created_by=user,
        setting=setting,
        base=base,
        seen=sorted(seen),
        captioned=captioned,
        epochs=epochs or EPOCHS,
        batch_size=batch_size or recipe.batch_size,
        learning_rate=learning_rate or recipe.learning_rate,
    )
    training.training_books.set(training_books)
    training.test_books.set(test_books)
    if not name:
        training.name = f"Training {training.pk} ({setting})"
        training.save(update_fields=["name"])
    return training


def _books_seen(base: Encoder, training_books: Sequence[Book], captioned: Collection | None) -> set[str]:
    """The slug and the digest of every book that the new checkpoint will have learned from, also through `base`."""
    books = list(training_books)
    if captioned:
        books.extend(captioned.books.all())
    seen = set()
    for book in books:
        seen.add(book.slug)
        seen.add(book.digest)
    for earlier in base.trainings.values_list("seen", flat=True):
        seen.update(earlier)
    return seen


def _check_books(base: Encoder, training_books: Sequence[Book], test_books: Sequence[Book], seen: set[str]) -> None:
    for book in [*training_books, *test_books]:
        is_seen = book.slug in seen or book.digest in seen
        if is_seen and book in test_books:
            raise InputError(f"“{book}” cannot be a test book: the encoder will have been trained on it.")
        if not has_gold(book):
            raise InputError(f"“{book}” has no figures to learn from or to test with.")
    for book in test_books:
        unseen_sections(book, [base])  # Refuses a book all of whose figures `base` has learned.
