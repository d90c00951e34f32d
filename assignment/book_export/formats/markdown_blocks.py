"""Sanitised HTML as Markdown. Importing this module imports markdownify."""

import re
from typing import Any

from markdownify import ATX, MarkdownConverter

from retrieval.readers.structure import Block

# Markdown has no way to say these, but takes them as HTML.
_NEEDS_HTML = re.compile(
    r"<dl>|<ol[^>]* type=|colspan|rowspan|<caption>|<t[dh]>(?:(?!</t[dh]>).)*?(?:<[uo]l|<table|</p><p>)"
)


class _Converter(MarkdownConverter):
    def convert_math(self, element: Any, text: str, parent_tags: Any) -> str:
        """A formula stays MathML, with Markdown's own signs as character references."""
        return re.sub(r"[*_`\[\]\\|$~]", lambda sign: f"&#{ord(sign[0])};", str(element))


_CONVERTER = _Converter(
    heading_style=ATX, escape_misc=True, sub_symbol="<sub>", sup_symbol="<sup>", table_infer_header=True, bullets="-"
)


def block_markdown(block: Block) -> str:
    if block.kind == "heading":
        return _CONVERTER.convert(f"<h{block.level}>{block.html}</h{block.level}>").strip()
    if _NEEDS_HTML.search(block.html):
        return block.html
    return _CONVERTER.convert(block.html).strip("\n")
