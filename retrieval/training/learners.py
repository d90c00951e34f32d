"""The two ways to learn: through the whole encoder, or from its stored vectors."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from retrieval.encoders.networks import ImageTextEncoder
from retrieval.encoders.runtime import best_dtype
from retrieval.training.contrastive import TrainingPair


class NetworkLearner:
    """Changes the encoder's own weights: all but the logit scale and bias, or only those of its top layers."""

    def __init__(self, checkpoint: str, top_only: bool, pixels: Callable[[str], Image.Image]):
        """`checkpoint` is a folder, and `pixels` opens the picture with a given hash."""
        self.network = ImageTextEncoder(checkpoint, torch.float32)
        self.pixels = pixels
        self.scale = self.network.scale
        model = self.network.model
        top_layers = _top_layers(model)
        for name, weight in model.named_parameters():
            if top_only:
                weight.requires_grad = name.startswith(top_layers)
            else:
                weight.requires_grad = not name.startswith("logit_")
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]

    def features(self, pairs: Sequence[TrainingPair]) -> tuple[torch.Tensor, torch.Tensor]:
        device = self.network.model.device
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
            pictures = [self.network.prepare(self.pixels(pair.image)) for pair in pairs]
            text_features = self.network.text_features([pair.text for pair in pairs])
            return text_features, self.network.image_features(pictures)

    def save(self, folder: Path) -> None:
        _save(self.network, folder)


class LinearLearner:
    """Learns a square matrix after each tower's last linear layer, and folds it into that layer when saving.

    SigLIP's image tower ends in attention with a residual, not in a linear layer, so it stays as it is.
    """

    def __init__(self, checkpoint: str, texts: Mapping[str, np.ndarray], images: Mapping[str, np.ndarray]):
        """`checkpoint` is a folder. `texts` and `images` have its vector for each text and each picture's hash."""
        self.network = ImageTextEncoder(checkpoint, torch.float32)
        self.texts = texts
        self.images = images
        self.scale = self.network.scale

        # A vector v becomes v + change @ v. The changes start at zero and decay towards it: the encoder as it was.
        size = self.network.dimensions
        self.text_change = torch.zeros(size, size)
        self.image_change = torch.zeros(size, size)
        model = self.network.model
        if model.config.model_type == "clip":
            self.layers = [model.text_projection, model.visual_projection]
            self.weights = [self.text_change, self.image_change]
        else:
            self.layers = [model.text_model.head]
            self.weights = [self.text_change]
        for change in self.weights:
            change.requires_grad = True

    def features(self, pairs: Sequence[TrainingPair]) -> tuple[torch.Tensor, torch.Tensor]:
        texts = torch.from_numpy(np.stack([self.texts[pair.text] for pair in pairs]))
        images = torch.from_numpy(np.stack([self.images[pair.image] for pair in pairs]))
        return texts + texts @ self.text_change.T, images + images @ self.image_change.T

    def map_images(self, vectors: np.ndarray) -> np.ndarray:
        """The trained encoder's vectors [picture, dimension], from the base encoder's."""
        return vectors + vectors @ self.image_change.detach().numpy().T

    def save(self, folder: Path) -> None:
        with torch.no_grad():
            for layer, change in zip(self.layers, self.weights, strict=True):
                for weight in layer.parameters():
                    weight += change.to(weight.device) @ weight
        _save(self.network, folder)


def _top_layers(model: torch.nn.Module) -> tuple[str, ...]:
    """How the names begin of the weights in each tower's last linear layer and last attention layer."""
    prefixes = ["text_projection", "visual_projection", "text_model.head", "vision_model.head"]
    for tower in ("text_model", "vision_model"):
        last = len(getattr(model, tower).encoder.layers) - 1
        prefixes.append(f"{tower}.encoder.layers.{last}.self_attn")
    return tuple(prefixes)


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return best_dtype(device) == torch.bfloat16


def _save(network: ImageTextEncoder, folder: Path) -> None:
    network.model.save_pretrained(folder)
    network.tokenizer.save_pretrained(folder)
    network.processor.save_pretrained(folder)
