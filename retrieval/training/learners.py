"""The two ways to learn: through the whole encoder, or from its stored vectors."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from retrieval.encoders.networks import ImageTextEncoder
from retrieval.encoders.runtime import best_dtype
from retrieval.training.contrastive import TrainingPair


def _save(network: ImageTextEncoder, folder: Path) -> None:
    for part in (network.model, network.tokenizer, network.processor):
        part.save_pretrained(folder)


class NetworkLearner:
    def __init__(self, checkpoint: str, top_only: bool, pixels: Callable[[str], Image.Image]):
        self.network, self.pixels = ImageTextEncoder(checkpoint, torch.float32), pixels
        self.scale, model = self.network.scale, self.network.model
        top = ["text_projection", "visual_projection", "text_model.head", "vision_model.head"] + [
            f"{tower}.encoder.layers.{len(getattr(model, tower).encoder.layers) - 1}.self_attn"
            for tower in ("text_model", "vision_model")
        ]
        for name, weight in model.named_parameters():
            weight.requires_grad = name.startswith(tuple(top)) if top_only else not name.startswith("logit_")
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]

    def features(self, pairs: Sequence[TrainingPair]) -> tuple[torch.Tensor, torch.Tensor]:
        device = self.network.model.device
        native = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else best_dtype(device) == torch.bfloat16
        with torch.autocast(device.type, torch.bfloat16, enabled=native):
            pictures = [self.network.prepare(self.pixels(pair.image)) for pair in pairs]
            return self.network.text_features([pair.text for pair in pairs]), self.network.image_features(pictures)

    def save(self, folder: Path) -> None:
        _save(self.network, folder)


class LinearLearner:
    """Learns a square matrix after each tower's last linear layer, and folds it into that layer when saving.

    SigLIP's image tower ends in attention with a residual, not in a linear layer, so it stays as it is.
    """

    def __init__(self, checkpoint: str, texts: Mapping[str, np.ndarray], images: Mapping[str, np.ndarray]):
        self.network, self.texts, self.images = ImageTextEncoder(checkpoint, torch.float32), texts, images
        self.scale, model = self.network.scale, self.network.model
        is_clip = model.config.model_type == "clip"
        self.layers = [model.text_projection, model.visual_projection] if is_clip else [model.text_model.head]
        # They start at zero and decay towards it, which is the encoder as it was.
        self.changes = [torch.zeros(self.network.dimensions, self.network.dimensions) for _ in range(2)]
        self.weights = [change.requires_grad_() for change in self.changes[: len(self.layers)]]

    def features(self, pairs: Sequence[TrainingPair]) -> tuple[torch.Tensor, torch.Tensor]:
        texts = torch.from_numpy(np.stack([self.texts[pair.text] for pair in pairs]))
        images = torch.from_numpy(np.stack([self.images[pair.image] for pair in pairs]))
        return texts + texts @ self.changes[0].T, images + images @ self.changes[1].T

    def map_images(self, vectors: np.ndarray) -> np.ndarray:
        """The trained encoder's picture vectors, from the base encoder's."""
        return vectors + vectors @ self.changes[1].detach().numpy().T

    def save(self, folder: Path) -> None:
        with torch.no_grad():
            for layer, change in zip(self.layers, self.changes, strict=False):
                for weight in layer.parameters():
                    weight += change.to(weight.device) @ weight
        _save(self.network, folder)
