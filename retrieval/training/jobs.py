"""Fine-tuning an encoder, and deleting its checkpoint, as jobs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q

from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.progress import Progress
from retrieval.encoders import registry
from retrieval.models.books import Book
from retrieval.models.training import Training
from retrieval.models.vectors import Encoder
from retrieval.training.creating import create_training


@dataclass(frozen=True, kw_only=True)
class TrainingResult(Result):
    encoder: str  # the checkpoint's name


@transaction.atomic
def queue_training(
    user: User, setting: str, training_books: Sequence[Book], test_books: Sequence[Book], **options: Any
) -> Training:
    """Make a training and queue its job. The arguments are those of `create_training`."""
    training = create_training(user, setting, training_books, test_books, **options)
    training.job = train.enqueue(training.name, user, training_id=training.pk)
    training.save(update_fields=["job"])
    return training


@job("training.train", lane=Job.Lane.GPU)
def train(progress: Progress, *, training_id: int) -> TrainingResult:
    """Run again after a crash or a cancellation, it goes on from its last saved step."""
    from retrieval.training.fine_tuning import fine_tune  # imports torch

    training = Training.objects.filter(pk=training_id).first()
    if training is None or not training.test_books.exists():
        raise InputError("The training, or the books to test it on, were deleted.")
    checkpoint = fine_tune(training, progress)
    return TrainingResult(url=training.get_absolute_url(), encoder=checkpoint.name)


@job("training.delete_checkpoint")
def delete_checkpoint(progress: Progress, *, encoder_id: int) -> Result:
    """A job, since a large bank's vectors take seconds to delete. A checkpoint that is in use stays."""
    in_use = Training.objects.filter(Q(checkpoint=encoder_id) | Q(base=encoder_id)).exists()
    checkpoint = Encoder.objects.filter(pk=encoder_id).first()
    if checkpoint and not in_use:
        registry.delete_checkpoint(checkpoint)
    return Result()
