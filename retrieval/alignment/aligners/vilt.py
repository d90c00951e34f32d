"""ViLT, which reads a sentence and a picture together. Importing this module imports torch."""

from collections.abc import Sequence

import numpy as np
import torch
from django.conf import settings
from PIL import ImageOps
from PIL.Image import Image as Pixels
from transformers import AutoImageProcessor, ViltForImageAndTextRetrieval

from enrich_site.progress import Progress
from retrieval.alignment.aligners.base import Aligner
from retrieval.alignment.articles import Article
from retrieval.encoders.checkpoints import checkpoint_folder
from retrieval.encoders.runtime import Batcher, Checkpoint
from retrieval.encoders.windows import cut_windows
from retrieval.models.images import Image
from retrieval.pixels.files import open_pixels

NARROWEST = 16  # The processor rounds the short side of a thinner picture down to nothing.


class ViltAligner(Aligner):
    scores_across_articles = False  # Every pair costs a pass through the model.

    def __init__(self, articles: Sequence[Article], progress: Progress) -> None:
        network = Vilt(settings.VILT)
        pictures = []
        for article in articles:
            pictures += [(article, image) for image in article.images]
        self.logits: dict[tuple[str, str], float] = {}  # by a sentence's text and a picture's hash
        for article, image in progress.track(pictures, "Reading each picture with its sentences"):
            pixels = open_pixels(Image.objects.get(pk=image))
            for text, logit in zip(article.texts, network.scores(article.texts, pixels), strict=True):
                self.logits[text, image] = logit

    def scores(self, article: Article) -> np.ndarray:
        images = article.images
        rows = []
        for text in article.texts:
            rows.append([self.logits.get((text, image), np.nan) for image in images])
        return np.array(rows)


class Vilt:
    """The network of one checkpoint."""

    def __init__(self, name: str):
        checkpoint = Checkpoint(checkpoint_folder(name), name)
        self.model = checkpoint.model(ViltForImageAndTextRetrieval, torch.float32)
        self.tokenizer = checkpoint.tokenizer()
        self.processor = checkpoint.part(AutoImageProcessor)
        self.window = self.model.config.max_position_embeddings - self.tokenizer.num_special_tokens_to_add()
        self.batches = Batcher(cpu_size=8)

    def _count_tokens(self, texts: list[str]) -> list[int]:
        return [len(ids) for ids in self.tokenizer(texts, add_special_tokens=False)["input_ids"]]

    def scores(self, sentences: Sequence[str], picture: Pixels) -> np.ndarray:
        """Each sentence's logit with the picture. A sentence too long for the model gets its best window's."""
        shortest_side = max(picture.size) // NARROWEST
        size = (max(picture.width, shortest_side), max(picture.height, shortest_side))
        pixels = self.processor(images=ImageOps.pad(picture, size, color="white"), return_tensors="pt")

        def forward(texts: Sequence[str]) -> torch.Tensor:
            inputs = dict(self.tokenizer(list(texts), padding=True, return_tensors="pt"))
            for name, values in pixels.items():
                inputs[name] = values.expand(len(texts), *values.shape[1:])  # the picture, once for each text
            inputs = {name: values.to(self.model.device) for name, values in inputs.items()}
            return self.model(**inputs).logits[:, 0]

        rows = []
        windows = []
        for row, text in enumerate(sentences):
            for start, end in cut_windows(text, self._count_tokens, self.window) or [(0, 0)]:
                rows.append(row)
                windows.append(text[start:end])
        best = np.full(len(sentences), -np.inf)
        np.maximum.at(best, rows, self.batches(forward, windows))
        return best
