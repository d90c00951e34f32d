"""Where and how models run: device, precision and batch size."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
import transformers

from enrich_site.errors import InputError
from retrieval.encoders.errors import loading

Item = TypeVar("Item")

GPU_BATCH_SIZE = 256

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    if torch.backends.mps.is_available():
        return torch.device("mps")
    return torch.device("cpu")


def best_dtype(device: torch.device) -> torch.dtype:
    """Half precision wherever the hardware has it; emulated, it would be slower than float32."""
    if device.type != "cpu":
        return torch.float16
    if torch.cpu.get_capabilities().get("avx512_bf16"):
        return torch.bfloat16
    return torch.float32


class Checkpoint:
    """Loads the parts of a model from the folder that `checkpoint_folder` gives. Messages call it `name`."""

    def __init__(self, folder: str, name: str):
        self.name = name
        self.folder = folder

    def part(self, part_class: Any, **options: Any) -> Any:
        with loading(self.name):
            return part_class.from_pretrained(self.folder, **options)

    def model(self, model_class: Any, dtype: torch.dtype | None = None) -> Any:
        """On the best device, in its best precision unless `dtype` says otherwise."""
        device = best_device()
        return self.part(model_class, dtype=dtype or best_dtype(device)).to(device).eval()

    def tokenizer(self, **options: Any) -> Any:
        tokenizer = self.part(transformers.AutoTokenizer, **options)
        require_vocabulary(self.name, tokenizer)
        return tokenizer


def require_vocabulary(name: str, tokenizer: Any) -> None:
    """Without its files, transformers makes a tokenizer that takes every word for an unknown one."""
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder):
        raise InputError(f"The model {name} could not be loaded: its tokenizer's files are missing.")


class Batcher:
    """Runs a forward pass in batches, and halves them for good when memory runs out."""

    def __init__(self, cpu_size: int):
        self.size = cpu_size if best_device().type == "cpu" else GPU_BATCH_SIZE

    def __call__(self, forward: Callable[[Sequence[Item]], torch.Tensor], items: Sequence[Item]) -> np.ndarray:
        """The outputs [item, ...] of `forward` for all the items, in their order."""
        outputs = []
        done = 0
        while done < len(items):
            batch = items[done : done + self.size]
            try:
                with torch.inference_mode():
                    outputs.append(forward(batch).float().cpu().numpy())
                done += len(batch)
            except (MemoryError, RuntimeError) as error:
                # Only CUDA has an exception class for it; MPS and the CPU allocator just say so.
                if len(batch) == 1 or "memory" not in repr(error).lower():
                    raise
                self.size = len(batch) // 2
        return np.concatenate(outputs)
