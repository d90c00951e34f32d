"""Put new pictures into the group of their near-duplicates."""

from collections import defaultdict
from functools import lru_cache

from enrich_site.batches import batches
from retrieval.bank import likeness
from retrieval.models.images import Image
from retrieval.pixels.files import open_pixels

MAX_COMPARISONS = 4  # per picture, so that a thousand look-alike graphs stay cheap
PROBES_PER_QUERY = 10_000


def assign_groups(new: list[Image]) -> None:
    """Set `group` and `blocked` on unsaved images whose files are already in storage."""
    probes = {image: likeness.fingerprints(bytes(image.sketch)) for image in new}
    by_fingerprint = defaultdict(list)
    for wanted in batches(set().union(*probes.values()), PROBES_PER_QUERY):
        for image in Image.objects.filter(fingerprint__in=wanted):
            by_fingerprint[image.fingerprint].append(image)
    pixels = lru_cache(maxsize=16)(open_pixels)
    for image in new:
        candidates = [other for value in probes[image] for other in by_fingerprint.get(value, ())]
        for other in _likeliest(image, candidates):
            if likeness.same_picture(pixels(image), pixels(other)):
                image.group, image.blocked = other.group, other.blocked
                break
        by_fingerprint[image.fingerprint].append(image)


def _likeliest(image: Image, candidates: list[Image]) -> list[Image]:
    # A group answers through its sharpest member: a blurry copy would match two different graphs.
    sharpest = {
        other.group: other
        for other in sorted(candidates, key=lambda other: other.width)
        if likeness.same_shape((image.width, image.height), (other.width, other.height))
    }
    if not sharpest:
        return []
    others = list(sharpest.values())
    distances = likeness.sketch_distances(bytes(image.sketch), [bytes(o.sketch) for o in others])
    nearest = distances.argsort(kind="stable")[:MAX_COMPARISONS]
    return [others[at] for at in nearest if distances[at] <= likeness.MAX_SKETCH_DISTANCE]
