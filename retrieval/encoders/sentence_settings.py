"""What a sentence encoder's checkpoint says about how to read it. Imports no torch."""

import re
from pathlib import Path

from retrieval.encoders import hub
from retrieval.encoders.checkpoints import checkpoint_folder, is_on_hub
from retrieval.encoders.configs import read_settings

# These are mean pooling and nothing else, so a copy that lacks modules.json is still read rightly.
MEAN_ONLY = (
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)
E5_NAME = re.compile(r"(?i)(^|[-_])e5([-_@]|$)")
E5_PREFIX = "query: "  # Its authors ask for this on both sides, wherever texts are compared with each other.


def sentence_folder(name: str) -> Path:
    """The checkpoint's folder on this machine, downloaded if need be."""
    if is_on_hub(name):
        return hub.download(name, trust_cache=name in MEAN_ONLY)
    return Path(checkpoint_folder(name))


def text_prefix(name: str, folder: Path) -> str:
    """What goes before every text: the checkpoint's default prompt, or e5's prefix, which its files do not declare."""
    declared = read_settings(folder / "config_sentence_transformers.json")
    if declared.get("default_prompt_name"):
        return declared.get("prompts", {}).get(declared["default_prompt_name"], "")
    model = Path(name).name
    if E5_NAME.search(model) and "instruct" not in model.lower():
        return E5_PREFIX
    return ""


def was_misread(name: str) -> bool:
    """Whether the first release, which knew only the mean and the first token, made wrong vectors with it."""
    if name in MEAN_ONLY:
        return False
    folder = sentence_folder(name)
    if text_prefix(name, folder) or read_settings(folder / "sentence_bert_config.json").get("do_lower_case"):
        return True
    return _has_unusual_layers(folder) or _has_unusual_pooling(folder)


def _has_unusual_layers(folder: Path) -> bool:
    """Whether it has more than a transformer, pooling and normalising, each in its usual place."""
    usual_paths = {"Transformer": "", "Pooling": "1_Pooling"}
    for module in read_settings(folder / "modules.json"):
        _, _, class_name = module["type"].rpartition(".")
        if class_name != "Normalize" and module["path"] != usual_paths.get(class_name):
            return True
    return False


def _has_unusual_pooling(folder: Path) -> bool:
    """Whether it pools by anything but the mean alone or the first token alone."""
    pooling = read_settings(folder / "1_Pooling/config.json")
    if not pooling:
        return not reads_both_ways(folder)
    if "pooling_mode" in pooling:
        return pooling["pooling_mode"] not in ("mean", "cls")
    modes = [key for key, is_on in pooling.items() if key.startswith("pooling_mode_") and is_on]
    return modes not in (["pooling_mode_mean_tokens"], ["pooling_mode_cls_token"])


def reads_both_ways(folder: Path) -> bool:
    """Whether it is of BERT's family, whose first token has seen the whole text."""
    config = read_settings(folder / "config.json")
    model_type = config.get("model_type", "")
    is_like_bert = "bert" in model_type or model_type in ("electra", "mpnet")
    return is_like_bert and not config.get("is_decoder")
