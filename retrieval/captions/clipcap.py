"""ClipCap (Mokady et al. 2021): an image vector, mapped to a prefix, starts GPT-2 on a caption.

Weights are named as in the published checkpoints: `clip_project.*` and `gpt.*`. An image encoder
that was tuned here adds `encoder.*`. Importing this module imports torch.
"""

import pickle
import warnings
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import torch
from PIL import Image
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import AutoModelForCausalLM

from enrich_site.errors import InputError
from retrieval.captions.mappers import MAPPERS, mapper_from
from retrieval.captions.sentences import first_sentence
from retrieval.encoders.checkpoints import checkpoint_folder, vector_length
from retrieval.encoders.networks import ImageTextEncoder
from retrieval.encoders.runtime import Checkpoint, best_device, best_dtype

PARTS = {"mapper": "clip_project.", "gpt": "gpt.", "encoder": "encoder."}
MAX_TOKENS = 67
# GPT-2's output layer is its embedding again, and transformers 4 stored its attention masks.
REDUNDANT = ("lm_head.weight", ".attn.bias", ".attn.masked_bias")
Weights = Mapping[str, Tensor]

warnings.filterwarnings("ignore", "Passing `no_repeat_ngram_size` with `inputs_embeds`")  # a prefix has no words


def read_checkpoint(path: Path) -> dict[str, Tensor]:
    """Tensors only: a pickle that would run code, or build any other object, is refused."""
    try:
        if path.suffix == ".safetensors":
            state = load_file(path)
        else:
            state = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, SafetensorError, RuntimeError, EOFError, LookupError, ValueError) as error:
        raise InputError(f"{path.name}: damaged, or holds more than plain tensors, so it is not loaded") from error
    if not isinstance(state, dict) or not all(isinstance(value, Tensor) for value in state.values()):
        raise InputError(f"{path.name}: not a ClipCap checkpoint, which maps names to tensors")
    return {str(name): value for name, value in state.items() if not str(name).endswith(REDUNDANT)}


