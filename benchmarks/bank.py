"""What importing pictures costs, and how well near-duplicates are found.

python -m benchmarks.bank
"""

import csv
import hashlib
import io
import os
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image as Pixels
from PIL import ImageFilter

from benchmarks.scratch import start_django

DATA = Path(os.environ.get("ENRICH_TEST_DATA", "../shared"), "data", "openstax")
PAPER_SCALE = 312_000
COPIES = {
    "three quarters of the size": (0.75, 85, False),
    "half the size": (0.5, 80, False),
    "half the size, sharpened": (0.5, 80, True),
    "JPEG quality 50": (1, 50, False),
}


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def copy_of(path: Path, scale: float, quality: int = 85, sharpen: bool = False) -> bytes:
    pixels = Pixels.open(path).convert("RGB")
    pixels = pixels.resize((round(pixels.width * scale), round(pixels.height * scale)), Pixels.Resampling.LANCZOS)
    if sharpen:
        pixels = pixels.filter(ImageFilter.UnsharpMask(0.8, 60, 0))
    pixels.save(output := io.BytesIO(), "JPEG", quality=quality, exif=Pixels.Exif().tobytes())
    return output.getvalue()


def fill_bank(size: int) -> None:
    """Rows without files: enough for the look-ups of an import."""
    from retrieval.bank.store import collection_named
    from retrieval.models.images import Entry, Image

    collection = collection_named("Filler")
    for start in range(Image.objects.count(), size, 10_000):
        hashes = [hashlib.sha256(b"%d" % n).hexdigest() for n in range(start, min(size, start + 10_000))]
        Image.objects.bulk_create(Image(h, 640, 480, "jpg", True, h, int(h[:8], 16), bytes(144)) for h in hashes)
        Entry.objects.bulk_create(Entry(collection=collection, image_id=h, name=f"{h[:12]}.jpg") for h in hashes)


def measure() -> None:
    from retrieval.bank.importing import Options, import_images
    from retrieval.bank.store import Picture, collection_named, store_pictures
    from retrieval.models.images import Entry, Image

    with (DATA / "bank.csv").open(encoding="utf-8") as file:
        names = [row["file"] for row in csv.DictReader(file)]
    for label in "Import", "Import again":
        seconds = cpu_seconds(lambda: import_images(DATA / "bank.csv", Options()))
        print(f"{label} {len(names):,} figures: {seconds:.1f} CPU s, {1000 * seconds / len(names):.1f} ms each")
    group_of = dict(Entry.objects.values_list("name", "image__group"))
    print(f"They make {len(set(group_of.values())):,} groups")

    sample, copies = random.Random(0).sample(names, 200), collection_named("Copies")
    for label, how in COPIES.items():
        hashes = store_pictures(copies, [Picture(name, copy_of(DATA / name, *how)) for name in sample]).hashes
        groups = dict(Image.objects.filter(pk__in=hashes).values_list("pk", "group"))
        right = sum(groups[sha256] == group_of[name] for name, sha256 in zip(sample, hashes, strict=True))
        joined = sum(group in group_of.values() for group in groups.values())
        print(f"Copies at {label}: {right} of {len(sample)} found, {joined - right} joined another picture")

    photos = [Picture(name, copy_of(DATA / name, 9)) for name in sample if name.startswith("us-history")][:10]
    megapixels = (
        sum(Pixels.open(io.BytesIO(p.data)).width * Pixels.open(io.BytesIO(p.data)).height for p in photos) / 1e7
    )
    print(f"A {megapixels:.0f}-megapixel JPEG: {100 * cpu_seconds(lambda: store_pictures(copies, photos)):.0f} ms")

    fill_bank(PAPER_SCALE)
    mirrored = []
    for name in names[:1000]:
        Pixels.open(DATA / name).transpose(Pixels.Transpose.ROTATE_180).save(output := io.BytesIO(), "JPEG")
        mirrored.append(Picture(name, output.getvalue()))
    print(f"Import into a bank of {PAPER_SCALE:,}: {cpu_seconds(lambda: store_pictures(copies, mirrored)):.1f} ms each")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        start_django(folder)
        from enrich_site.upgrade import upgrade_database

        upgrade_database()
        measure()
