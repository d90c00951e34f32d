"""Whether two files show the same picture.

A fingerprint finds candidates through an index, in constant time. It cannot tell two graphs with
different labels apart, so `same_picture` then compares the pixels themselves.
"""

import hashlib

import numpy as np
from PIL import Image, ImageFilter

SIDE = 12
BITS = 32
DOUBTFUL_BITS = 6
MAX_SKETCH_DISTANCE = 6.0  # grey levels, root mean square
COMPARED_SIDE = 800
MAX_DIFFERENCE = 30  # grey levels, in the worst small patch

# Fingerprints are stored, so the planes come from a hash, which no NumPy release can change.
_SIGNS = np.frombuffer(hashlib.shake_128(b"enrich").digest(BITS * 2 * SIDE * (SIDE - 1)), np.int8)
_PLANES = np.where(_SIGNS < 0, -1.0, 1.0).reshape(BITS, -1)
_BIT_VALUES = 1 << np.arange(BITS, dtype=np.int64)


def sketch_of(pixels: Image.Image) -> bytes:
    return pixels.convert("L").resize((SIDE, SIDE), Image.Resampling.BILINEAR).tobytes()


def fingerprints(sketch: bytes) -> list[int]:
    """The sketch's own fingerprint, then those that a rescaled copy might have instead."""
    grey = np.frombuffer(sketch, np.uint8).reshape(SIDE, SIDE).astype(float)
    margins = _PLANES @ np.concatenate([np.diff(grey, axis=0).ravel(), np.diff(grey).ravel()])
    found = [int(_BIT_VALUES[margins > 0].sum())]
    for bit in np.argsort(abs(margins))[:DOUBTFUL_BITS].tolist():
        found += [value ^ (1 << bit) for value in found]
    return found


def sketch_distances(sketch: bytes, others: list[bytes]) -> np.ndarray:
    rows = np.frombuffer(b"".join(others), np.uint8).reshape(-1, SIDE * SIDE).astype(np.float32)
    return np.sqrt(((rows - np.frombuffer(sketch, np.uint8)) ** 2).mean(axis=1))


def same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    rounding = 1 / min(*first, *second)
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) < 0.01 + rounding


def same_picture(first: Image.Image, second: Image.Image) -> bool:
    """True if no small patch differs, at the finest scale that both pictures have."""
    smaller = min(first.size, second.size)
    scale = min(1, COMPARED_SIDE / max(smaller))
    size = (max(2, round(smaller[0] * scale)), max(2, round(smaller[1] * scale)))
    one, other = (pixels.resize(size, Image.Resampling.BICUBIC) for pixels in (first, second))
    grey, other_grey = _blurred(one.convert("L"), 1), _blurred(other.convert("L"), 1)
    allowed = min(MAX_DIFFERENCE, 2 + np.ptp(np.asarray(one)) / 8)  # faint pictures differ by little
    # Programs that scale pictures disagree by up to half a pixel, which shows along every edge.
    slope = np.minimum(*(np.hypot(*np.gradient(values)) for values in (grey, other_grey)))
    if (abs(grey - other_grey) - slope / 2).max() > allowed:
        return False
    # JPEG keeps colour at half the resolution of brightness, so colour is blurred more.
    return bool(abs(_blurred(one, 3) - _blurred(other, 3)).max() <= allowed)


def _blurred(pixels: Image.Image, radius: float) -> np.ndarray:
    return np.asarray(pixels.filter(ImageFilter.GaussianBlur(radius)), np.float32)
