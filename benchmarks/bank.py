"""What importing pictures costs, and how well near-duplicates are found.

python -m benchmarks.bank
"""

import hashlib
import io
import random
import statistics
from pathlib import Path

from PIL import Image as Pixels
from PIL import ImageFilter

import benchmarks.scratch  # noqa: F401  Starts Django.
from benchmarks.builders import fileless_image
from benchmarks.tools import OPENSTAX, cpu_seconds, read_rows
from enrich_site.batches import batches
from enrich_site.upgrade import upgrade_database
from retrieval.bank.importing import Options, import_images
from retrieval.bank.store import NewPicture, collection_named, store_pictures
from retrieval.models.images import Entry, Image

PAPER_SCALE = 312_000
COPIES = {
    "three quarters of the size": {"scale": 0.75},
    "half the size": {"scale": 0.5, "quality": 80},
    "half the size, sharpened": {"scale": 0.5, "quality": 80, "sharpen": True},
    "JPEG quality 50": {"scale": 1, "quality": 50},
}


def as_jpeg(pixels: Pixels.Image, **options) -> bytes:
    output = io.BytesIO()
    pixels.save(output, "JPEG", **options)
    return output.getvalue()


def copy_of(path: Path, scale: float, quality: int = 85, sharpen: bool = False) -> bytes:
    pixels = Pixels.open(path).convert("RGB")
    pixels = pixels.resize((round(pixels.width * scale), round(pixels.height * scale)), Pixels.Resampling.LANCZOS)
    if sharpen:
        pixels = pixels.filter(ImageFilter.UnsharpMask(0.8, 60, 0))
    return as_jpeg(pixels, quality=quality, exif=Pixels.Exif().tobytes())


def fill_bank(size: int) -> None:
    """Rows without files: enough for the look-ups of an import."""
    collection = collection_named("Filler")
    for numbers in batches(range(Image.objects.count(), size), 10_000):
        hashes = [hashlib.sha256(b"%d" % number).hexdigest() for number in numbers]
        Image.objects.bulk_create(fileless_image(key) for key in hashes)
        Entry.objects.bulk_create(Entry(collection=collection, image_id=key, name=f"{key[:12]}.jpg") for key in hashes)


def time_import(names: list[str]) -> None:
    for label in ("Import", "Import again"):
        seconds = cpu_seconds(import_images, OPENSTAX / "bank.csv", Options())
        print(f"{label} {len(names):,} figures: {seconds:.1f} CPU s, {1000 * seconds / len(names):.1f} ms each")


def find_copies(sample: list[str]) -> None:
    group_of_name = dict(Entry.objects.values_list("name", "image__group"))
    original_groups = set(group_of_name.values())
    print(f"They make {len(original_groups):,} groups")
    for label, changes in COPIES.items():
        copies = [NewPicture(name, copy_of(OPENSTAX / name, **changes)) for name in sample]
        hashes = store_pictures(collection_named("Copies"), copies).hashes
        groups = dict(Image.objects.filter(pk__in=hashes).values_list("pk", "group"))
        right = sum(groups[sha256] == group_of_name[name] for name, sha256 in zip(sample, hashes, strict=True))
        joined = sum(group in original_groups for group in groups.values())
        print(f"Copies at {label}: {right} of {len(sample)} found, {joined - right} joined another picture")


def milliseconds_to_store(pictures: list[NewPicture]) -> float:
    """For each of them."""
    return 1000 * cpu_seconds(store_pictures, collection_named("Copies"), pictures) / len(pictures)


def time_large_photos(sample: list[str]) -> None:
    names = [name for name in sample if name.startswith("us-history")]
    photos = []
    megapixels = []
    for name in names[:10]:
        data = copy_of(OPENSTAX / name, scale=9)
        width, height = Pixels.open(io.BytesIO(data)).size
        photos.append(NewPicture(name, data))
        megapixels.append(width * height / 1e6)
    print(f"A {statistics.mean(megapixels):.0f}-megapixel JPEG: {milliseconds_to_store(photos):.0f} ms")


def time_large_bank(names: list[str]) -> None:
    fill_bank(PAPER_SCALE)
    new_pictures = []
    for name in names[:1000]:
        upside_down = Pixels.open(OPENSTAX / name).transpose(Pixels.Transpose.ROTATE_180)
        new_pictures.append(NewPicture(name, as_jpeg(upside_down)))
    print(f"Import into a bank of {PAPER_SCALE:,}: {milliseconds_to_store(new_pictures):.1f} ms each")


def main() -> None:
    upgrade_database()
    names = [row["file"] for row in read_rows(OPENSTAX / "bank.csv")]
    sample = random.Random(0).sample(names, 200)
    time_import(names)
    find_copies(sample)
    time_large_photos(sample)
    time_large_bank(names)


if __name__ == "__main__":
    main()
