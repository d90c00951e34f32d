"""Captions by any image-to-text model of transformers. Importing this module imports torch."""

from collections.abc import Sequence

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForImageTextToText, AutoProcessor

from retrieval.captions.sentences import first_sentence
from retrieval.encoders.checkpoints import checkpoint_folder
from retrieval.encoders.runtime import Batcher, Checkpoint
from retrieval.text.plain import split_sentences

PROMPT = "Briefly describe this image."
MAX_TOKENS = 60
PADDING = -1  # makes the rows of all batches equally long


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
        padded = self.batches(self._generate, pictures).astype(int)
        tokens = [row[row != PADDING].tolist() for row in padded]
        texts = self.tokenizer.batch_decode(tokens, skip_special_tokens=True)
        return [first_sentence(text) for text in texts]

    def _generate(self, pictures: Sequence[Image.Image]) -> torch.Tensor:
        """The tokens written for each picture, without the prompt, as [pictures, MAX_TOKENS + 1]."""
        if self.prompt:
            images = [[picture] for picture in pictures]
            texts = [self.prompt] * len(pictures)
            inputs = self.processor(images=images, text=texts, padding=True, return_tensors="pt")
        else:
            inputs = self.processor(images=list(pictures), return_tensors="pt")
        repeats_prompt = self.prompt and not self.model.config.is_encoder_decoder
        prompt_length = inputs["input_ids"].shape[1] if repeats_prompt else 0

        def in_second_sentence(tokens: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            texts = self.tokenizer.batch_decode(tokens[:, prompt_length:], skip_special_tokens=True)
            return torch.tensor([len(split_sentences(text, "en")) > 1 for text in texts], device=tokens.device)

        tokens = self.model.generate(
            **inputs.to(self.model.device, self.model.dtype),
            max_new_tokens=MAX_TOKENS,
            do_sample=False,
            stopping_criteria=[in_second_sentence],
        )
        written = tokens[:, prompt_length:]
        return torch.nn.functional.pad(written, (0, MAX_TOKENS + 1 - written.shape[1]), value=PADDING)
