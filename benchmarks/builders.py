"""Made-up rows that several benchmarks fill a bank with. Import it once Django has started."""

from retrieval.models.images import Image


def fileless_image(sha256):
    """An unsaved picture that has no file, and is a near-duplicate of no other."""
    return Image(
        sha256=sha256,
        width=1280,
        height=960,
        extension="jpg",
        web_ready=True,
        group=sha256,
        fingerprint=int(sha256[:8], 16),
        sketch=bytes(144),
    )
