"""Finding encoders by name, and keeping the ones in use loaded."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from enrich_site.errors import InputError
from retrieval.encoders.checkpoints import SAVED, checkpoint_folder, checkpoint_revision, is_folder, local_copy_of
from retrieval.encoders.folders import file_hash, revision_by_dates
from retrieval.encoders.sentence_settings import was_misread
from retrieval.encoders.vector_rows import KEYS_PER_QUERY
from retrieval.models.vectors import Encoder, Vector
from retrieval.text.languages import base_language

if TYPE_CHECKING:
    from retrieval.encoders.networks import TextEncoder


def find_encoder(name: str | None = None, kind: str = Encoder.Kind.IMAGE_TEXT) -> Encoder:
    """The row for a hub name, a folder or a saved checkpoint. Loads nothing, and needs no connection."""
    name = str(name or settings.ENCODER)
    if not is_folder(name):
        encoder, _ = Encoder.objects.get_or_create(name=name, kind=kind, revision="")
        return encoder
    folder = Path(name).resolve()
    revision = checkpoint_revision(name)
    rows = Encoder.objects.filter(name=str(folder), kind=kind)
    if not rows.filter(revision=revision).exists():
        # The first release told a folder's weights apart by their dates. Its vectors are still good.
        rows.filter(revision=revision_by_dates(folder)).update(revision=revision)
    encoder, _ = Encoder.objects.get_or_create(name=str(folder), kind=kind, revision=revision)
    return encoder


def find_encoders(names: Sequence[str]) -> list[Encoder]:
    """The row for each name, or for no name that of the configured encoder."""
    if not names:
        return [find_encoder()]
    return [find_encoder(name) for name in names]


def find_sentence_encoder(name: str | None = None) -> Encoder:
    """The row for a sentence encoder, without any vectors that the first release made wrongly. Call it in a job."""
    encoder = find_encoder(name or settings.SENTENCE_ENCODER, Encoder.Kind.SENTENCE)
    if encoder.checked:
        return encoder
    if Vector.objects.filter(encoder=encoder).exists() and was_misread(encoder.name):
        # The row goes too, so that a slower worker doing the same cannot delete new vectors.
        _delete_with_vectors(encoder)
        encoder = find_encoder(encoder.name, Encoder.Kind.SENTENCE)
    Encoder.objects.filter(pk=encoder.pk).update(checked=True)
    return encoder


def sentence_encoder_for(languages: Iterable[str]) -> Encoder:
    """The sentence encoder for comparing texts in these languages, of which "" counts for nothing. Call it in a job."""
    known = {base_language(language) for language in languages if language}
    if known <= {"en"}:
        return find_sentence_encoder()
    return find_sentence_encoder(settings.MULTILINGUAL_ENCODER)


def encoder_revision(encoder: Encoder) -> str:
    """What tells this encoder's weights from any others of its name: a hub commit, or a hash of its files.

    Imports no torch. A hub name's first use may ask the hub, so call it in a job, outside any transaction.
    """
    return encoder.revision or checkpoint_revision(encoder.name)


def encoder_folder(encoder: Encoder) -> str:
    """The folder on this machine with the weights that made this encoder's vectors."""
    _require_same_weights(encoder)
    return checkpoint_folder(encoder.name)


def _require_same_weights(encoder: Encoder) -> None:
    if not encoder.revision:
        return
    if not is_folder(encoder.name):
        raise InputError(f"The folder {encoder.name}, which holds the encoder, is not on this machine.")
    if find_encoder(encoder.name, encoder.kind) != encoder:
        raise InputError(
            f"The files in {encoder.name} are not those that this work began with. "
            "Give every worker the same files, then start it again."
        )


def encoder_choices() -> list[tuple[str, str]]:
    """(name, label) of the configured encoder, saved checkpoints and all that ran before."""
    default = find_encoder()
    known = Encoder.objects.filter(kind=Encoder.Kind.IMAGE_TEXT).exclude(scale=None, label="")
    labels = {default.name: str(default)}
    for encoder in known.order_by("pk"):
        labels[encoder.name] = str(encoder)
    return list(labels.items())


def check_encoder(name: str) -> None:
    """Only a command may name a folder on the server, or have a new model downloaded."""
    if name not in dict(encoder_choices()):
        raise InputError(f"There is no encoder “{name}”.")


def save_checkpoint(folder: Path, label: str) -> Encoder:
    """Keep a trained checkpoint under the hash of its files, so that it can be chosen."""
    files = sorted(file for file in folder.iterdir() if file.is_file())
    digest = hashlib.sha256()
    for file in files:
        digest.update(file_hash(file))
    name = SAVED + digest.hexdigest()[:16]
    if not Encoder.objects.filter(name=name).exists():
        for file in files:
            default_storage.delete(f"{name}/{file.name}")  # left by an interrupted attempt
            with file.open("rb") as stream:
                default_storage.save(f"{name}/{file.name}", File(stream))
    encoder, _ = Encoder.objects.update_or_create(name=name, kind=Encoder.Kind.IMAGE_TEXT, defaults={"label": label})
    return encoder


def delete_checkpoint(encoder: Encoder) -> None:
    """Remove a saved checkpoint with its vectors, and this machine's copy of it."""
    assert encoder.name.startswith(SAVED)
    _delete_with_vectors(encoder)
    _, files = default_storage.listdir(encoder.name)
    for file in files:
        default_storage.delete(f"{encoder.name}/{file}")
    shutil.rmtree(local_copy_of(encoder.name), ignore_errors=True)


def _delete_with_vectors(encoder: Encoder) -> None:
    """A batch at a time, because a long transaction would hold up every other writer."""
    vectors = Vector.objects.filter(encoder=encoder)
    while vectors.exists():
        batch = list(vectors.values_list("pk", flat=True)[:KEYS_PER_QUERY])
        Vector.objects.filter(pk__in=batch).delete()
    encoder.delete()


@lru_cache(maxsize=3)
def _network(name: str, kind: str, revision: str) -> "TextEncoder":
    """`revision` is only part of the cache's key. The networks are imported here, as they import torch."""
    if kind == Encoder.Kind.SENTENCE:
        from retrieval.encoders.sentences import SentenceEncoder

        return SentenceEncoder(name)

    from retrieval.encoders.networks import ImageTextEncoder

    return ImageTextEncoder(checkpoint_folder(name), name=name)


def network_of(encoder: Encoder) -> "TextEncoder":
    """Like `load`, but it checks and writes nothing."""
    return _network(encoder.name, encoder.kind, encoder.revision)


def load(encoder: Encoder) -> Any:
    """The `ImageTextEncoder` or `SentenceEncoder` of a row. Imports torch."""
    _require_same_weights(encoder)
    network: Any = network_of(encoder)
    if encoder.kind == Encoder.Kind.IMAGE_TEXT and encoder.scale is None:
        encoder.scale = network.scale
        encoder.save(update_fields=["scale"])
    return network


def logit_scale(encoder: Encoder) -> float:
    """What the encoder multiplies cosines by. Only its first use loads the model."""
    return encoder.scale or load(encoder).scale
