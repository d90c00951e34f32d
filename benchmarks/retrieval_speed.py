"""The rows on speed of benchmarks/retrieval_targets.py, in a data folder that is thrown away.

python -m benchmarks.retrieval_speed scale|photos
"""

import resource
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.scratch import SCRATCH
from benchmarks.tools import OPENSTAX, cpu_seconds, cpu_timer, print_row

# isort: split
from enrich_site.batches import batches
from enrich_site.progress import SILENT
from enrich_site.upgrade import upgrade_database
from retrieval.bank.importing import Options, import_images
from retrieval.encoders.arrays import top, unit
from retrieval.encoders.jobs import embed
from retrieval.encoders.registry import find_encoder, load
from retrieval.encoders.store import Kind, image_vectors, save_vectors, text_key, text_vectors
from retrieval.ranking.channels import VectorChannel
from retrieval.ranking.matching import PLAIN, TILE, Channels, match
from retrieval.ranking.softmax import BankSoftmax

IMAGES = 312_000
SUBSECTIONS = 500
QUERIES_EACH = 20
PHOTOS = 64
SAMPLE = 16  # of the photos, for the plain loop


def store_random_vectors(kind: int, keys: list[str], generator: np.random.Generator) -> None:
    for part in batches(generator.permutation(keys).tolist(), 5000):
        vectors = unit(generator.standard_normal((len(part), 768), np.float32))
        save_vectors(find_encoder(), kind, part, vectors)


def time_bare_product(hashes: list[str], texts: list[str]) -> float:
    """Print the row of the matrix product alone, and return its CPU seconds."""
    with cpu_timer() as loading:
        images = image_vectors(find_encoder(), hashes)
        queries = text_vectors(find_encoder(), texts)
    with cpu_timer() as product:
        block = np.empty((len(queries), TILE), np.float32)
        for start in range(0, IMAGES, TILE):
            tile = images[start : start + TILE]
            np.matmul(queries, tile.T, out=block[:, : len(tile)])
    result = f"{product.seconds:.0f} s; loading them {loading.seconds:.1f} s"
    print_row(f"Bare product of {len(texts):,} by {IMAGES:,} vectors", result, "")
    return product.seconds


def scale() -> None:
    """From vectors in the database to each subsection's best pictures."""
    encoder = find_encoder()
    generator = np.random.default_rng(0)
    hashes = sorted(text_key(str(number)) for number in range(IMAGES))
    texts = [str(number) for number in range(SUBSECTIONS * QUERIES_EACH)]
    sizes = [QUERIES_EACH] * SUBSECTIONS
    store_random_vectors(Kind.IMAGE, hashes, generator)
    store_random_vectors(Kind.TEXT, [text_key(text) for text in texts], generator)

    def phrases() -> None:
        softmax = BankSoftmax(text_vectors(encoder, texts), image_vectors(encoder, hashes), 112)
        for scores in softmax.sums(sizes):
            top(scores, 30)

    def enrich() -> None:
        queries = text_vectors(encoder, texts)
        pixels = VectorChannel(queries, sizes, queries[:80], image_vectors(encoder, hashes), 79)
        for scores in match(Channels(np.full(IMAGES, PLAIN), pixels)).scores:
            top(scores, 30)

    product_seconds = time_bare_product(hashes, texts)
    for method in (enrich, phrases):
        seconds = cpu_seconds(method)
        peak_gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        result = f"{seconds / product_seconds:.2f}x, {peak_gigabytes:.1f} GB"
        print_row(f"The same with `{method.__name__}`, loading included", result, "")


def write_photos(folder: Path) -> list[Path]:
    """Figures of a book, enlarged to 12 megapixels with a camera's grain."""
    folder.mkdir()
    grain = Image.effect_noise((4000, 3000), 64).convert("RGB")
    figures = sorted((OPENSTAX / "us-history/media").glob("*.jpg"))
    for path in figures[:PHOTOS]:
        enlarged = Image.open(path).convert("RGB").resize(grain.size)
        Image.blend(enlarged, grain, 0.05).save(folder / path.name, quality=90)
    return sorted(folder.iterdir())


def plain_loop(model_name: str, paths: list[Path]) -> tuple[np.ndarray, float]:
    """The vectors that transformers gives with its defaults, and the CPU seconds for each picture."""
    import torch
    from transformers import AutoImageProcessor, AutoModel

    model = AutoModel.from_pretrained(model_name)
    processor = AutoImageProcessor.from_pretrained(model_name)
    vectors = []
    with torch.inference_mode(), cpu_timer() as spent:
        for batch in batches(paths, 8):
            inputs = processor(images=[Image.open(path) for path in batch], return_tensors="pt")
            vectors.extend(model.get_image_features(**inputs).pooler_output.numpy())
    return unit(np.array(vectors)), spent.seconds / len(paths)


def photos() -> None:
    """Times are CPU seconds for each photo."""
    folder = SCRATCH / "photos"
    sample = write_photos(folder)[:SAMPLE]
    encoder = find_encoder()
    network = load(encoder)
    prepared = [network.prepare(Image.open(path)) for path in sample]
    our_vectors = network.images(prepared)
    importing = cpu_seconds(import_images, folder, Options()) / PHOTOS
    bare = cpu_seconds(network.images, prepared * (PHOTOS // SAMPLE)) / PHOTOS
    embedding = cpu_seconds(embed, SILENT) / PHOTOS
    exact_vectors, plain = plain_loop(encoder.name, sample)

    def rate(seconds: float) -> str:
        return f"{1 / seconds:.1f} a second, {bare / seconds:.0%}"

    print_row("Embedding 12-megapixel photos", f"{rate(embedding)} of the bare rate", "")
    print_row("The same with importing them", rate(embedding + importing), "")
    print_row("A plain transformers loop", rate(plain), "")
    cosines = (exact_vectors * our_vectors).sum(axis=1)
    closeness = f"{cosines.mean():.4f}, at least {cosines.min():.4f}"
    print_row(f"Cosine of {network.model.dtype} to float32 vectors", closeness, "")


if __name__ == "__main__":
    upgrade_database()
    {"scale": scale, "photos": photos}[sys.argv[1]]()
