"""The ClipCap models that have been added or trained here, as rows. `checkpoints` has their weights."""

from collections.abc import Collection

from django.conf import settings
from django.core.files.storage import default_storage

from enrich_site.errors import InputError
from enrich_site.ownership import Deleter
from retrieval.captions import authors
from retrieval.models.captioners import ClipCapModel

LANGUAGE_MODEL = "openai-community/gpt2"
PUBLISHED_ENCODER = "openai/clip-vit-base-patch32"
PARTS = {"mapper": "The mapper", "encoder": "The image encoder", "gpt": "GPT-2"}
FORMS = {"mlp": "MLP, 10 tokens", "transformer": "Transformer, 40 tokens"}
EPOCHS = 5


def find_clipcap(name: str) -> ClipCapModel:
    row = ClipCapModel.objects.filter(name=name).first()
    if row is None or not row.ready:
        raise InputError(f"There is no finished ClipCap model “{name}”.")
    return row


def check_name_is_free(name: str) -> None:
    if ClipCapModel.objects.filter(name=name).exists():
        raise InputError(f"There is a ClipCap model “{name}” already. Choose another name.")


def untrained_clipcap(
    name: str, start: ClipCapModel | None, language_model: str, tune: Collection[str], epochs: int
) -> ClipCapModel:
    """An unsaved row for a training. It is built on the same models as `start`, if there is one."""
    row = ClipCapModel(name=name, tuned=[part for part in PARTS if part in tune], epochs=epochs)
    if start:
        finished = find_clipcap(start.name)
        row.encoder = finished.encoder
        row.language_model = finished.language_model
        row.normalised = finished.normalised
    else:
        row.encoder = settings.ENCODER
        row.language_model = language_model
        row.normalised = True
    return row


def delete_clipcap(row: ClipCapModel, deleter: Deleter) -> None:
    authors.check_clipcap_deletion(row.name, deleter)
    row.delete()
    if row.weights:
        default_storage.delete(row.weights)
