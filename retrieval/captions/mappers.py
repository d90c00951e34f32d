"""ClipCap's two mappers (Mokady et al. 2021), from an image vector to the first tokens of GPT-2.

Attribute names are those of the published checkpoints, so that their weights load as they are.
"""

from collections import OrderedDict
from collections.abc import Mapping

import torch
from torch import Tensor, nn

HEADS = 8


class MlpMapper(nn.Module):
    def __init__(self, features: int, width: int, prefix: int = 10) -> None:
        super().__init__()
        self.features = features
        self.width = width
        hidden = width * prefix // 2
        self.model = nn.Sequential(nn.Linear(features, hidden), nn.Tanh(), nn.Linear(hidden, width * prefix))

    def forward(self, vectors: Tensor) -> Tensor:
        return self.model(vectors).unflatten(1, (-1, self.width))


class TransformerMapper(nn.Module):
    """Learned tokens attend to tokens projected from the image; the learned ones are kept."""

    def __init__(self, features: int, width: int, prefix: int = 40, projected: int = 40, layers: int = 8) -> None:
        super().__init__()
        self.features = features
        self.width = width
        self.linear = nn.Linear(features, projected * width)
        self.prefix_const = nn.Parameter(torch.randn(prefix, width))
        stack = nn.Sequential(*(Layer(width) for _ in range(layers)))
        self.transformer = nn.Sequential(OrderedDict(layers=stack))

    def forward(self, vectors: Tensor) -> Tensor:
        projected = self.linear(vectors).unflatten(1, (-1, self.width))
        learned = self.prefix_const.expand(len(vectors), -1, -1)
        transformed = self.transformer(torch.cat([projected, learned], dim=1))
        return transformed[:, projected.shape[1] :]


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(width)
        self.norm2 = nn.LayerNorm(width)
        self.attn = Attention(width)
        wide = nn.Linear(width, 2 * width)
        narrow = nn.Linear(2 * width, width)
        self.mlp = nn.Sequential(OrderedDict(fc1=wide, act=nn.ReLU(), fc2=narrow))

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.attn(self.norm1(tokens))
        return tokens + self.mlp(self.norm2(tokens))


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.to_queries = nn.Linear(width, width, bias=False)
        self.to_keys_values = nn.Linear(width, 2 * width, bias=False)
        self.project = nn.Linear(width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        queries = self.to_queries(tokens)
        keys, values = self.to_keys_values(tokens).chunk(2, dim=2)
        attended = nn.functional.scaled_dot_product_attention(_by_head(queries), _by_head(keys), _by_head(values))
        return self.project(attended.transpose(1, 2).flatten(2))


def _by_head(tokens: Tensor) -> Tensor:
    """From [pictures, tokens, width] to [pictures, heads, tokens, width / heads]."""
    return tokens.unflatten(2, (HEADS, -1)).transpose(1, 2)


MAPPERS = {"mlp": MlpMapper, "transformer": TransformerMapper}


def mapper_from(weights: Mapping[str, Tensor], width: int) -> MlpMapper | TransformerMapper:
    """The mapper that has these weights. Its form and sizes are read from their shapes."""
    mapper: MlpMapper | TransformerMapper
    with torch.device("meta"):  # allocate nothing on the word of a file
        if "prefix_const" in weights:
            outputs, features = weights["linear.weight"].shape
            layers = sum(name.endswith("norm1.weight") for name in weights)
            prefix = len(weights["prefix_const"])
            mapper = TransformerMapper(features, width, prefix, outputs // width, layers)
        else:
            prefix = len(weights["model.2.weight"]) // width
            mapper = MlpMapper(weights["model.0.weight"].shape[1], width, prefix)
    mapper.load_state_dict({name: value.float() for name, value in weights.items()}, assign=True)
    return mapper