class ClipCap:
    """Without `weights`, the mapper is new and of the given `form`. The parts in `tune` get gradients."""

    def __init__(
        self,
        encoder: str,
        language_model: str,
        weights: Weights | None = None,
        *,
        normalised: bool = True,
        form: str = "mlp",
        tune: Collection[str] = (),
    ) -> None:
        self.encoder_name = encoder
        self.normalised = normalised
        self.tune = tune
        self.device = best_device()
        self.dtype = best_dtype(self.device)
        if self.dtype == torch.float16:  # its range is too small for gradients
            self.dtype = torch.bfloat16 if self.device.type == "cuda" else torch.float32
        given = {part: _without_prefix(weights or {}, prefix) for part, prefix in PARTS.items()}
        self.changed = {part for part in PARTS if given[part] or part in tune} | {"mapper"}
        checkpoint = Checkpoint(checkpoint_folder(language_model), language_model)
        self.gpt = checkpoint.model(AutoModelForCausalLM, self._dtype_of("gpt"))
        self.tokenizer = checkpoint.tokenizer(padding_side="right")
        self.tokenizer.pad_token = self.tokenizer.eos_token
        features = vector_length(encoder)
        width = self.gpt.get_input_embeddings().embedding_dim
        try:
            self.mapper = MAPPERS[form](features, width) if weights is None else mapper_from(given["mapper"], width)
            for part in self.changed - {"mapper"}:
                loaded = self.part(part).load_state_dict(given[part], strict=False)
                if loaded.unexpected_keys:
                    raise KeyError(part)
        except (KeyError, RuntimeError, ValueError, IndexError) as error:
            raise InputError(f"These are not the weights of a ClipCap built on {language_model}.") from error
        if self.mapper.features != features:
            raise InputError(
                f"The checkpoint takes image vectors of {self.mapper.features} numbers, but {encoder} makes {features}."
            )
        self.mapper.to(self.device).requires_grad_("mapper" in tune)
        self.gpt.requires_grad_("gpt" in tune)

    @cached_property
    def encoder(self) -> ImageTextEncoder:
        encoder = ImageTextEncoder(checkpoint_folder(self.encoder_name), self._dtype_of("encoder"), self.encoder_name)
        encoder.model.requires_grad_(False)
        encoder.model.vision_model.requires_grad_("encoder" in self.tune)
        return encoder

    @property
    def takes_stored_vectors(self) -> bool:
        """Whether the bank's unit vectors are its input, so that it needs no pixels."""
        return self.normalised and "encoder" not in self.changed

    def part(self, name: str) -> nn.Module:
        return self.encoder.model.vision_model if name == "encoder" else getattr(self, name)

    def weights(self) -> dict[str, Tensor]:
        """Whatever differs from the models that it was built on."""
        weights = {}
        for part in self.changed:
            for name, value in self.part(part).state_dict().items():
                if not name.endswith(REDUNDANT):
                    weights[PARTS[part] + name] = value.detach().cpu().contiguous()
        return weights

    def vectors(self, pictures: Sequence[Image.Image]) -> Tensor:
        """The mapper's input, as [pictures, features]."""
        with self._precision():
            vectors = self.encoder.image_features([self.encoder.prepare(picture) for picture in pictures]).float()
        return nn.functional.normalize(vectors) if self.normalised else vectors

    def loss(self, vectors: Tensor, texts: Sequence[str]) -> Tensor:
        """Mean cross-entropy of the captions' tokens. Each ends in a full stop, where decoding ends."""
        closed = [text.rstrip(". ") + "." for text in texts]
        batch = self.tokenizer(closed, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        tokens = batch["input_ids"].to(self.device)  # [captions, tokens]
        is_text = batch["attention_mask"].bool().to(self.device)  # false for padding
        prefix = self._prefix(vectors)
        with self._precision():
            inputs = torch.cat([prefix, self.gpt.get_input_embeddings()(tokens[:, :-1])], dim=1)
            states = self.gpt.base_model(inputs_embeds=inputs, use_cache=False).last_hidden_state
            # The output layer is a third of the work, so prefix and padding skip it.
            predicting = states[:, prefix.shape[1] - 1 :]  # the state before each token of the caption
            logits = self.gpt.get_output_embeddings()(predicting[is_text])
        return nn.functional.cross_entropy(logits.float(), tokens[is_text])

    @torch.inference_mode()
    def captions(self, vectors: Tensor) -> list[str]:
        """Greedy decoding, as Alaçam et al. ran it."""
        prefix = self._prefix(vectors)
        tokens = self.gpt.generate(
            inputs_embeds=prefix,
            attention_mask=torch.ones(prefix.shape[:2], dtype=torch.long, device=self.device),
            max_new_tokens=MAX_TOKENS,
            do_sample=False,
            no_repeat_ngram_size=3,
            eos_token_id=[self.tokenizer.convert_tokens_to_ids("."), self.tokenizer.eos_token_id],
            pad_token_id=self.tokenizer.eos_token_id,
        )
        texts = self.tokenizer.batch_decode(tokens, skip_special_tokens=True)
        return [first_sentence(text) for text in texts]

    def _prefix(self, vectors: Tensor) -> Tensor:
        """What GPT-2 reads before the caption, as [pictures, prefix tokens, width]."""
        with self._precision():
            return self.mapper(vectors.to(self.device)).to(self.gpt.dtype)

    def _dtype_of(self, part: str) -> torch.dtype:
        return torch.float32 if part in self.tune else self.dtype

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)


def _without_prefix(weights: Weights, prefix: str) -> dict[str, Tensor]:
    """The weights whose names begin with `prefix`, under the rest of their names."""
    return {name.removeprefix(prefix): value for name, value in weights.items() if name.startswith(prefix)}
