"""Starting and deleting trainings. Light enough for the web process."""

from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q

from enrich_site.errors import InputError
from enrich_site.jobs.queue import cancel, enqueue
from enrich_site.models import Job, User
from enrich_site.ownership import may_delete
from enrich_site.progress import Progress
from retrieval.encoders.registry import check_encoder, delete_checkpoint, find_encoder
from retrieval.models.books import Book
from retrieval.models.images import Collection
from retrieval.models.training import Training
from retrieval.models.vectors import Encoder
from retrieval.ranking.start import has_gold
from retrieval.training.learned import unseen_sections
from retrieval.training.recipes import EPOCHS, RECIPES


@transaction.atomic
def start_training(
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
    if encoder:
        check_encoder(encoder)
    recipe, base = RECIPES[setting], find_encoder(encoder)
    captioned = captioned if recipe.captions_first else None
    learned = [*training_books, *(captioned.books.all() if captioned else [])]
    seen = {mark for book in learned for mark in (book.slug, book.digest)}
    seen.update(*base.trainings.values_list("seen", flat=True))
    for book in [*training_books, *test_books]:
        if book in test_books and seen & {book.slug, book.digest}:
            raise InputError(f"“{book}” cannot be a test book: the encoder will have been trained on it.")
        if not has_gold(book):
            raise InputError(f"“{book}” has no figures to learn from or to test with.")
    for book in test_books:
        unseen_sections(book, [base])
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
    training.name = name or f"Training {training.pk} ({setting})"
    training.job = enqueue(
        "retrieval.training.job.train", training.name, user=user, lane=Job.Lane.GPU, training_id=training.pk
    )
    training.save()
    return training


def delete_training(training: Training, user: User) -> None:
    """Its job is cancelled, and its checkpoint and that checkpoint's vectors go too."""
    if not may_delete(user, training.created_by_id):
        raise PermissionDenied("Only the person who started this training, or the site’s owner, can delete it.")
    checkpoint = training.checkpoint
    if checkpoint and (later := Training.objects.filter(base=checkpoint).exclude(pk=training.pk).first()):
        raise InputError(f"“{later}” starts from this checkpoint. Delete that first.")
    if training.job:
        cancel(training.job)
    default_storage.delete(training.state_path)
    training.delete()
    if checkpoint:
        enqueue("retrieval.training.trainings.checkpoint_removal_job", "Delete a checkpoint", encoder_id=checkpoint.pk)


def checkpoint_removal_job(progress: Progress, encoder_id: int) -> dict[str, str]:
    """A job, since a large bank's vectors take seconds to delete. A checkpoint that is in use stays."""
    if not Training.objects.filter(Q(checkpoint=encoder_id) | Q(base=encoder_id)).exists():
        for checkpoint in Encoder.objects.filter(pk=encoder_id):
            delete_checkpoint(checkpoint)
    return {}
