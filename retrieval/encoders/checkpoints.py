"""Finding a checkpoint's files without importing torch. Its name is a hub name, a folder, or that of a saved one."""

import shutil
import tempfile
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage

from retrieval.encoders import hub
from retrieval.encoders.configs import declared_length, read_settings
from retrieval.encoders.folders import folder_revision

SAVED = "checkpoints/"  # names of checkpoints in Django's storage, which every worker reaches


def is_folder(name: str) -> bool:
    return not name.startswith(SAVED) and Path(name).is_dir()


def is_on_hub(name: str) -> bool:
    return not name.startswith(SAVED) and not Path(name).is_dir()


def checkpoint_revision(name: str) -> str:
    """What tells these weights from any others of that name. A hub name's first use may ask the hub."""
    if is_on_hub(name):
        return hub.pin(name).commit
    if is_folder(name):
        return folder_revision(Path(name).resolve())
    return name.removeprefix(SAVED)


def checkpoint_folder(name: str) -> str:
    """The checkpoint's folder on this machine, to which it is first downloaded or copied if need be."""
    if is_on_hub(name):
        return str(hub.download(name))
    if is_folder(name):
        return name
    folder = local_copy_of(name)
    if not folder.exists():
        _copy_from_storage(name, folder)
    return str(folder)


def _copy_from_storage(saved_name: str, folder: Path) -> None:
    """The folder appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    _, files = default_storage.listdir(saved_name)
    with tempfile.TemporaryDirectory(dir=folder.parent) as partial:
        for file in files:
            with default_storage.open(f"{saved_name}/{file}") as source, Path(partial, file).open("wb") as copy:
                shutil.copyfileobj(source, copy)
        if not folder.exists():  # another process may have been faster
            Path(partial).rename(folder)


def local_copy_of(saved_name: str) -> Path:
    return Path(settings.DATA_DIR, "cache", saved_name)


def vector_length(name: str) -> int:
    """The length of a CLIP or SigLIP checkpoint's vectors. Downloads no weights."""
    return declared_length(name, read_settings(_config_file(name)))


def _config_file(name: str) -> Path:
    if is_on_hub(name):
        return hub.download_file(name, "config.json")
    return Path(checkpoint_folder(name), "config.json")
