"""A choice of pictures and captions, in words."""

from collections.abc import Sequence

from retrieval.models.images import ORIGINAL_CAPTIONS


def captions_in_words(caption_set: str) -> str:
    if caption_set == ORIGINAL_CAPTIONS:
        return "captions as imported"
    if caption_set:
        return f"captions “{caption_set}”"
    return "no captions"


def collections_in_words(slugs: Sequence[str] | None) -> str:
    """No slug stands for all collections, and None for a choice that was not recorded."""
    if slugs is None:
        return "collections not recorded"
    if slugs:
        return f"pictures from {', '.join(slugs)}"
    return "all collections"
