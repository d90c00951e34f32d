"""What all encoders do with text, and the CLIP family. Importing this module imports torch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import AutoConfig, AutoImageProcessor, AutoModel

from retrieval.encoders.arrays import unit
from retrieval.encoders.configs import declared_length
from retrieval.encoders.runtime import Batcher, Checkpoint
from retrieval.encoders.windows import Span, cut_windows


class TextEncoder(ABC):
    """Turns texts of any length into vectors."""

    def __init__(self, tokenizer: Any, max_tokens: int):
        self.tokenizer = tokenizer
        self.max_tokens = max_tokens  # special ones included
        self.text_batches = Batcher(cpu_size=16)

    @abstractmethod
    def text_features(self, texts: Sequence[str]) -> torch.Tensor:
        """One forward pass over texts that fit; not normalised."""

    def tokenize(self, texts: Sequence[str], **options: Any) -> Any:
        return self.tokenizer(list(texts), **options)

    def count_tokens(self, texts: list[str]) -> list[int]:
        return [len(ids) for ids in self.tokenize(texts, add_special_tokens=False)["input_ids"]]

    @property
    def window(self) -> int:
        """How many tokens of a text fit into one forward pass."""
        return self.max_tokens - self.tokenizer.num_special_tokens_to_add()

    def windows(self, text: str, overlap: float = 0) -> list[Span]:
        return cut_windows(text, self.count_tokens, self.window, overlap)

    def texts(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors [text, dimension]. Nothing is cut off: a long text is the weighted mean of its windows."""
        parts = []  # each window, with the row of the text that it is from
        token_counts = self.count_tokens(list(texts))
        for row, text in enumerate(texts):
            spans = self.windows(text) if token_counts[row] > self.window else []
            if not spans:
                spans = [(0, len(text))]
            for start, end in spans:
                parts.append((row, text[start:end]))
        parts.sort(key=lambda part: len(part[1]))  # similar lengths need less padding

        features = unit(self.text_batches(self.text_features, [text for _, text in parts]))
        vectors = np.zeros((len(texts), features.shape[1]), np.float32)
        for (row, text), feature in zip(parts, features, strict=True):
            vectors[row] += feature * max(len(text), 1)
        return unit(vectors)


class ImageTextEncoder(TextEncoder):
    """Any CLIP or SigLIP checkpoint. Messages call it `name`, or else by its folder."""

    def __init__(self, folder: str, dtype: torch.dtype | None = None, name: str = ""):
        checkpoint = Checkpoint(folder, name or folder)
        self.dimensions = declared_length(checkpoint.name, checkpoint.part(AutoConfig).to_dict())
        self.model = checkpoint.model(AutoModel, dtype)
        tokenizer = checkpoint.tokenizer(padding_side="right")
        super().__init__(tokenizer, self.model.config.text_config.max_position_embeddings)
        self.processor = checkpoint.part(AutoImageProcessor)
        self.scale = float(self.model.logit_scale.detach().float().exp())
        self.side = getattr(self.model.config.vision_config, "image_size", 384)  # pixels that it looks at
        self.image_batches = Batcher(cpu_size=8)

    def tokenize(self, texts: Sequence[str], **options: Any) -> Any:
        # All of them were trained on lower case, but SigLIP 2's tokenizer keeps capitals.
        return super().tokenize([text.lower() for text in texts], **options)

    def text_features(self, texts: Sequence[str]) -> torch.Tensor:
        # SigLIP reads its vector at the last position and was trained to attend to the padding.
        padding = "longest" if self.model.config.model_type == "clip" else "max_length"
        tokens = self.tokenize(texts, truncation=True, max_length=self.max_tokens, padding=padding, return_tensors="pt")
        return self.model.get_text_features(input_ids=tokens["input_ids"].to(self.model.device)).pooler_output

    def prepare(self, picture: Image.Image) -> Any:
        """The model's input for one picture. Safe to call from several threads."""
        return self.processor(images=picture.convert("RGB"), return_tensors="pt")

    def image_features(self, prepared: Sequence[Any]) -> torch.Tensor:
        """One forward pass over the results of `prepare`; not normalised."""
        inputs = {}
        for name in prepared[0]:
            inputs[name] = torch.cat([picture[name] for picture in prepared]).to(self.model.device)
        inputs["pixel_values"] = inputs["pixel_values"].to(self.model.dtype)
        return self.model.get_image_features(**inputs).pooler_output

    def images(self, prepared: Sequence[Any]) -> np.ndarray:
        """Unit vectors for the results of `prepare`."""
        return unit(self.image_batches(self.image_features, prepared))
