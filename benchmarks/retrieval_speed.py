"""The rows on speed of benchmarks/retrieval_targets.py, in a data folder that is thrown away.

python -m benchmarks.retrieval_speed scale|photos
"""
# ruff: noqa: E402

import os
import resource
import sys
import tempfile
import time
from pathlib import Path

FOLDER = tempfile.TemporaryDirectory()
os.environ["ENRICH_BENCHMARK_DIR"] = FOLDER.name

import numpy as np
from PIL import Image

from benchmarks.retrieval_data import OPENSTAX  # isort: skip

from benchmarks.bank import cpu_seconds
from enrich_site.progress import SILENT
from enrich_site.upgrade import upgrade_database
from retrieval.bank.importing import Options, import_images
from retrieval.encoders.arrays import top, unit
from retrieval.encoders.jobs import embed_job
from retrieval.encoders.registry import find_encoder, load
from retrieval.encoders.store import Kind, image_vectors, save_vectors, text_key, text_vectors
from retrieval.ranking.matching import TILE, VectorChannel, match
from retrieval.ranking.softmax import BankSoftmax

IMAGES, SUBSECTIONS, QUERIES_EACH, PHOTOS = 312_000, 500, 20, 64


def scale() -> None:
    """From vectors in the database to each subsection's best pictures."""
    encoder, generator = find_encoder(), np.random.default_rng(0)
    hashes = sorted(text_key(str(number)) for number in range(IMAGES))
    texts, sizes = [str(number) for number in range(SUBSECTIONS * QUERIES_EACH)], [QUERIES_EACH] * SUBSECTIONS
    for kind, keys in ((Kind.IMAGE, hashes), (Kind.TEXT, list(map(text_key, texts)))):
        for part in np.array_split(generator.permutation(keys), len(keys) // 5000):
            save_vectors(encoder, kind, part.tolist(), unit(generator.standard_normal((len(part), 768), np.float32)))

    def bare() -> tuple[float, float]:
        loading = time.process_time()
        images, queries = image_vectors(encoder, hashes), text_vectors(encoder, texts)
        started, block = time.process_time(), np.empty((len(queries), TILE), np.float32)
        for start in range(0, IMAGES, TILE):
            tile = images[start : start + TILE]
            np.matmul(queries, tile.T, out=block[:, : len(tile)])
        return started - loading, time.process_time() - started

    def phrases() -> None:
        for scores in BankSoftmax(text_vectors(encoder, texts), image_vectors(encoder, hashes), 112).sums(sizes):
            top(scores, 30)

    def enrich() -> None:
        queries = text_vectors(encoder, texts)
        pixels = VectorChannel(queries, sizes, queries[:80], image_vectors(encoder, hashes), 79)
        for scores in match(pixels, None, np.zeros(IMAGES, bool)).scores:
            top(scores, 30)

    loading, product = bare()
    print(f"| Bare product of {len(texts):,} by {IMAGES:,} vectors | {product:.0f} s; loading them {loading:.1f} s | |")
    for method in (enrich, phrases):
        seconds, peak = cpu_seconds(method), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        print(f"| The same with `{method.__name__}`, loading included | {seconds / product:.2f}x, {peak:.1f} GB | |")


def photos() -> None:
    """Figures of a book, enlarged to 12 megapixels with a camera's grain."""
    import torch
    from transformers import AutoImageProcessor, AutoModel

    folder = Path(FOLDER.name, "photos")
    folder.mkdir()
    grain = Image.effect_noise((4000, 3000), 64).convert("RGB")
    for path in sorted((OPENSTAX / "us-history/media").glob("*.jpg"))[:PHOTOS]:
        Image.blend(Image.open(path).convert("RGB").resize(grain.size), grain, 0.05).save(
            folder / path.name, quality=90
        )
    paths, encoder = sorted(folder.iterdir()), find_encoder()
    network = load(encoder)
    prepared = [network.prepare(Image.open(path)) for path in paths[:16]]
    fast = network.images(prepared)
    importing = cpu_seconds(lambda: import_images(folder, Options())) / PHOTOS
    bare = cpu_seconds(lambda: network.images(prepared * (PHOTOS // 16))) / PHOTOS
    embedding = cpu_seconds(lambda: embed_job(SILENT)) / PHOTOS

    model, processor = AutoModel.from_pretrained(encoder.name), AutoImageProcessor.from_pretrained(encoder.name)
    exact = []

    @torch.inference_mode()
    def plain_loop() -> None:
        for start in (0, 8):
            inputs = processor(images=[Image.open(path) for path in paths[start : start + 8]], return_tensors="pt")
            exact.extend(model.get_image_features(**inputs).pooler_output.numpy())

    plain = cpu_seconds(plain_loop) / 16
    cosines = (unit(np.array(exact)) * fast).sum(axis=1)
    print(
        f"| Embedding 12-megapixel photos | {1 / embedding:.1f} a second, {bare / embedding:.0%} of the bare rate | |"
    )
    both = embedding + importing
    print(f"| The same with importing them | {1 / both:.1f} a second, {bare / both:.0%} | |")
    print(f"| A plain transformers loop | {1 / plain:.1f} a second, {bare / plain:.0%} | |")
    print(
        f"| Cosine of {network.model.dtype} to float32 vectors | {cosines.mean():.4f}, at least {cosines.min():.4f} | |"
    )


if __name__ == "__main__":
    upgrade_database()
    {"scale": scale, "photos": photos}[sys.argv[1]]()
