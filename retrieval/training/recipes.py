"""What each setting of a training does. They are the six of Appendix C.3 of Singh, Zouhar and Sachan (2023)."""

from typing import Any, Literal, NamedTuple

from retrieval.models.training import Training

EPOCHS = 5
LIMITS: dict[str, dict[str, Any]] = {
    "epochs": {"min_value": 1, "max_value": 100},
    "batch_size": {"min_value": 4, "max_value": 4096},
    "learning_rate": {"min_value": 1e-9, "max_value": 0.1},
}


class Recipe(NamedTuple):
    explanation: str
    method: str  # the ranking method whose queries it learns from, and that it is tested with
    layers: Literal["all", "attention", "linear"] = "all"
    captions_first: bool = False
    learning_rate: float = 5e-6
    batch_size: int = 32


RECIPES: dict[str, Recipe] = {
    Training.Setting.FROZEN.value: Recipe(
        explanation="Learns from stored vectors, so a laptop will do.",
        method="concatenated-concepts",
        layers="linear",
        learning_rate=3e-4,
        batch_size=128,
    ),
    Training.Setting.FROZEN_ATTENTION.value: Recipe(
        explanation="Runs the whole encoder, but changes only its top.",
        method="concatenated-concepts",
        layers="attention",
        learning_rate=2e-5,
    ),
    Training.Setting.CONCEPTS.value: Recipe(
        explanation="All layers, on each concept of a figure's subsection.",
        method="concepts",
    ),
    Training.Setting.CONCATENATED_CONCEPTS.value: Recipe(
        explanation="All layers, on the concepts joined into one text.",
        method="concatenated-concepts",
    ),
    Training.Setting.PHRASES.value: Recipe(
        explanation="All layers, on overlapping windows of text. The paper's choice.",
        method="phrases",
    ),
    Training.Setting.CAPTIONS_FIRST.value: Recipe(
        explanation="All layers, on a collection's captions and then on concatenated concepts.",
        method="concatenated-concepts",
        captions_first=True,
    ),
}
