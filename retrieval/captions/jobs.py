"""The jobs that write, import and delete captions, and that add and train ClipCap models."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import pluralize
from django.urls import reverse

from enrich_site.batches import batches
from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job, User
from enrich_site.ownership import Deleter
from enrich_site.progress import Progress
from enrich_site.uploads import local_copy, stash
from retrieval.captions import authors, clipcap_models, sets, writing
from retrieval.captions.importing import import_captions
from retrieval.models.captioners import ClipCapModel
from retrieval.models.images import ORIGINAL_CAPTIONS, Collection, Image

PICTURES_PER_SHARD = 32


@dataclass(frozen=True, kw_only=True)
class DraftResult(Result):
    text: str


@job("captions.draft", lane=Job.Lane.DRAFT)
def write_draft(progress: Progress, *, sha256: str) -> DraftResult:
    return DraftResult(text=writing.write_draft(sha256))


def draft_alt(image: Image) -> str:
    """The configured captioner's description, written once, while the caller waits. Always show it as generated."""
    stored = image.captions.filter(origin=settings.CAPTIONER).first()
    if stored:
        return stored.text
    return write_draft.ask(sha256=image.pk).text


@job("captions.write", lane=Job.Lane.GPU)
def write_set(progress: Progress, *, captioner: str, name: str, collection_id: int | None) -> Result:
    """Caption the pictures that the set still lacks."""
    hashes = writing.uncaptioned_pictures(name, collection_id)
    shards = [{"captioner": captioner, "name": name, "hashes": shard} for shard in batches(hashes, PICTURES_PER_SHARD)]
    write_shard.fan_out(progress, shards, f"Captioning {len(hashes):,} pictures, batch")
    return Result(message=f"Wrote {len(hashes):,} captions for the set “{name}”.", url=reverse("captions:list"))


@job("captions.write_shard", lane=Job.Lane.GPU)
def write_shard(progress: Progress, *, captioner: str, name: str, hashes: list[str]) -> Result:
    writing.write_captions(captioner, name, hashes)
    return Result()


def queue_writing(user: User, captioner: str = "", name: str = "", collection: Collection | None = None) -> Job:
    captioner = captioner or settings.CAPTIONER
    if captioner.startswith(writing.CLIPCAP):
        clipcap_models.find_clipcap(captioner.removeprefix(writing.CLIPCAP))
    name = name or writing.default_set_name(captioner)
    sets.check_set(name, captioner)
    authors.note_set_author(name, user)
    return write_set.enqueue(
        f"Write the captions “{name}”",
        user,
        captioner=captioner,
        name=name,
        collection_id=collection.pk if collection else None,
    )


@job("captions.import")
def import_set(
    progress: Progress,
    *,
    file: str,
    name: str,
    generated: bool = True,
    collection_id: int | None = None,
    encoding: str = "",
) -> Result:
    progress.start("Matching captions to pictures")
    with local_copy(file) as path:
        imported = import_captions(path.read_bytes(), path.name, name, generated, collection_id, encoding)
    captions = f"{imported.stored:,} caption{pluralize(imported.stored)}"
    return Result(
        message=f"{captions} imported, {len(imported.skipped):,} skipped",
        notes=imported.table_notes + imported.skipped,
        url=reverse("captions:list"),
    )


def queue_import(
    user: User,
    file: UploadedFile,
    name: str,
    by_people: bool = False,
    collection: Collection | None = None,
    encoding: str = "",
) -> Job:
    sets.check_set(name, origin="")
    authors.check_set_import(name, user)
    authors.note_set_author(name, user)
    return import_set.enqueue(
        f"Import the captions “{name}”",
        user,
        file=stash(file),
        name=name,
        generated=not by_people,
        encoding=encoding,
        collection_id=collection.pk if collection else None,
    )


@job("captions.delete")
def delete_set(progress: Progress, *, name: str) -> Result:
    sets.delete_set(name, progress)
    return Result(message=f"The set “{name}” is deleted.", url=reverse("captions:list"))


def queue_removal(deleter: Deleter, name: str) -> Job:
    authors.check_set_deletion(name, deleter)
    return delete_set.enqueue(f"Delete the captions “{name}”", deleter.user, name=name)


@job("captions.add_checkpoint", lane=Job.Lane.GPU)
def add_checkpoint(
    progress: Progress, *, file: str, name: str, encoder: str, language_model: str, normalised: bool | None
) -> Result:
    from retrieval.captions.checkpoints import add_published  # imports torch

    progress.start("Checking the checkpoint")
    with local_copy(file) as path:
        add_published(path, name, encoder, language_model, normalised)
    return Result(message=f"{name} is ready to write captions.", url=reverse("captions:list"))


def queue_checkpoint(
    user: User,
    file: UploadedFile,
    name: str,
    encoder: str = clipcap_models.PUBLISHED_ENCODER,
    language_model: str = clipcap_models.LANGUAGE_MODEL,
    normalised: bool | None = None,
) -> Job:
    clipcap_models.check_name_is_free(name)
    authors.note_clipcap_author(name, user)
    return add_checkpoint.enqueue(
        f"Add the ClipCap “{name}”",
        user,
        file=stash(file),
        name=name,
        encoder=encoder,
        language_model=language_model,
        normalised=normalised,
    )


@job("captions.train", lane=Job.Lane.GPU)
def train_clipcap(
    progress: Progress, *, model_id: int, start_id: int | None, form: str, caption_set: str, collection_ids: list[int]
) -> Result:
    from retrieval.captions.training import train  # imports torch

    row, caption_count = train(model_id, start_id, form, caption_set, collection_ids, progress)
    losses = f"The loss went from {row.losses[0]:.2f} to {row.losses[-1]:.2f}."
    return Result(message=f"Trained {row} on {caption_count:,} captions. {losses}", url=reverse("captions:list"))


def queue_training(
    user: User,
    name: str,
    tune: Sequence[str] = ("mapper",),
    start: ClipCapModel | None = None,
    form: str = "mlp",
    language_model: str = clipcap_models.LANGUAGE_MODEL,
    caption_set: str = ORIGINAL_CAPTIONS,
    collections: Sequence[Collection] = (),
    epochs: int = clipcap_models.EPOCHS,
) -> Job:
    """`form` and `language_model` are for a new model; one that has a `start` takes that one's."""
    clipcap_models.check_name_is_free(name)
    if not tune or (not start and "mapper" not in tune):
        raise InputError("Choose the parts to tune. A new model must tune its mapper.")
    collection_ids = [collection.pk for collection in collections]
    sets.check_enough_to_train_on(caption_set, collection_ids)
    row = clipcap_models.untrained_clipcap(name, start, language_model, tune, epochs)
    authors.note_clipcap_author(name, user)
    row.save()
    return train_clipcap.enqueue(
        f"Train the ClipCap “{name}”",
        user,
        model_id=row.pk,
        start_id=start.pk if start else None,
        form=form,
        caption_set=caption_set,
        collection_ids=collection_ids,
    )
