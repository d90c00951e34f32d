"""Finding a figure's caption in the author's file. Readers note where the picture is, but not its caption."""

import re

from assignment.book_export.sequence import Anchor
from retrieval.text.plain import one_line

_WORD = re.compile(r"[^\W\d_]+|\d+")
LEAST_SHARE = 0.6  # of the text's words; markup and formulas are spelt differently in the file


def is_caption_of(anchor: Anchor, text: str) -> bool:
    """Whether this text, which follows the anchor in the file, is the caption or credit of the anchor's figure."""
    figure = anchor.block
    if figure is None or figure.kind != "figure":
        return False
    caption = set(_WORD.findall(f"{figure.number} {one_line(figure.html)}"))
    words = _WORD.findall(text)
    shared = [word for word in words if word in caption]
    return bool(words) and len(shared) >= LEAST_SHARE * len(words)
