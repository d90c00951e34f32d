"""The six settings of Appendix C.3 of Singh, Zouhar and Sachan (2023)."""

from typing import Any, Literal, NamedTuple

CONCATENATED = "concatenated-concepts"
EPOCHS = 5
LIMITS: dict[str, dict[str, Any]] = {
    "epochs": {"min_value": 1, "max_value": 100},
    "batch_size": {"min_value": 4, "max_value": 4096},
    "learning_rate": {"min_value": 1e-9, "max_value": 0.1},
}


class Recipe(NamedTuple):
    label: str
    explanation: str
    queries: str  # the ranking method whose texts it learns from, and is tested with
    layers: Literal["all", "attention", "linear"] = "all"
    captions_first: bool = False
    learning_rate: float = 5e-6
    batch_size: int = 32


RECIPES = {
    "frozen": Recipe(
        "Frozen but for the last linear layers",
        "Learns from stored vectors, so a laptop will do.",
        CONCATENATED,
        layers="linear",
        learning_rate=3e-4,
        batch_size=128,
    ),
    "frozen-attention": Recipe(
        "Frozen but for the last linear and attention layers",
        "Runs the whole encoder, but changes only its top.",
        CONCATENATED,
        layers="attention",
        learning_rate=2e-5,
    ),
    "concepts": Recipe("Concepts", "All layers, on each concept of a figure's subsection.", "concepts"),
    CONCATENATED: Recipe("Concatenated concepts", "All layers, on the concepts joined into one text.", CONCATENATED),
    "phrases": Recipe("Phrases", "All layers, on overlapping windows of text. The paper's choice.", "phrases"),
    "pre-fine-tune": Recipe(
        "Captions first",
        "All layers, on a collection's captions and then on concatenated concepts.",
        CONCATENATED,
        captions_first=True,
    ),
}
