"""Contrastive training on text-picture pairs, which can stop after any step and go on from there."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch.nn import functional

from enrich_site.errors import InputError

WARM_UP_SHARE = 0.1
LARGEST_GRADIENT = 1.0


class TrainingPair(NamedTuple):
    text: str
    image: str  # the hash of a picture that suits it


# The stages of a training, in order, each with its pairs.
Stages = Sequence[Sequence[TrainingPair]]


class Learner(Protocol):
    weights: list[torch.Tensor]  # those that training changes
    scale: float  # the encoder's logit scale

    def features(self, pairs: Sequence[TrainingPair]) -> tuple[torch.Tensor, torch.Tensor]:
        """The texts' vectors and the pictures', each [pair, dimension] and not normalised."""


def schedule(stages: Stages, epochs: int, batch_size: int) -> list[list[TrainingPair]]:
    """Every batch of a training, in an order that is the same on each call."""
    rng = np.random.default_rng(0)
    all_batches = []
    for pairs in stages:
        batch_count = math.ceil(len(pairs) / batch_size)
        for _ in range(epochs):
            order = rng.permutation(len(pairs))
            for places in np.array_split(order, batch_count):
                all_batches.append([pairs[place] for place in places])
    return all_batches


def contrastive_loss(texts: torch.Tensor, images: torch.Tensor, negatives: torch.Tensor, scale: float) -> torch.Tensor:
    """CLIP's loss in both directions, with each pair set against its negatives only.

    `texts` and `images` are [pair, dimension]. `negatives` [text, picture] is true where the two do not go together.
    """
    logits = scale * functional.normalize(texts.float()) @ functional.normalize(images.float()).T  # [text, picture]
    targets = torch.arange(len(logits), device=logits.device)
    is_own = targets == targets[:, None]
    counted = is_own | negatives.to(logits.device)
    logits = logits.masked_fill(~counted, -torch.inf)
    text_to_picture = functional.cross_entropy(logits, targets)
    picture_to_text = functional.cross_entropy(logits.T, targets)
    return (text_to_picture + picture_to_text) / 2


class Trainer:
    """Steps a learner through its batches. `losses` has a value for each step that is done."""

    def __init__(self, learner: Learner, stages: Stages, epochs: int, batch_size: int, learning_rate: float):
        self.learner = learner
        self.learning_rate = learning_rate
        self.batches = schedule(stages, epochs, batch_size)
        self.true_pairs: set[TrainingPair] = set()
        for pairs in stages:
            self.true_pairs.update(pairs)
        self.optimiser = torch.optim.AdamW(learner.weights, fused=True)
        self.losses: list[float] = []

    def negatives(self, batch: Sequence[TrainingPair]) -> torch.Tensor:
        """[text, picture]: true unless the two are a pair somewhere, as all those of one subsection are."""
        rows = []
        for pair in batch:
            rows.append([(pair.text, other.image) not in self.true_pairs for other in batch])
        return torch.tensor(rows)

    def run(self, after_step: Callable[[], None]) -> None:
        """Take the steps that are left."""
        for step in range(len(self.losses), len(self.batches)):
            batch = self.batches[step]
            self.optimiser.param_groups[0]["lr"] = self._learning_rate_at(step)
            texts, images = self.learner.features(batch)
            loss = contrastive_loss(texts, images, self.negatives(batch), self.learner.scale)
            if not loss.isfinite():
                raise InputError(f"The loss stopped being a number at step {step + 1}. Try a lower learning rate.")
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.learner.weights, LARGEST_GRADIENT)
            self.optimiser.step()
            self.optimiser.zero_grad()
            self.losses.append(loss.item())
            after_step()

    def _learning_rate_at(self, step: int) -> float:
        """It rises evenly through the warm-up, and then falls evenly towards 0."""
        share_done = (step + 0.5) / len(self.batches)
        rising = share_done / WARM_UP_SHARE
        falling = (1 - share_done) / (1 - WARM_UP_SHARE)
        return self.learning_rate * min(rising, falling)

    def state(self) -> dict[str, Any]:
        """All that `restore` needs to go on from this step."""
        return {"weights": self.learner.weights, "optimiser": self.optimiser.state_dict(), "losses": self.losses}

    def restore(self, state: dict[str, Any]) -> None:
        for weight, saved in zip(self.learner.weights, state["weights"], strict=True):
            weight.data.copy_(saved)
        self.optimiser.load_state_dict(state["optimiser"])
        self.losses = state["losses"]
