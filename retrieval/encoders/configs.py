"""What a checkpoint's JSON files say. No Django and no torch here."""

import json
from pathlib import Path
from typing import Any

from enrich_site.errors import InputError
from retrieval.encoders.errors import loading


def read_settings(path: Path) -> Any:
    """One of a checkpoint's JSON files, or an empty dictionary if there is no such file."""
    if not path.exists():
        return {}
    with loading(str(path.parent)):
        return json.loads(path.read_bytes())


def declared_length(name: str, config: dict[str, Any]) -> int:
    """The length of a CLIP or SigLIP checkpoint's vectors. The defaults are transformers'."""
    if config.get("model_type") == "clip":
        return config.get("projection_dim", 512)
    if config.get("model_type") in ("siglip", "siglip2"):
        return config.get("vision_config", {}).get("hidden_size", 768)
    raise InputError(f"The model {name} is not a CLIP or SigLIP checkpoint.")
