"""Tiny checkpoints under hub names, so that stored rows name no folder of any machine."""

import shutil

NAMES = {"ENRICH_ENCODER": "enrich-tests/tiny-siglip", "ENRICH_SENTENCE_ENCODER": "enrich-tests/tiny-sbert"}


def cache_checkpoints(cache, checkpoints, commits):
    """Copy an encoder's and a sentence encoder's folder into a hub cache. Return the settings that use it."""
    for name, checkpoint, commit in zip(NAMES.values(), checkpoints, commits, strict=True):
        model = cache / f"models--{name.replace('/', '--')}"
        shutil.copytree(checkpoint, model / "snapshots" / commit)
        (model / "refs").mkdir()
        (model / "refs" / "main").write_text(commit)
    return {**NAMES, "HF_HUB_CACHE": str(cache)}
