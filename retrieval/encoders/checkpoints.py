"""Reading a checkpoint's files, by hub name or from a folder, without importing torch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from enrich_site.errors import InputError


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn a failed download or an unreadable checkpoint into a message for the user."""
    from httpx import HTTPError
    from safetensors import SafetensorError

    try:
        yield
    except (OSError, ValueError, HTTPError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The model {name} could not be downloaded or loaded. Check its name and the "
            f"connection to huggingface.co, then try again. ({cause})"
        ) from error


def read_settings(name: str, file: str) -> dict[str, Any]:
    """One of the checkpoint's JSON files, or nothing if it has no such file."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    with loading(name):
        # The cache also remembers that a file does not exist, so this works offline.
        path: object = Path(name, file) if Path(name).is_dir() else try_to_load_from_cache(name, file)
        with suppress(RemoteEntryNotFoundError):
            path = path or hf_hub_download(name, file)
        return json.loads(Path(path).read_bytes()) if isinstance(path, str | Path) and Path(path).exists() else {}


def vector_length(name: str) -> int:
    """The length of a CLIP or SigLIP checkpoint's vectors. The defaults are transformers'."""
    config = read_settings(name, "config.json")
    if config.get("model_type") == "clip":
        return config.get("projection_dim", 512)
    if config.get("model_type") in ("siglip", "siglip2"):
        return config.get("vision_config", {}).get("hidden_size", 768)
    raise InputError(f"The model {name} is not a CLIP or SigLIP checkpoint.")
