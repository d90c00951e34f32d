"""The text that ranking and alignment read of a picture."""


def caption_with_alt(caption: str, alt: str) -> str:
    """The caption, followed by the alt text unless the caption holds that already."""
    if alt in caption:
        return caption
    return f"{caption} {alt}".strip()
