"""Captions by any image-to-text model of transformers. Importing this module imports torch."""

from collections.abc import Sequence

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForImageTextToText, AutoProcessor

from retrieval.books.text import split_sentences
from retrieval.captions.sentences import first_sentence
from retrieval.encoders.checkpoints import checkpoint_folder
from retrieval.encoders.runtime import Batcher, Checkpoint

PROMPT = "Briefly describe this image."
MAX_TOKENS = 60


class HubCaptioner:
    """A chat model is asked for a description. Others (BLIP, GIT, ViT with GPT-2) get the pixels alone."""

    def __init__(self, name: str) -> None:
        checkpoint = Checkpoint(checkpoint_folder(name), name)
        self.model = checkpoint.model(AutoModelForImageTextToText)
        self.processor = checkpoint.part(AutoProcessor, padding_side="left")
        self.tokenizer = checkpoint.tokenizer()
        self.prompt = ""
        if getattr(self.processor, "chat_template", None):
            turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PROMPT}]}
            self.prompt = self.processor.apply_chat_template([turn], add_generation_prompt=True)
            # SmolVLM would otherwise read up to 17 tiles of each picture.
            self.processor.image_processor.do_image_splitting = False
        else:
            self.processor = checkpoint.part(AutoImageProcessor)
        self.batches = Batcher(cpu_size=8)

    def captions(self, pictures: Sequence[Image.Image]) -> list[str]:
        tokens = self.batches(self._generate, pictures).astype(int).tolist()
        texts = self.tokenizer.batch_decode([[t for t in row if t >= 0] for row in tokens], skip_special_tokens=True)
        return list(map(first_sentence, texts))

    def _generate(self, pictures: Sequence[Image.Image]) -> torch.Tensor:
        if self.prompt:
            images, texts = [[picture] for picture in pictures], [self.prompt] * len(pictures)
            inputs = self.processor(images=images, text=texts, padding=True, return_tensors="pt")
        else:
            inputs = self.processor(images=list(pictures), return_tensors="pt")
        skipped = inputs["input_ids"].shape[1] if self.prompt and not self.model.config.is_encoder_decoder else 0

        def in_second_sentence(tokens: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            texts = self.tokenizer.batch_decode(tokens[:, skipped:], skip_special_tokens=True)
            return torch.tensor([len(split_sentences(text, "en")) > 1 for text in texts], device=tokens.device)

        tokens = self.model.generate(
            **inputs.to(self.model.device, self.model.dtype),
            max_new_tokens=MAX_TOKENS,
            do_sample=False,
            stopping_criteria=[in_second_sentence],
        )[:, skipped:]
        return torch.nn.functional.pad(tokens, (0, MAX_TOKENS + 1 - tokens.shape[1]), value=-1)
