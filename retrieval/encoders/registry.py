"""Finding encoders by name, and keeping the ones in use loaded."""

import hashlib
import shutil
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from enrich_site.errors import InputError
from retrieval.models.vectors import Encoder, Vector

if TYPE_CHECKING:
    from retrieval.encoders.networks import TextEncoder

SAVED = "checkpoints/"  # names of checkpoints in Django's storage, which every worker reaches


def find_encoder(name: str | None = None, kind: str = Encoder.Kind.IMAGE_TEXT) -> Encoder:
    """The row for a hub name, a folder or a saved checkpoint. Loads nothing."""
    name, revision = str(name or settings.ENCODER), ""
    if not name.startswith(SAVED) and Path(name).is_dir():
        folder = Path(name).resolve()
        files = sorted((f.name, f.stat().st_size, int(f.stat().st_mtime)) for f in folder.glob("*.*"))
        name, revision = str(folder), hashlib.sha256(repr(files).encode()).hexdigest()[:16]
    return Encoder.objects.get_or_create(name=name, kind=kind, revision=revision)[0]


def find_sentence_encoder(name: str | None = None) -> Encoder:
    return find_encoder(name or settings.SENTENCE_ENCODER, Encoder.Kind.SENTENCE)


def encoder_choices() -> list[tuple[str, str]]:
    """(name, label) of the configured encoder, saved checkpoints and all that ran before."""
    default = find_encoder()
    known = Encoder.objects.filter(kind=Encoder.Kind.IMAGE_TEXT).exclude(scale=None, label="")
    return list({encoder.name: str(encoder) for encoder in [default, *known.order_by("pk")]}.items())


def check_encoder(name: str) -> None:
    """Only a command may name a folder on the server, or have a new model downloaded."""
    if name not in dict(encoder_choices()):
        raise InputError(f"There is no encoder “{name}”.")


def save_checkpoint(folder: Path, label: str) -> Encoder:
    """Keep a trained checkpoint under the hash of its files, so that it can be chosen."""
    files = sorted(file for file in folder.iterdir() if file.is_file())
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    name = SAVED + digest.hexdigest()[:16]
    if not Encoder.objects.filter(name=name).exists():
        for file in files:
            default_storage.delete(f"{name}/{file.name}")  # left by an interrupted attempt
            with file.open("rb") as stream:
                default_storage.save(f"{name}/{file.name}", File(stream))
    return Encoder.objects.update_or_create(name=name, kind=Encoder.Kind.IMAGE_TEXT, defaults={"label": label})[0]


def delete_checkpoint(encoder: Encoder) -> None:
    """Remove a saved checkpoint with its vectors, and this machine's copy of it."""
    assert encoder.name.startswith(SAVED)
    vectors = Vector.objects.filter(encoder=encoder)
    while some := list(vectors.values_list("pk", flat=True)[:5000]):  # short transactions
        Vector.objects.filter(pk__in=some).delete()
    encoder.delete()
    for file in default_storage.listdir(encoder.name)[1]:
        default_storage.delete(f"{encoder.name}/{file}")
    shutil.rmtree(_local_copy(encoder.name), ignore_errors=True)


def _local_copy(name: str) -> Path:
    return Path(settings.DATA_DIR, "cache", name)


def checkpoint_folder(name: str) -> str:
    """What to give transformers for `name`: a saved checkpoint is first copied to this machine."""
    if not name.startswith(SAVED):
        return name
    folder = _local_copy(name)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as partial:
            for file in default_storage.listdir(name)[1]:
                with default_storage.open(f"{name}/{file}") as source, Path(partial, file).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
            if not folder.exists():  # another process may have been faster
                Path(partial).rename(folder)
    return str(folder)


@lru_cache(maxsize=3)
def _network(name: str, kind: str, revision: str) -> "TextEncoder":
    from retrieval.encoders.networks import ImageTextEncoder, SentenceEncoder

    network = SentenceEncoder if kind == Encoder.Kind.SENTENCE else ImageTextEncoder
    return network(checkpoint_folder(name))


def load(encoder: Encoder) -> Any:
    """The `ImageTextEncoder` or `SentenceEncoder` of a row. Imports torch."""
    network: Any = _network(encoder.name, encoder.kind, encoder.revision)
    if encoder.kind == Encoder.Kind.IMAGE_TEXT and encoder.scale is None:
        encoder.scale = network.scale
        encoder.save(update_fields=["scale"])
    return network


def logit_scale(encoder: Encoder) -> float:
    return encoder.scale or load(encoder).scale
