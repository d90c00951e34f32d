"""ViLT, which reads a sentence and a picture together. Importing this module imports torch."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import AutoImageProcessor, ViltForImageAndTextRetrieval

from retrieval.encoders.checkpoints import checkpoint_folder
from retrieval.encoders.runtime import Batcher, Checkpoint
from retrieval.encoders.windows import cut_windows

NARROWEST = 16  # The processor rounds the short side of a thinner picture down to nothing.


class Vilt:
    def __init__(self, name: str):
        checkpoint = Checkpoint(checkpoint_folder(name), name)
        self.model = checkpoint.model(ViltForImageAndTextRetrieval, torch.float32)
        self.tokenizer = checkpoint.tokenizer()
        self.processor = checkpoint.part(AutoImageProcessor)
        self.window = self.model.config.max_position_embeddings - self.tokenizer.num_special_tokens_to_add()
        self.batches = Batcher(cpu_size=8)

    def _count_tokens(self, texts: list[str]) -> list[int]:
        return [len(ids) for ids in self.tokenizer(texts, add_special_tokens=False)["input_ids"]]

    def scores(self, sentences: Sequence[str], picture: Image.Image) -> np.ndarray:
        """Each sentence's logit with the picture. A sentence too long for the model gets its best window's."""
        width, height = (max(side, max(picture.size) // NARROWEST) for side in picture.size)
        pixels = self.processor(images=ImageOps.pad(picture, (width, height), color="white"), return_tensors="pt")

        def forward(texts: Sequence[str]) -> torch.Tensor:
            words = self.tokenizer(list(texts), padding=True, return_tensors="pt")
            repeated = {name: values.expand(len(texts), *values.shape[1:]) for name, values in pixels.items()}
            inputs = {name: values.to(self.model.device) for name, values in {**words, **repeated}.items()}
            return self.model(**inputs).logits[:, 0]

        rows, windows = [], []
        for row, text in enumerate(sentences):
            for start, end in cut_windows(text, self._count_tokens, self.window) or [(0, 0)]:
                rows.append(row)
                windows.append(text[start:end])
        best = np.full(len(sentences), -np.inf)
        np.maximum.at(best, rows, self.batches(forward, windows))
        return best
