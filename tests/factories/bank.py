import io

import numpy as np
from PIL import Image

from retrieval.bank.store import NewPicture, collection_named, store_pictures
from retrieval.models.images import Entry


def photo_pixels(seed=0, size=(96, 72)):
    """Smooth coloured blobs: the same scene at every size, and another for every seed."""
    blobs = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), dtype=np.uint8)
    return Image.fromarray(blobs).resize(size, Image.Resampling.BICUBIC)


def saved(pixels, image_format="JPEG", **options):
    output = io.BytesIO()
    pixels.save(output, image_format, **options)
    return output.getvalue()


def photo(seed=0, size=(96, 72)):
    return saved(photo_pixels(seed, size), quality=90)


def store(*pictures, collection="Photos"):
    """Store the pictures and return their entries."""
    report = store_pictures(collection_named(collection), pictures)
    assert not report.skipped, report.skipped
    entries = Entry.objects.select_related("image", "collection").in_bulk(report.entry_ids)
    return [entries[pk] for pk in report.entry_ids]


def make_entries(count, collection="Photos", first_seed=0, **details):
    """Entries named photo-N.jpg. `details` may hold `{}` for N, as in caption="Photo {}"."""
    pictures = [
        NewPicture(f"photo-{n}.jpg", photo(n), **{k: v.format(n) for k, v in details.items()})
        for n in range(first_seed, first_seed + count)
    ]
    return store(*pictures, collection=collection)
