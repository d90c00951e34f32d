"""Checking what a researcher asks for, and handing it to a job. Nothing here loads a model."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from enrich_site.errors import InputError
from enrich_site.jobs.queue import enqueue
from enrich_site.models import Job, User
from enrich_site.ownership import Deleter
from enrich_site.uploads import stash
from retrieval.captions import authors
from retrieval.captions.sets import check_set, described_pictures
from retrieval.captions.writing import CLIPCAP, default_set_name, find_clipcap
from retrieval.models.captioners import ClipCapModel
from retrieval.models.images import ORIGINAL_CAPTIONS, Collection

LANGUAGE_MODEL = "openai-community/gpt2"
PUBLISHED_ENCODER = "openai/clip-vit-base-patch32"
PARTS = {"mapper": "The mapper", "encoder": "The image encoder", "gpt": "GPT-2"}
FORMS = {"mlp": "MLP, 10 tokens", "transformer": "Transformer, 40 tokens"}
EPOCHS = 5


def queue_writing(user: User, captioner: str = "", name: str = "", collection: Collection | None = None) -> Job:
    captioner = captioner or settings.CAPTIONER
    if captioner.startswith(CLIPCAP):
        find_clipcap(captioner.removeprefix(CLIPCAP))
    name = name or default_set_name(captioner)
    check_set(name, captioner)
    authors.note_set_author(name, user)
    arguments: dict[str, Any] = {
        "captioner": captioner,
        "name": name,
        "collection_id": collection.pk if collection else None,
    }
    return enqueue(
        "retrieval.captions.writing.write_job", f"Write the captions “{name}”", user=user, lane="gpu", **arguments
    )


def queue_removal(deleter: Deleter, name: str) -> Job:
    authors.check_set_deletion(name, deleter)
    return enqueue("retrieval.captions.sets.removal_job", f"Delete the captions “{name}”", user=deleter.user, name=name)


def queue_import(
    user: User,
    file: UploadedFile,
    name: str,
    by_people: bool = False,
    collection: Collection | None = None,
    encoding: str = "",
) -> Job:
    check_set(name, "")
    authors.check_set_import(name, user)
    authors.note_set_author(name, user)
    arguments: dict[str, Any] = {
        "name": name,
        "generated": not by_people,
        "encoding": encoding,
        "collection_id": collection.pk if collection else None,
    }
    title = f"Import the captions “{name}”"
    return enqueue("retrieval.captions.importing.import_job", title, user=user, file=stash(file), **arguments)


def queue_checkpoint(
    user: User,
    file: UploadedFile,
    name: str,
    encoder: str = PUBLISHED_ENCODER,
    language_model: str = LANGUAGE_MODEL,
    normalised: bool | None = None,
) -> Job:
    _check_free(name)
    authors.note_clipcap_author(name, user)
    arguments: dict[str, Any] = {
        "name": name,
        "encoder": encoder,
        "language_model": language_model,
        "normalised": normalised,
    }
    title = f"Add the ClipCap “{name}”"
    return enqueue(
        "retrieval.captions.checkpoints.add_job", title, user=user, lane="gpu", file=stash(file), **arguments
    )


def queue_training(
    user: User,
    name: str,
    tune: Sequence[str] = ("mapper",),
    start: ClipCapModel | None = None,
    form: str = "mlp",
    language_model: str = LANGUAGE_MODEL,
    caption_set: str = ORIGINAL_CAPTIONS,
    collections: Sequence[Collection] = (),
    epochs: int = EPOCHS,
) -> Job:
    """`form` and `language_model` are for a new model; one that has a `start` takes that one's."""
    _check_free(name)
    if not tune or (not start and "mapper" not in tune):
        raise InputError("Choose the parts to tune. A new model must tune its mapper.")
    collection_ids = [collection.pk for collection in collections]
    described_pictures(caption_set, collection_ids)
    base = (
        find_clipcap(start.name)
        if start
        else ClipCapModel(encoder=settings.ENCODER, language_model=language_model, normalised=True)
    )
    authors.note_clipcap_author(name, user)
    row = ClipCapModel.objects.create(
        name=name,
        encoder=base.encoder,
        language_model=base.language_model,
        normalised=base.normalised,
        tuned=[part for part in PARTS if part in tune],
        epochs=epochs,
    )
    return enqueue(
        "retrieval.captions.checkpoints.train_job",
        f"Train the ClipCap “{name}”",
        user=user,
        lane="gpu",
        model_id=row.pk,
        start_id=base.pk,
        form=form,
        caption_set=caption_set,
        collection_ids=collection_ids,
    )


def delete_clipcap(row: ClipCapModel, deleter: Deleter) -> None:
    authors.check_clipcap_deletion(row.name, deleter)
    row.delete()
    if row.weights:
        default_storage.delete(row.weights)


def _check_free(name: str) -> None:
    if ClipCapModel.objects.filter(name=name).exists():
        raise InputError(f"There is a ClipCap model “{name}” already. Choose another name.")
