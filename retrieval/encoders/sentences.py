"""Sentence encoders. Importing this module imports torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

from enrich_site.errors import InputError
from retrieval.encoders.configs import read_settings
from retrieval.encoders.errors import loading
from retrieval.encoders.networks import TextEncoder
from retrieval.encoders.runtime import best_device, best_dtype, require_vocabulary
from retrieval.encoders.sentence_settings import reads_both_ways, sentence_folder, text_prefix


class SentenceEncoder(TextEncoder):
    """A sentence-transformers checkpoint with all its layers, or a bare one such as MCSE, read at the first token."""

    def __init__(self, name: str, dtype: torch.dtype | None = None):
        folder = sentence_folder(name)
        device = best_device()
        precision = {"dtype": dtype or best_dtype(device)}
        with loading(name):
            if (folder / "modules.json").exists():
                self.model = SentenceTransformer(
                    str(folder), device=str(device), model_kwargs=precision, local_files_only=True
                )
            else:
                self.model = SentenceTransformer(modules=_bare_modules(name, folder, precision), device=str(device))
        if not isinstance(self.model[0], Transformer):
            raise InputError(f"The model {name} cannot be used: a sentence encoder must begin with a transformer.")
        require_vocabulary(name, self.model.tokenizer)
        super().__init__(self.model.tokenizer, self.model[0].max_seq_length)
        self.prefix = text_prefix(name, folder)

    @property
    def window(self) -> int:
        [prefix_tokens] = self.count_tokens([self.prefix])
        return super().window - prefix_tokens

    def text_features(self, texts: Sequence[str]) -> torch.Tensor:
        return self.model.encode(
            list(texts), prompt=self.prefix, batch_size=len(texts), convert_to_tensor=True, show_progress_bar=False
        )


def _bare_modules(name: str, folder: Path, precision: dict[str, Any]) -> list[torch.nn.Module]:
    """The layers of a checkpoint that lists none. sentence-transformers would take the mean, which MCSE does not."""
    if (folder / "1_Pooling/config.json").exists():
        pooling = Pooling.load_config(str(folder), subfolder="1_Pooling")["pooling_mode"]
    elif reads_both_ways(folder):
        pooling = "cls"
    else:
        raise InputError(
            f"The model {name} does not say how its tokens are pooled, and is not of BERT's family. "
            "Choose a sentence-transformers checkpoint."
        )
    transformer = Transformer.load(str(folder), model_kwargs=precision)
    if not read_settings(folder / "sentence_bert_config.json").get("max_seq_length"):
        # RoBERTa spends two of its positions on an offset.
        positions = transformer.config.max_position_embeddings - 2
        transformer.max_seq_length = min(transformer.tokenizer.model_max_length, positions)
    return [transformer, Pooling(transformer.get_embedding_dimension(), pooling)]
