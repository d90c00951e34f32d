"""How large a picture may be. Apart from `decoding`, so that checking an upload's size does not load Pillow."""

MAX_BYTES = 100 * 2**20
MAX_PIXELS = 110_000_000
MAX_JPEG_PIXELS = 210_000_000  # the largest phone cameras; JPEG is scaled while it is decoded
