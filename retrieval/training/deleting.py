"""Deleting a training."""

from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage

from enrich_site.errors import InputError
from enrich_site.jobs.queue import cancel
from enrich_site.models import User
from enrich_site.ownership import may_delete
from retrieval.models.training import Training
from retrieval.training.jobs import delete_checkpoint


def delete_training(training: Training, user: User) -> None:
    """Its job is cancelled, and its checkpoint and that checkpoint's vectors go too."""
    if not may_delete(user, training.created_by_id):
        raise PermissionDenied("Only the person who started this training, or the site’s owner, can delete it.")
    checkpoint = training.checkpoint
    if checkpoint:
        later = Training.objects.filter(base=checkpoint).exclude(pk=training.pk).first()
        if later:
            raise InputError(f"“{later}” starts from this checkpoint. Delete that first.")
    if training.job:
        cancel(training.job)
    default_storage.delete(training.state_path)
    training.delete()
    if checkpoint:
        delete_checkpoint.enqueue("Delete a checkpoint", None, encoder_id=checkpoint.pk)
