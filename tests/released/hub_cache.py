"""Tiny checkpoints under hub names, so that stored rows name no folder of any machine."""

import shutil

NAMES = {"ENRICH_ENCODER": "enrich-tests/tiny-siglip", "ENRICH_SENTENCE_ENCODER": "enrich-tests/tiny-sbert"}
COMMIT = "1" * 40


def cache_checkpoints(cache, checkpoints):
    """Copy an encoder's and a sentence encoder's folder into a hub cache. Return the settings that use it."""
    for name, checkpoint in zip(NAMES.values(), checkpoints, strict=True):
        model = cache / f"models--{name.replace('/', '--')}"
        shutil.copytree(checkpoint, model / "snapshots" / COMMIT)
        (model / "refs").mkdir()
        (model / "refs" / "main").write_text(COMMIT)
    return {**NAMES, "HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "1"}
