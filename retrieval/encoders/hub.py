"""Models of the Hugging Face hub. Each name is pinned in the database to one commit, which every worker uses."""

from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from retrieval.encoders.errors import downloading
from retrieval.encoders.folders import MODULE_FOLDERS
from retrieval.models.vectors import HubModel

ANSWER_SECONDS = 5
SETTINGS_SUFFIXES = (".json", ".txt", ".jinja", ".model", ".spm", ".codes")  # with tokenizers' vocabularies
SAFETENSORS = ("model.safetensors", "model-*.safetensors")
PICKLES = ("pytorch_model.bin", "pytorch_model-*.bin")


def pin(name: str) -> HubModel:
    """The row for `owner/model` or `owner/model@revision`. Only its first use may ask the hub."""
    pinned = HubModel.objects.filter(name=name).first()
    if pinned:
        return pinned
    with downloading(name):
        commit = _current_commit(name)
    pinned, _ = HubModel.objects.get_or_create(name=name, defaults={"commit": commit})
    return pinned


def _current_commit(name: str) -> str:
    from huggingface_hub import model_info, resolve_revision
    from huggingface_hub.errors import RevisionResolutionError

    repository, _, revision = name.partition("@")
    if not revision:
        # Vectors from before there were pins were made by the copy on this machine.
        with suppress(RevisionResolutionError):
            return resolve_revision(repository, local_files_only=True).resolved
    return str(model_info(repository, revision=revision or "main", timeout=ANSWER_SECONDS).sha)


def download_file(name: str, file: str) -> Path:
    """One file of the pinned commit. The hub is asked only if this machine lacks it."""
    from huggingface_hub import hf_hub_download

    pinned = pin(name)
    with downloading(name):
        return Path(hf_hub_download(pinned.repository, file, revision=pinned.commit))


def download(name: str, trust_cache: bool = True) -> Path:
    """A folder with all that loading needs. The hub is asked only for what this machine lacks.

    Given a hub name, transformers would ask about every file, and take one that it cannot get for one that
    does not exist. A copy from before there were pins has no list of files to be checked against.
    With `trust_cache`, it is used as it is while the hub is out of reach.
    """
    from httpx2 import HTTPError
    from huggingface_hub import model_info, try_to_load_from_cache

    pinned = pin(name)
    if not pinned.files:
        with downloading(name):
            try:
                listing = model_info(pinned.repository, revision=pinned.commit, timeout=ANSWER_SECONDS)
            except (OSError, HTTPError):
                config = try_to_load_from_cache(pinned.repository, "config.json", revision=pinned.commit)
                if trust_cache and isinstance(config, str) and _has_weights(Path(config).parent):
                    return Path(config).parent
                raise
        pinned.files = needed_files([file.rfilename for file in listing.siblings or []])
        pinned.save(update_fields=["files"])
    folder = download_file(name, "config.json").parent
    for file in pinned.files:
        download_file(name, file)
    return folder


def needed_files(files: Sequence[str]) -> list[str]:
    """Of a repository's files, the settings and one copy of the weights: it often holds five formats."""
    paths = [PurePosixPath(file) for file in files]
    with_safetensors = {path.parent for path in paths if _matches(path.name, SAFETENSORS)}
    needed = []
    for path in paths:
        if len(path.parts) > 1 and not fnmatch(path.parts[0], MODULE_FOLDERS):
            continue
        weights = SAFETENSORS if path.parent in with_safetensors else PICKLES
        if path.suffix in SETTINGS_SUFFIXES or _matches(path.name, weights):
            needed.append(str(path))
    return needed


def _has_weights(folder: Path) -> bool:
    return any(_matches(file.name, SAFETENSORS + PICKLES) for file in folder.iterdir())


def _matches(file: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch(file, pattern) for pattern in patterns)
