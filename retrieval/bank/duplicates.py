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
    """Set `fingerprint`, `group` and `blocked` on unsaved images whose files are already in storage."""
    probes = {image: likeness.fingerprints(bytes(image.sketch)) for image in new}
    by_fingerprint = _stored_by_fingerprint(set().union(*probes.values()))
    pixels = lru_cache(maxsize=16)(open_pixels)
    for image in new:
        image.fingerprint = probes[image][0]
        candidates: list[Image] = []
        for fingerprint in probes[image]:
            candidates += by_fingerprint.get(fingerprint, [])
        for other in _likeliest(image, candidates):
            if likeness.same_picture(pixels(image), pixels(other)):
                image.group = other.group
                image.blocked = other.blocked
                break
        by_fingerprint[image.fingerprint].append(image)


def _stored_by_fingerprint(fingerprints: set[int]) -> defaultdict[int, list[Image]]:
    found = defaultdict(list)
    for batch in batches(fingerprints, PROBES_PER_QUERY):
        for image in Image.objects.filter(fingerprint__in=batch):
            found[image.fingerprint].append(image)
    return found


def _likeliest(image: Image, candidates: list[Image]) -> list[Image]:
    """The few candidates whose pixels are worth comparing, the most alike first."""
    # A group answers through its sharpest member: a blurry copy would match two different graphs.
    sharpest_by_group = {}
    for other in sorted(candidates, key=lambda other: other.width):
        if likeness.same_shape((image.width, image.height), (other.width, other.height)):
            sharpest_by_group[other.group] = other
    others = list(sharpest_by_group.values())
    if not others:
        return []
    distances = likeness.sketch_distances(bytes(image.sketch), [bytes(other.sketch) for other in others])
    nearest = distances.argsort(kind="stable")[:MAX_COMPARISONS]
    return [others[index] for index in nearest if distances[index] <= likeness.MAX_SKETCH_DISTANCE]
