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
    """The picture in SIDE × SIDE grey values."""
    return pixels.convert("L").resize((SIDE, SIDE), Image.Resampling.BILINEAR).tobytes()


def fingerprints(sketch: bytes) -> list[int]:
    """The sketch's own fingerprint, then those that a rescaled copy might have instead.

    Each bit says on which side of a fixed plane the sketch's gradients lie. Those nearest to their plane may flip.
    """
    grey = np.frombuffer(sketch, np.uint8).reshape(SIDE, SIDE).astype(float)
    gradients = np.concatenate([np.diff(grey, axis=0).ravel(), np.diff(grey, axis=1).ravel()])
    margins = _PLANES @ gradients  # (BITS,)
    found = [int(_BIT_VALUES[margins > 0].sum())]
    doubtful_bits = np.argsort(abs(margins))[:DOUBTFUL_BITS].tolist()
    for bit in doubtful_bits:
        found += [value ^ (1 << bit) for value in found]
    return found


def sketch_distances(sketch: bytes, others: list[bytes]) -> np.ndarray:
    """The root mean square difference to each of the others, in grey levels."""
    rows = np.frombuffer(b"".join(others), np.uint8).reshape(-1, SIDE * SIDE).astype(np.float32)
    differences = rows - np.frombuffer(sketch, np.uint8)
    return np.sqrt((differences**2).mean(axis=1))


def same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether two sizes have the same ratio of width to height, but for rounding to whole pixels."""
    rounding = 1 / min(*first, *second)
    ratio_of_ratios = first[0] * second[1] / (first[1] * second[0])
    return abs(ratio_of_ratios - 1) < 0.01 + rounding


def same_picture(first: Image.Image, second: Image.Image) -> bool:
    """True if no small patch differs, at the finest scale that both pictures have."""
    width, height = min(first.size, second.size)
    scale = min(1, COMPARED_SIDE / max(width, height))
    size = (max(2, round(width * scale)), max(2, round(height * scale)))
    first = first.resize(size, Image.Resampling.BICUBIC)
    second = second.resize(size, Image.Resampling.BICUBIC)
    allowed = min(MAX_DIFFERENCE, 2 + np.ptp(np.asarray(first)) / 8)  # faint pictures differ by little

    first_grey = _blurred(first.convert("L"), 1)
    second_grey = _blurred(second.convert("L"), 1)
    # Programs that scale pictures disagree by up to half a pixel, which shows along every edge.
    slope = np.minimum(_slope(first_grey), _slope(second_grey))
    if (abs(first_grey - second_grey) - slope / 2).max() > allowed:
        return False
    # JPEG keeps colour at half the resolution of brightness, so colour is blurred more.
    colour_difference = abs(_blurred(first, 3) - _blurred(second, 3)).max()
    return bool(colour_difference <= allowed)


def _slope(grey: np.ndarray) -> np.ndarray:
    down, across = np.gradient(grey)
    return np.hypot(down, across)


def _blurred(pixels: Image.Image, radius: float) -> np.ndarray:
    return np.asarray(pixels.filter(ImageFilter.GaussianBlur(radius)), np.float32)
