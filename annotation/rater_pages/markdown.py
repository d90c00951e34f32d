"""A researcher's wording as HTML."""

from functools import lru_cache

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

HIGHEST_HEADING = 2  # The page has its own title.
LOWEST_HEADING = 6


@lru_cache(maxsize=64)
def render_markdown(text: str) -> SafeString:
    """HTML in the text stays text, and it loads no picture from elsewhere."""
    parser = MarkdownIt("js-default").disable("image")
    tokens = parser.parse(text)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    levels = [int(heading.tag.removeprefix("h")) for heading in headings]
    shift = HIGHEST_HEADING - min(levels, default=HIGHEST_HEADING)
    for heading, level in zip(headings, levels, strict=True):
        heading.tag = f"h{min(level + shift, LOWEST_HEADING)}"
    return mark_safe(parser.renderer.render(tokens, parser.options, {}))
